tine_test_program(simulation_tests tine::tine tine::compat)
target_compile_options(simulation_tests PRIVATE -O0)  # It compiles faster.
