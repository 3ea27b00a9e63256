tine_precompile(example_headers
  HEADERS <tine/tine.hpp> <iostream> LIBRARIES tine::tine OPTIONS -UNDEBUG)

# Each of these files is a whole program that the manual quotes. It passes by exiting with 0.
file(GLOB examples CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp guides/*.cpp)
foreach(source IN LISTS examples)
  string(REGEX REPLACE "\\.cpp$" "" name example_${source})
  string(REPLACE "example_guides/" guide_ name ${name})
  add_executable(${name} ${source})
  tine_strict(${name})
  tine_use_precompiled(${name} example_headers)
  target_link_libraries(${name} PRIVATE tine::tine)
  if(name MATCHES "java")
    target_link_libraries(${name} PRIVATE tine::compat)
  endif()
  # An example may check itself with assert, in a release build too.
  target_compile_options(${name} PRIVATE -UNDEBUG)
  if(TINE_BUILD_TESTS)
    add_test(NAME ${name} COMMAND ${name})
  endif()
endforeach()

find_package(Boost 1.74 CONFIG REQUIRED)
target_link_libraries(example_asio_basics PRIVATE Boost::headers)
target_link_libraries(guide_services PRIVATE Boost::headers)
target_link_libraries(example_logging PRIVATE spdlog::spdlog)

add_subdirectory(gateway)
add_subdirectory(indexer)
add_subdirectory(onetbb)
add_subdirectory(server)
