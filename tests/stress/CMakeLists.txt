find_package(absl REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
tine_test_program(stress_tests
  tine::compat tine_test_faults tine_test_allocator absl::strings Boost::headers)
