find_package(Python REQUIRED COMPONENTS Interpreter)

foreach(part commands openjd slurm)
  add_test(NAME farm.${part}
    COMMAND "${Python_EXECUTABLE}" -B -m pytest -q -rs -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}/test_${part}.py")
  set_tests_properties(farm.${part} PROPERTIES
    ENVIRONMENT "TYNDALL=$<TARGET_FILE:tyndall>"
    # A line such as "4 skipped in 0.01s", where nothing passed or failed.
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in"
    TIMEOUT 600)
endforeach()

add_executable(tyndall_processor_tests processors_test.cpp)
target_compile_definitions(tyndall_processor_tests PRIVATE TYNDALL_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
target_compile_options(tyndall_processor_tests PRIVATE -O0)
target_link_libraries(tyndall_processor_tests PRIVATE tyndall_io tyndall_test_support GTest::gtest_main)
# One folder down, as the command is, to find the module.
set_target_properties(tyndall_processor_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
gtest_discover_tests(tyndall_processor_tests DISCOVERY_TIMEOUT 60)
