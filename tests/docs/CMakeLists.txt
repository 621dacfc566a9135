find_package(Python REQUIRED COMPONENTS Interpreter)

set(pytest "${Python_EXECUTABLE}" -B -m pytest -q -p no:cacheprovider)
add_test(NAME docs.text COMMAND ${pytest} test_layers.py test_references.py)
add_test(NAME docs.blocks COMMAND ${pytest} test_blocks.py -k "not top_of_an_example")
add_test(NAME docs.examples COMMAND ${pytest} test_blocks.py -k top_of_an_example)
set_tests_properties(docs.text docs.blocks docs.examples PROPERTIES
  ENVIRONMENT "TYNDALL=$<TARGET_FILE:tyndall>;CXX=${CMAKE_CXX_COMPILER}"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(docs.examples PROPERTIES LABELS slow)
