# The debug information of the library's inner types. It is installed beside the GDB script, which
# so works with any build type, and with a stripped library.
tine_compile(tine_gdb_types types.cpp)
target_link_libraries(tine_gdb_types_objects PRIVATE tine_objects)
set_target_properties(tine_gdb_types_objects PROPERTIES UNITY_BUILD OFF)
target_compile_options(tine_gdb_types_objects PRIVATE -O0 -g2 -gno-split-dwarf -fno-lto
  $<IF:$<CXX_COMPILER_ID:GNU>,-femit-class-debug-always,-fstandalone-debug>)
