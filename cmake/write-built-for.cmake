# A script: writes HEADER from the marker in OBJECT, the compiled abi_probe.cpp. A header that
# would not change is left untouched.
cmake_minimum_required(VERSION 3.22)

set(pattern "tine-abi:([0-3]):([01])")
file(STRINGS ${OBJECT} marker REGEX ${pattern} LIMIT_COUNT 1)
if(NOT marker MATCHES ${pattern})
  message(FATAL_ERROR "${OBJECT} does not say which standard library it was compiled for")
endif()
set(stdlib ${CMAKE_MATCH_1})
set(debug_containers ${CMAKE_MATCH_2})
configure_file(${CMAKE_CURRENT_LIST_DIR}/built_for.hpp.in ${HEADER} @ONLY)
