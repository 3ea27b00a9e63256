# Shared precompiled headers. They are for GCC, which reads the headers themselves where a target's
# flags do not match; Clang stops there. A compiler cache does more good, and cannot store their users.
if(TINE_PRECOMPILE_HEADERS AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU"
    AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(tine_precompiles ON)
else()
  set(tine_precompiles OFF)
endif()
set(CMAKE_PCH_WARN_INVALID OFF)

# Precompiles the headers for the target. Those that name the same group later on share its copy.
function(tine_precompile target group)
  get_property(owner GLOBAL PROPERTY tine_precompiler_of_${group})
  if(owner)
    target_precompile_headers(${target} REUSE_FROM ${owner})
  elseif(tine_precompiles)
    target_precompile_headers(${target} PRIVATE ${ARGN})
    set_property(GLOBAL PROPERTY tine_precompiler_of_${group} ${target})
  endif()
endfunction()
