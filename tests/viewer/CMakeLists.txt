find_package(Python REQUIRED COMPONENTS Interpreter)

add_executable(tyndall_viewer_tests edit_test.cpp handles_test.cpp session_test.cpp)
target_link_libraries(tyndall_viewer_tests PRIVATE tyndall_viewer_model tyndall_io_fixture)

add_executable(tyndall_viewer_latency latency.cpp)
target_compile_options(tyndall_viewer_latency PRIVATE -O0)
target_link_libraries(tyndall_viewer_latency PRIVATE tyndall_viewer_model)

# One folder down, as the viewer is, to find the modules.
set_target_properties(tyndall_viewer_tests tyndall_viewer_latency
  PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
gtest_discover_tests(tyndall_viewer_tests DISCOVERY_TIMEOUT 60)

add_test(NAME viewer.window
  COMMAND "${Python_EXECUTABLE}" -B -m pytest -q -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(viewer.window PROPERTIES ENVIRONMENT "TYNDALL=$<TARGET_FILE:tyndall>" TIMEOUT 600)
