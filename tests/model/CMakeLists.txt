# The scheduler under controlled scheduling: see docs/verification.md.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize" OR CMAKE_CROSSCOMPILING
    OR NOT TINE_HAS_GLIBC OR NOT TINE_HAS_LIBSTDCXX)
  message(STATUS "Skipping model_check, which needs a native build on glibc and libstdc++ with no sanitizer")
  return()
endif()
find_package(absl REQUIRED)

# The code under test is compiled as for ThreadSanitizer, but never linked with its library.
add_library(model_instrumentation INTERFACE)
target_compile_options(model_instrumentation INTERFACE -fsanitize=thread -O1 -g1 -fPIC -fno-lto
  -ftls-model=initial-exec -fno-semantic-interposition -ffunction-sections
  $<$<CXX_COMPILER_ID:GNU>:--param=tsan-instrument-func-entry-exit=0>
  $<$<CXX_COMPILER_ID:Clang>:-fno-sanitize-thread-func-entry-exit>)
target_compile_definitions(model_instrumentation INTERFACE
  TINE_BUILDING_LIBRARY TINE_SPIN_ROUNDS_PER_STEP=1 TINE_FORKS_BEFORE_HIDING=1)
target_include_directories(model_instrumentation INTERFACE
  . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(model_instrumentation INTERFACE
  absl::flat_hash_map absl::strings absl::str_format absl::time)

file(GLOB subject_sources CONFIGURE_DEPENDS scenarios/*.cpp stand_ins/*.cpp)
add_library(model_subject SHARED ${subject_sources})
target_link_libraries(model_subject PRIVATE model_instrumentation)
target_link_options(model_subject PRIVATE LINKER:-z,now,--gc-sections
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/hide_all.map)

file(GLOB checker_sources CONFIGURE_DEPENDS checker/*.cpp)
function(add_checker name threads)
  add_executable(${name} ${checker_sources})
  target_compile_definitions(${name} PRIVATE TINE_MODEL_THREADS=${threads})
  target_compile_options(${name} PRIVATE -O2)
  target_include_directories(${name} PRIVATE .)
  # The subject exports nothing: its scenarios add themselves when it is loaded.
  target_link_options(${name} PRIVATE LINKER:--no-as-needed)
  target_link_libraries(${name} PRIVATE model_subject
    absl::flags absl::flags_parse absl::flat_hash_map absl::str_format ${CMAKE_DL_LIBS})
  add_test(NAME ${name} COMMAND ${name})
endfunction()
add_checker(model_check 16)
set_property(TEST model_check PROPERTY COST 100) # The longest tests start first.
set(model_targets model_subject model_check)

# Lint has seen the production code already.
if(NOT CMAKE_UNITY_BUILD_BATCH_SIZE STREQUAL "0")
  set(src ${PROJECT_SOURCE_DIR}/src)
  set(patterns admission core executors forkjoin futures io metrics monitor registry scheduler
    services sync threads workers)
  list(TRANSFORM patterns PREPEND ${src}/)
  list(TRANSFORM patterns APPEND /*.cpp)
  file(GLOB production_sources CONFIGURE_DEPENDS ${patterns}
    ${src}/diagnostics/context.cpp ${src}/diagnostics/duration_histogram.cpp
    ${src}/diagnostics/lost_exceptions.cpp ${src}/diagnostics/unwinding.cpp
    ${src}/platform/thread_starter.cpp)
  list(FILTER production_sources EXCLUDE REGEX "/(block_pool|slab_store)\\.cpp$")
  add_library(model_production OBJECT ${production_sources})
  target_link_libraries(model_production PRIVATE model_instrumentation)
  target_link_libraries(model_subject PRIVATE model_production)
  add_checker(model_count 96)  # Every step costs in proportion to this number.
  list(APPEND model_targets model_production model_count)
endif()

foreach(target IN LISTS model_targets)
  tine_strict(${target})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endforeach()
