tine_precompile(example_headers
  HEADERS <tine/tine.hpp> <iostream> LIBRARIES tine::tine OPTIONS -UNDEBUG)

# Each .cpp file here is a whole program that the manual quotes. It passes by exiting with 0.
file(GLOB examples CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS examples)
  get_filename_component(name ${source} NAME_WE)
  add_executable(example_${name} ${source})
  tine_strict(example_${name})
  tine_use_precompiled(example_${name} example_headers)
  target_link_libraries(example_${name} PRIVATE tine::tine)
  if(name MATCHES "^java_")
    target_link_libraries(example_${name} PRIVATE tine::compat)
  endif()
  # An example may check itself with assert, in a release build too.
  target_compile_options(example_${name} PRIVATE -UNDEBUG)
  if(TINE_BUILD_TESTS)
    add_test(NAME example_${name} COMMAND example_${name})
  endif()
endforeach()

find_package(Boost 1.74 CONFIG REQUIRED)
target_link_libraries(example_asio_basics PRIVATE Boost::headers)

add_subdirectory(gateway)
add_subdirectory(indexer)
add_subdirectory(onetbb)
add_subdirectory(server)
