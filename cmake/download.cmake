include(FetchContent)
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)  # Unpacked files get the present time, so their users are rebuilt.
endif()

# Downloads and unpacks a dependency, without running its CMake code, and sets `source_dir`.
# TINE_<NAME>_ARCHIVE and TINE_<NAME>_SHA256 replace URL and SHA256.
function(tine_download name source_dir)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "URL;SHA256" "")
  if(NOT TINE_FETCH_DEPENDENCIES)
    message(FATAL_ERROR "tine needs ${name}, which is neither a target nor an installed package. "
      "Install it, or configure with -DTINE_FETCH_DEPENDENCIES=ON to download it.")
  elseif(TINE_BUILD_TESTS OR TINE_BUILD_EXAMPLES OR TINE_BUILD_BENCHMARKS)
    message(FATAL_ERROR "tine's tests, examples and benchmarks need ${name} to be installed. To "
      "build only the library, with a downloaded ${name}, configure with -DTINE_BUILD_TESTS=OFF "
      "-DTINE_BUILD_EXAMPLES=OFF -DTINE_BUILD_BENCHMARKS=OFF.")
  endif()

  string(TOUPPER TINE_${name} prefix)
  if(${prefix}_ARCHIVE)
    set(arg_URL ${${prefix}_ARCHIVE})
  endif()
  if(${prefix}_SHA256)
    set(arg_SHA256 ${${prefix}_SHA256})
  endif()
  message(STATUS "tine: ${name} is not installed, so it comes from ${arg_URL}")

  # A name of tine's own leaves the parent's declarations alone. SOURCE_SUBDIR names no folder,
  # which keeps FetchContent from calling add_subdirectory.
  string(TOLOWER ${prefix} content)
  FetchContent_Declare(${content} URL ${arg_URL} URL_HASH SHA256=${arg_SHA256} SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(${content})
  set(${source_dir} ${${content}_SOURCE_DIR} PARENT_SCOPE)
endfunction()
