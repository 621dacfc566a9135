add_executable(tyndall_io_tests
  parameters_test.cpp
)
target_compile_definitions(tyndall_io_tests PRIVATE TYNDALL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(tyndall_io_tests PRIVATE tyndall_io GTest::gtest_main)
gtest_discover_tests(tyndall_io_tests)
