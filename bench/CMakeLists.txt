find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)

foreach(name controls survey)
  add_executable(tyndall-${name} ${name}.cpp)
  target_link_libraries(tyndall-${name} PRIVATE tyndall_io tyndall_test_support CLI11::CLI11 fmt::fmt)
  set_target_properties(tyndall-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endforeach()
