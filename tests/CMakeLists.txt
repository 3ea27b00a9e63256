include(CheckCXXSymbolExists)
find_package(GTest REQUIRED)

set(TINE_TEST_OPTIONS "" CACHE STRING "Compiler options for the tests alone, such as -O0")
add_compile_options(${TINE_TEST_OPTIONS})

check_cxx_symbol_exists(__GLIBCXX__ cstddef TINE_HAS_LIBSTDCXX)

# What every suite shares, main() included. Its users choose which form of the library to link.
file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(tine_test_support STATIC ${support_sources})
tine_strict(tine_test_support)
target_include_directories(tine_test_support PUBLIC . ${PROJECT_SOURCE_DIR}/include)
tine_include_built_for(tine_test_support)
target_link_libraries(tine_test_support PUBLIC GTest::gtest PRIVATE spdlog::spdlog)

set(precompiled <gtest/gtest.h> <tine/tine.hpp> <latch> <random>)
if(tine_shares_precompiled_code)
  list(APPEND precompiled <${CMAKE_CURRENT_SOURCE_DIR}/support/common_templates.hpp>)
endif()
tine_precompile(test_headers HEADERS ${precompiled} LIBRARIES GTest::gtest tine::tine)
tine_use_precompiled(tine_test_support test_headers)

# Never built: lint reads the suites as this one unit, and so reads their headers only once.
if(CMAKE_UNITY_BUILD_BATCH_SIZE STREQUAL "0")
  add_library(all_suites OBJECT EXCLUDE_FROM_ALL)
  tine_strict(all_suites)
  target_compile_options(all_suites PRIVATE -include support/common_templates.hpp)
endif()

# Builds the .cpp files of the calling folder into one test program, linked with the arguments.
function(tine_test_program name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name} ${sources})
  tine_strict(${name})
  tine_use_precompiled(${name} test_headers)
  target_link_libraries(${name} PRIVATE tine_test_support ${ARGN})
  # Only these suites test inline paths on which a full optimisation could bring out a fault.
  if(NOT TINE_TEST_OPTIONS AND NOT name MATCHES "^(internals|stealing|stress|structured)_")
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-Og>)
  endif()
  add_test(NAME ${name} COMMAND ${name})
  if(TARGET all_suites)
    set_property(TARGET ${name} PROPERTY EXPORT_COMPILE_COMMANDS OFF)
    target_sources(all_suites PRIVATE ${sources})
    target_compile_definitions(all_suites PRIVATE $<TARGET_PROPERTY:${name},COMPILE_DEFINITIONS>)
    target_include_directories(all_suites PRIVATE $<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>)
  endif()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
