find_package(Python REQUIRED COMPONENTS Interpreter)

function(add_python_test name)
  add_test(NAME Python.${name} COMMAND "${Python_EXECUTABLE}" -B -m pytest -q -rs -p no:cacheprovider
    "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py")
  set_tests_properties(Python.${name} PROPERTIES ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/tests/docs;LD_PRELOAD=${cxx_runtime};TYNDALL_PROGRAM=$<TARGET_FILE:tyndall>")
endfunction()

foreach(name arrays command_line files gpu install keys threads types)
  add_python_test(${name})
endforeach()
set_tests_properties(Python.gpu PROPERTIES SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
set_tests_properties(Python.install PROPERTIES LABELS slow TIMEOUT 7200)
# With this build's flags and layout, for a compiler cache.
set_property(TEST Python.install APPEND PROPERTY ENVIRONMENT
  "SKBUILD_CMAKE_ARGS=-C${PROJECT_BINARY_DIR}/tests/api/settings.cmake" SKBUILD_BUILD_DIR=build)
