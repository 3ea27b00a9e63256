# Compiles one of the project's own targets as standard C++20, with strict warnings.
function(tine_strict target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  # Before release 20, libc++ has std::stop_token only with this. It needs nothing more to link.
  target_compile_definitions(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:_LIBCPP_ENABLE_EXPERIMENTAL>)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wold-style-cast
    -Woverloaded-virtual -Wimplicit-fallthrough -Wformat=2
    $<$<BOOL:${TINE_WARNINGS_AS_ERRORS}>:-Werror>)
  # Clang 19 reports a deprecated call inside the std::stable_sort of libstdc++ 12 to 14.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^19\\.")
    target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
  endif()
endfunction()
