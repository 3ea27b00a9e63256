# A program of its own, because replacing operator new hides mismatches from AddressSanitizer.
tine_test_program(chain_memory_tests tine::tine tine_test_allocator)
# Unoptimised, so that no tail call can hide a chain that grows the stack.
target_compile_options(chain_memory_tests PRIVATE -O0)
