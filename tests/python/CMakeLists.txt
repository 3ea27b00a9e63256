# An ordinary interpreter cannot load a sanitized library, or one for another machine.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize" OR CMAKE_CROSSCOMPILING)
  return()
endif()

# The interpreter ends threads by unwinding them: see can_tasks_end_threads.
if(NOT TINE_HAS_GLIBC OR NOT TINE_HAS_LIBSTDCXX)
  return()
endif()

# Later releases leave a thread asleep for ever, where these end it.
find_package(Python3 COMPONENTS Interpreter Development.Module)
if(NOT Python3_FOUND OR Python3_VERSION VERSION_GREATER 3.13.7)
  message(STATUS "python_tests needs Python 3.13.7 or older with its headers, so it is left out")
  return()
endif()

Python3_add_library(python_extension MODULE extension.cpp)
set_target_properties(python_extension PROPERTIES OUTPUT_NAME extension)
tine_strict(python_extension)
target_include_directories(python_extension PRIVATE ..)
target_link_libraries(python_extension PRIVATE tine::tine)

add_test(NAME python_tests
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/interpreter_end_test.py)
set_property(TEST python_tests PROPERTY ENVIRONMENT PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR})
