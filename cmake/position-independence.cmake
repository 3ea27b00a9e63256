# A static library can go into tine's shared ones only if its code is position-independent.

# Turns that on for the static libraries of this build among the targets and all that they link.
function(tine_make_position_independent name)
  set(pending ${ARGN})
  set(seen "")
  set(changed FALSE)
  while(NOT pending STREQUAL "")
    list(POP_FRONT pending target)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" target "${target}")
    if(target IN_LIST seen OR NOT TARGET "${target}")
      continue()
    endif()
    list(APPEND seen ${target})
    foreach(property IN ITEMS
        ALIASED_TARGET IMPORTED INTERFACE_LINK_LIBRARIES POSITION_INDEPENDENT_CODE TYPE)
      get_property(its_${property} TARGET ${target} PROPERTY ${property})
    endforeach()
    if(its_ALIASED_TARGET)
      set(target ${its_ALIASED_TARGET})
    endif()
    list(APPEND pending ${its_INTERFACE_LINK_LIBRARIES})
    if(its_TYPE STREQUAL "STATIC_LIBRARY" AND NOT its_IMPORTED AND NOT its_POSITION_INDEPENDENT_CODE)
      set_property(TARGET ${target} PROPERTY POSITION_INDEPENDENT_CODE ON)
      set(changed TRUE)
    endif()
  endwhile()
  if(changed)
    message(STATUS "tine: the parts of ${name} that tine links will be position-independent")
  endif()
endfunction()

# Installed archives cannot be changed, so this stops with a reason where the linker would later
# stop with a relocation's name. Any other failure of the trial is left for the build to report.
function(tine_require_position_independence name)
  set(archives "")
  foreach(target IN LISTS ARGN)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "STATIC_LIBRARY")
      list(APPEND archives ${target})
    endif()
  endforeach()
  if(NOT archives)
    return()
  endif()
  # The standard libraries end the command, after all that the targets bring with them.
  set(trial ${PROJECT_BINARY_DIR}/position-independence)
  file(WRITE ${trial}/empty.cpp "")
  set(CMAKE_TRY_COMPILE_TARGET_TYPE EXECUTABLE)
  try_compile(tine_archives_link ${trial} ${trial}/empty.cpp OUTPUT_VARIABLE output
    LINK_OPTIONS -shared LINKER:-z,muldefs LINKER:--whole-archive LINK_LIBRARIES ${ARGN}
    CMAKE_FLAGS -DCMAKE_CXX_STANDARD_LIBRARIES=-Wl,--no-whole-archive)
  if(NOT tine_archives_link AND output MATCHES "relocation [^\n]*(-fPIC|-shared|shared object)")
    message(FATAL_ERROR "The installed ${name} is static and not position-independent, so it cannot "
      "go into libtine.so. Rebuild it with -DCMAKE_POSITION_INDEPENDENT_CODE=ON.")
  endif()
endfunction()
