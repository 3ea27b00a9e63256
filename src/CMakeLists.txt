file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
tine_compile(tine ${sources})
# With glibc the headers put the library's thread-locals in static storage anyway, so all may be
# read fast. See TINE_FAST_TLS.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__GLIBC__ features.h TINE_HAS_GLIBC)
if(TINE_HAS_GLIBC)
  target_compile_options(tine_objects PRIVATE -ftls-model=initial-exec)
endif()
# A task's path crosses the scheduler's files, so they are one unit within which it can be inlined.
# The other groups only save compile time. Lint asks for the whole target as one unit.
if(NOT CMAKE_UNITY_BUILD_BATCH_SIZE STREQUAL "0")
  set_target_properties(tine_objects PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    get_filename_component(folder ${source} DIRECTORY)
    get_filename_component(group ${folder} NAME)
    string(REGEX REPLACE "^(executors|forkjoin|metrics|sync|threads|workers)$" scheduler
      group ${group})
    string(REGEX REPLACE "^(core|text)$" diagnostics group ${group})
    string(REGEX REPLACE "^(admission|services|waits)$" futures group ${group})
    string(REGEX REPLACE "^dump$" simulation group ${group})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endif()
target_include_directories(tine_objects PUBLIC .)

# spdlog and nlohmann-json are compiled in from their headers, in namespaces of tine's own, so that
# a static link cannot merge them with the program's copies. private_spdlog.cpp renames by macros,
# which must not reach another file.
set_source_files_properties(diagnostics/private_spdlog.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(tine_objects PRIVATE nlohmann=tine_private_json)
foreach(dependency IN ITEMS spdlog::spdlog nlohmann_json::nlohmann_json)
  target_include_directories(tine_objects SYSTEM PRIVATE
    $<TARGET_PROPERTY:${dependency},INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(tine_objects PRIVATE
    $<TARGET_PROPERTY:${dependency},INTERFACE_COMPILE_DEFINITIONS>)
endforeach()

tine_link(tine NAME tine INCLUDE ${PROJECT_SOURCE_DIR}/include
  PUBLIC Threads::Threads
  PRIVATE absl::any_invocable absl::cleanup absl::hash absl::inlined_vector absl::strings
    absl::str_format absl::time)
