add_test(NAME layers
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/check_layers.py ${PROJECT_SOURCE_DIR})
