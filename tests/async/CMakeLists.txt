tine_test_program(async_tests tine::tine tine_test_faults)
