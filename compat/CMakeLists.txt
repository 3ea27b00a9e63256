file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
tine_compile(tine_compat ${sources})
tine_link(tine_compat NAME compat INCLUDE ${CMAKE_CURRENT_SOURCE_DIR}/include
  PRIVATE absl::cleanup absl::function_ref absl::inlined_vector
    absl::strings)
