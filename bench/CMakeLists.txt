find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)

add_executable(tyndall-survey survey.cpp)
target_link_libraries(tyndall-survey PRIVATE tyndall_test_support CLI11::CLI11 fmt::fmt)
set_target_properties(tyndall-survey PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
