foreach(program static_user main_thread_leaves)
  add_executable(${program} programs/${program}.cpp)
  target_link_libraries(${program} PRIVATE tine::tine)
  tine_strict(${program})
endforeach()

# It does not link tine, so closing the plugin drops the last reference to the library as well.
add_executable(plugin_host programs/plugin_host.cpp)
target_link_libraries(plugin_host PRIVATE ${CMAKE_DL_LIBS})

add_library(plugin_code OBJECT plugin/plugin.cpp)
target_link_libraries(plugin_code PUBLIC tine::tine)
set_target_properties(plugin_code PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
foreach(plugin first_plugin second_plugin)
  add_library(${plugin} MODULE)
  target_link_libraries(${plugin} PRIVATE plugin_code)
  # An exported unique symbol of the standard library would stop dlclose from unmapping it.
  target_link_options(${plugin} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/plugin/exports.map)
endforeach()

foreach(target plugin_host plugin_code)
  tine_strict(${target})
endforeach()

find_package(Boost 1.74 CONFIG REQUIRED)
tine_test_program(process_tests tine::compat tine_test_faults Boost::headers)
foreach(helper static_user main_thread_leaves plugin_host first_plugin second_plugin)
  string(TOUPPER ${helper} macro)
  target_compile_definitions(process_tests PRIVATE ${macro}="$<TARGET_FILE:${helper}>")
  add_dependencies(process_tests ${helper})
endforeach()
