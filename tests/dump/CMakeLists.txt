tine_test_program(dump_tests tine::tine)
target_compile_options(dump_tests PRIVATE -O0)  # It compiles faster.
