find_package(Python REQUIRED COMPONENTS Interpreter)

add_test(NAME nuke.script
  COMMAND "${Python_EXECUTABLE}" -B -m pytest -q -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}")
set(environment
  "PYTHONPATH=${PROJECT_SOURCE_DIR}/plugins/nuke:${PROJECT_SOURCE_DIR}/tests/openfx:${PROJECT_SOURCE_DIR}/tests/docs"
  "TYNDALL_BUNDLE=$<TARGET_PROPERTY:tyndall_openfx,BUNDLE_FOLDER>"
  "TYNDALL_PROGRAM=$<TARGET_FILE:tyndall>")
set_tests_properties(nuke.script PROPERTIES ENVIRONMENT "${environment}")
