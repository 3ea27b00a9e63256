# Object libraries, so that their replacements for library functions are always linked in.
add_library(tine_test_faults OBJECT faults.cpp)
add_library(tine_test_allocator OBJECT allocator.cpp)
foreach(target tine_test_faults tine_test_allocator)
  tine_strict(${target})
  target_link_libraries(${target} PUBLIC ${CMAKE_DL_LIBS})
endforeach()

# A sanitizer calls mmap while it starts, before instrumented code can run.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_compile_definitions(tine_test_allocator PRIVATE STAND_IN_FOR_MMAP)
endif()

# Clang links ThreadSanitizer statically by default, and its operator new then cannot be replaced.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-resource-dir
    OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
  target_link_options(tine_test_allocator INTERFACE -shared-libsan LINKER:-rpath,${resources}/lib/linux)
endif()
