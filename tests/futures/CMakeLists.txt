add_library(cpp17_user OBJECT cpp17/cpp17_user.cpp)
set_target_properties(cpp17_user PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
target_link_libraries(cpp17_user PRIVATE tine::tine)

tine_test_program(futures_tests tine::tine cpp17_user)
# Unoptimised, so that no tail call can hide a chain that grows the stack. It compiles faster, too.
target_compile_options(futures_tests PRIVATE -O0)

add_subdirectory(memory)
