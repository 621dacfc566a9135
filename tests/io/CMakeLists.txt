find_package(nlohmann_json REQUIRED)
find_package(OpenEXR REQUIRED)
find_package(ZLIB REQUIRED)

add_library(tyndall_io_fixture STATIC confined.cpp fixture.cpp)
target_compile_definitions(tyndall_io_fixture
  PUBLIC TYNDALL_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  PRIVATE TYNDALL_PROGRAM="$<TARGET_FILE:tyndall>"
)
# The tests' own code does little work, and takes twice as long to compile when optimised.
target_compile_options(tyndall_io_fixture PUBLIC -O0)
target_link_libraries(tyndall_io_fixture PUBLIC tyndall_io OpenEXR::OpenEXR GTest::gmock GTest::gtest_main)
add_dependencies(tyndall_io_fixture tyndall)

add_executable(tyndall_io_tests
  animation_test.cpp
  bad_input_test.cpp
  camera_test.cpp
  color_test.cpp
  command_test.cpp
  controls_test.cpp
  depth_test.cpp
  exr_test.cpp
  faults_test.cpp
  fbx_test.cpp
  gltf_test.cpp
  layers_test.cpp
  limits_test.cpp
  model_test.cpp
  parameters_test.cpp
  rays_test.cpp
  sequence_test.cpp
  set_test.cpp
  shot_test.cpp
  tools_test.cpp
  validate_test.cpp
)
target_link_libraries(tyndall_io_tests PRIVATE tyndall_io_fixture nlohmann_json::nlohmann_json ZLIB::ZLIB)

# A program apart, so that the other tests do not wait for OpenImageIO to load.
add_executable(tyndall_format_tests formats_test.cpp)
target_link_libraries(tyndall_format_tests PRIVATE tyndall_io_fixture tyndall_openimageio)

foreach(program tyndall_io_tests tyndall_format_tests)
  # One folder down, as the command is, to find the module.
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
  gtest_discover_tests(${program} DISCOVERY_TIMEOUT 60)
endforeach()
