# The models hold none of tine's code, so a sanitizer would add nothing to them.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize" OR CMAKE_CROSSCOMPILING)
  return()
endif()
find_program(SPIN spin)
if(NOT SPIN)
  message(STATUS "The models in tests/spin need spin, so they are left out")
  return()
endif()

foreach(model deque wake_up)
  add_test(NAME spin_${model} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/verify.py
    ${CMAKE_CURRENT_SOURCE_DIR}/${model}.pml ${CMAKE_CURRENT_BINARY_DIR}/${model})
endforeach()
