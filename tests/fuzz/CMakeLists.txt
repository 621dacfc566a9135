find_package(fmt REQUIRED)
if(NOT TYNDALL_VIEWER)
  add_subdirectory("${PROJECT_SOURCE_DIR}/src/io/edit" "${PROJECT_BINARY_DIR}/src/io/edit")
endif()

add_executable(tyndall_corpus_tests corpus_test.cpp readers.cpp)
target_compile_definitions(tyndall_corpus_tests PRIVATE TYNDALL_CORPUS="${CMAKE_CURRENT_SOURCE_DIR}/corpus")
target_compile_options(tyndall_corpus_tests PRIVATE -O0)
target_link_libraries(tyndall_corpus_tests PRIVATE tyndall_edit fmt::fmt GTest::gtest_main)
# One folder down, as the command is, to find the modules.
set_target_properties(tyndall_corpus_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
gtest_discover_tests(tyndall_corpus_tests DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
