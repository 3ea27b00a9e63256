# A program of its own, because replacing operator new hides mismatches from AddressSanitizer.
tine_test_program(allocation_tests tine::tine tine_test_allocator)
