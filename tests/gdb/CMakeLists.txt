# A sanitized process is too large for a core file.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize" OR CMAKE_CROSSCOMPILING OR NOT TINE_INSTALL)
  return()
endif()
# The script reads libstdc++'s containers, and the system's GDB cannot walk a stack through musl.
if(NOT TINE_HAS_GLIBC OR NOT TINE_HAS_LIBSTDCXX)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(TINE_GDB gdb)
if(NOT TINE_GDB)
  message(STATUS "gdb_tests needs GDB, so it is left out")
  return()
endif()

add_executable(stuck_program stuck_program.cpp)
tine_strict(stuck_program)
target_compile_options(stuck_program PRIVATE -O0 -g)
target_link_libraries(stuck_program PRIVATE tine::tine)
set_target_properties(stuck_program PROPERTIES SKIP_BUILD_RPATH ON)

add_test(NAME gdb_tests COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/gdb_test.py
  ${TINE_GDB} ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR} $<TARGET_FILE:stuck_program>)
