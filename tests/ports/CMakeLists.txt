file(GLOB ports CONFIGURE_DEPENDS cpp/*.cpp)
add_executable(java_ports ${ports})
tine_strict(java_ports)
target_link_libraries(java_ports PRIVATE tine::compat)
# The programs share most of their templates and compute nothing, so this builds faster.
set_target_properties(java_ports PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(java_ports PRIVATE -O0)

add_test(NAME java_ports
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_ports.py $<TARGET_FILE:java_ports>)
