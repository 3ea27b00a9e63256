# Generates <tine/detail/built_for.hpp>, the record of the standard library's ABI. It is made during
# the build, since only then are the flags from a parent project and from the dependencies known.
get_property(tine_is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
set(tine_generated_include ${PROJECT_BINARY_DIR}/generated)
if(tine_is_multi_config)
  string(APPEND tine_generated_include /$<CONFIG>)
endif()
set(tine_built_for_header ${tine_generated_include}/tine/detail/built_for.hpp)

# The probe takes the library's flags, but none of tine's headers, which would read the record.
# Link-time optimisation would compress the marker. The last option is a group, so that CMake does
# not drop it as a repeat.
add_library(tine_abi_probe OBJECT ${CMAKE_CURRENT_LIST_DIR}/abi_probe.cpp)
tine_strict(tine_abi_probe)
target_compile_definitions(tine_abi_probe PRIVATE
  $<TARGET_PROPERTY:tine_objects,COMPILE_DEFINITIONS>)
target_compile_options(tine_abi_probe PRIVATE
  $<FILTER:$<TARGET_PROPERTY:tine_objects,COMPILE_OPTIONS>,EXCLUDE,shared_ptr_hooks>
  "SHELL:-fno-lto -g0")
set_target_properties(tine_abi_probe PROPERTIES INTERPROCEDURAL_OPTIMIZATION OFF UNITY_BUILD OFF)

add_custom_command(OUTPUT ${tine_built_for_header}
  COMMAND ${CMAKE_COMMAND} -DOBJECT=$<TARGET_OBJECTS:tine_abi_probe>
    -DHEADER=${tine_built_for_header} -P ${CMAKE_CURRENT_LIST_DIR}/write-built-for.cmake
  DEPENDS tine_abi_probe $<TARGET_OBJECTS:tine_abi_probe>
    ${CMAKE_CURRENT_LIST_DIR}/write-built-for.cmake ${CMAKE_CURRENT_LIST_DIR}/built_for.hpp.in
  VERBATIM)
add_custom_target(tine_built_for DEPENDS ${tine_built_for_header})

# Lets the target, and whatever links it, include the record.
function(tine_include_built_for target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${tine_generated_include}>)
  add_dependencies(${target} tine_built_for)
endfunction()
