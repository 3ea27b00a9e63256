# A program of its own, since it plays ThreadSanitizer's run-time library.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize" OR TINE_TEST_OPTIONS MATCHES "-fsanitize")
  return()
endif()

add_executable(observable_atomic_test observable_atomic_test.cpp)
tine_strict(observable_atomic_test)
target_compile_definitions(observable_atomic_test PRIVATE TINE_BUILDING_LIBRARY)
target_include_directories(observable_atomic_test PRIVATE ${PROJECT_SOURCE_DIR}/include)
tine_include_built_for(observable_atomic_test)
target_link_libraries(observable_atomic_test PRIVATE GTest::gtest_main)
add_test(NAME observable_atomic_test COMMAND observable_atomic_test)
