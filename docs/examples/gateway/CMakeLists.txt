find_package(absl REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)

add_executable(gateway back_end.cpp front_door.cpp main.cpp pages.cpp)
tine_strict(gateway)
# As one unit, so that Beast is compiled once.
set_target_properties(gateway PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(gateway PRIVATE tine::tine Boost::headers absl::flags absl::flags_parse
  absl::strings)

if(TINE_BUILD_TESTS)
  add_test(NAME gateway_tests COMMAND Python3::Interpreter
    ${PROJECT_SOURCE_DIR}/tests/asio/gateway_test.py $<TARGET_FILE:gateway>)
endif()
