# Precompiled headers that many targets share. Where a target's flags do not match theirs, GCC reads
# the headers themselves, and Clang stops. A compiler cache could not store their users.
set(CMAKE_PCH_WARN_INVALID OFF)

# Unoptimised, every unit has a copy of each inline function that it uses. Clang can instead compile
# those of the precompiled headers once.
set(tine_shares_precompiled_code OFF)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_BUILD_TYPE STREQUAL "Debug")
  set(tine_shares_precompiled_code ON)
endif()

# Adds a target that only precompiles HEADERS. A target of its own, since GCC will not use them where
# a macro that was defined for them is missing.
function(tine_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;LIBRARIES;OPTIONS")
  if(NOT TINE_PRECOMPILE_HEADERS OR CMAKE_CXX_COMPILER_LAUNCHER)
    return()
  endif()
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} STATIC ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  tine_strict(${name})
  target_precompile_headers(${name} PRIVATE ${arg_HEADERS})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES})
  target_compile_options(${name} PRIVATE ${arg_OPTIONS})
  if(tine_shares_precompiled_code)
    target_compile_options(${name} PRIVATE
      -fpch-codegen "SHELL:-Xclang -building-pch-with-obj" -ffunction-sections -fdata-sections)
  endif()
endfunction()

function(tine_use_precompiled target name)
  if(TARGET ${name})
    target_precompile_headers(${target} REUSE_FROM ${name})
    if(tine_shares_precompiled_code)
      target_link_libraries(${target} PRIVATE $<TARGET_FILE:${name}>)
      # Some of those functions call what no library exports, but no program uses them.
      target_link_options(${target} PRIVATE LINKER:--gc-sections)
    endif()
  endif()
endfunction()
