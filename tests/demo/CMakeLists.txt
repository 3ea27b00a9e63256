if(TINE_BUILD_EXAMPLES)
  add_test(NAME demo COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_indexer.py)
  set_tests_properties(demo PROPERTIES ENVIRONMENT INDEXER=$<TARGET_FILE:indexer>)
endif()

add_test(NAME manual_excerpts
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_excerpts.py ${PROJECT_SOURCE_DIR})

# Without Doxygen the test fails and says so. Skipping it would let undocumented names in.
find_program(TINE_DOXYGEN doxygen)
add_test(NAME manual_reference
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_reference.py
    ${TINE_DOXYGEN} ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/reference)
