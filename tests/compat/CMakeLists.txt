tine_test_program(compat_tests tine::compat)
# The files share most of their templates, so this builds several times faster.
set_target_properties(compat_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_library(compat_as_cxx17 OBJECT cxx17/headers.cpp)
set_target_properties(compat_as_cxx17 PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_compile_options(compat_as_cxx17 PRIVATE -O0 -Wall -Wextra -pedantic-errors)
target_link_libraries(compat_as_cxx17 PRIVATE tine::compat)

add_test(NAME compat_misuse COMMAND ${CMAKE_CXX_COMPILER} -std=c++17 -fsyntax-only -DMISUSE
  -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/compat/include
  ${CMAKE_CURRENT_SOURCE_DIR}/cxx17/headers.cpp)
set_tests_properties(compat_misuse PROPERTIES PASS_REGULAR_EXPRESSION
  "abstract.*create_this_object_with_tine_compat_make.*operator delete.*protected")

# With -isystem, as an installed tine is included, which hides most warnings.
add_test(NAME compat_traps COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -DTRAPS
  -isystem ${PROJECT_SOURCE_DIR}/include -isystem ${PROJECT_SOURCE_DIR}/compat/include
  ${CMAKE_CURRENT_SOURCE_DIR}/cxx17/headers.cpp)
set_tests_properties(compat_traps PROPERTIES FAIL_REGULAR_EXPRESSION "error" PASS_REGULAR_EXPRESSION
  "write this->fork.*Callable is copied;Callable is copied.*write this->fork")
