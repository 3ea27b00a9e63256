tine_test_program(services_tests tine::tine)
# Unoptimised, so that no tail call can hide a chain that grows the stack. It compiles faster, too.
target_compile_options(services_tests PRIVATE -O0)
