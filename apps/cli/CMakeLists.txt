find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

add_executable(tyndall commands.cpp console.cpp main.cpp)
target_compile_definitions(tyndall PRIVATE TYNDALL_VERSION="${PROJECT_VERSION}")
target_link_libraries(tyndall PRIVATE tyndall_io CLI11::CLI11 fmt::fmt)
set_target_properties(tyndall PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
install(TARGETS tyndall RUNTIME DESTINATION bin)

# Parsing options needs no speed, and optimising CLI11 doubles the time to compile it.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:GNU,Clang>:-O0>")
