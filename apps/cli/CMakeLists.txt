find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

add_subdirectory("${PROJECT_SOURCE_DIR}/src/io/farm" farm)

add_executable(tyndall commands.cpp console.cpp farm.cpp main.cpp manual.cpp options.cpp)
target_compile_definitions(tyndall PRIVATE TYNDALL_VERSION="${PROJECT_VERSION}")
target_link_libraries(tyndall PRIVATE tyndall_farm CLI11::CLI11 fmt::fmt)
set_target_properties(tyndall PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
install(TARGETS tyndall RUNTIME DESTINATION bin)

# Options and text need no speed, and optimising CLI11 doubles the time to compile it.
target_compile_options(tyndall PRIVATE "$<$<CXX_COMPILER_ID:GNU,Clang>:-O0>")
