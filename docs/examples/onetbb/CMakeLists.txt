# It needs both peers, whose own threads a sanitizer cannot see into.
find_package(TBB CONFIG QUIET)
find_package(OpenMP QUIET COMPONENTS CXX)
if(NOT TBB_FOUND OR NOT OpenMP_CXX_FOUND OR CMAKE_CXX_FLAGS MATCHES -fsanitize)
  return()
endif()

add_executable(example_side_by_side side_by_side.cpp)
tine_strict(example_side_by_side)
target_compile_options(example_side_by_side PRIVATE -O0)
target_link_libraries(example_side_by_side PRIVATE tine::tine TBB::tbb OpenMP::OpenMP_CXX)
if(TINE_BUILD_TESTS)
  add_test(NAME example_side_by_side COMMAND example_side_by_side)
endif()
