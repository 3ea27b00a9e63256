# A project that fetches tine. Configuring it fails if tine oversteps.
cmake_minimum_required(VERSION 3.22)
project(parent LANGUAGES CXX)
enable_testing()
include(FetchContent)

function(describe_settings result)
  get_directory_property(options COMPILE_OPTIONS)
  get_directory_property(definitions COMPILE_DEFINITIONS)
  string(JOIN " | " settings "${CMAKE_BUILD_TYPE}" "${CMAKE_CXX_STANDARD}" "${CMAKE_CXX_FLAGS}"
    "${CMAKE_CXX_FLAGS_RELEASE}" "${BUILD_SHARED_LIBS}" "${BUILD_TESTING}"
    "${CMAKE_POSITION_INDEPENDENT_CODE}" "${CMAKE_UNITY_BUILD}" "${options}" "${definitions}")
  set(${result} "${settings}" PARENT_SCOPE)
endfunction()

add_compile_definitions(${DEFINITIONS})
add_compile_options(${OPTIONS})
# The source folders of the dependencies that this project builds itself.
foreach(folder IN LISTS PROVIDED)
  get_filename_component(name ${folder} NAME)
  add_subdirectory(${folder} ${name} EXCLUDE_FROM_ALL)
endforeach()

describe_settings(before)
FetchContent_Declare(tine GIT_REPOSITORY "${TINE_URL}" GIT_TAG "${TINE_COMMIT}")
FetchContent_MakeAvailable(tine)
describe_settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "tine changed the parent's settings from '${before}' to '${after}'")
endif()

get_directory_property(folders DIRECTORY ${tine_SOURCE_DIR} SUBDIRECTORIES)
if(folders MATCHES "/(tests|examples|perf)(;|$)")
  message(FATAL_ERROR "tine builds more than its library: ${folders}")
endif()

get_target_property(imposed tine::tine INTERFACE_COMPILE_OPTIONS)
if(imposed)
  message(FATAL_ERROR "tine::tine imposes compiler options: ${imposed}")
endif()

add_executable(consumer ../consumer/main.cpp)
target_link_libraries(consumer PRIVATE tine::compat)
add_executable(static_consumer ../consumer/main.cpp)
target_link_libraries(static_consumer PRIVATE tine::compat_static)
