add_library(tyndall_core_fixture STATIC density.cpp fixture.cpp quadrature.cpp stage.cpp)
# The tests' own code does little work, and takes twice as long to compile when optimised.
target_compile_options(tyndall_core_fixture PUBLIC -O0)
set_source_files_properties(density.cpp quadrature.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(tyndall_core_fixture PUBLIC tyndall_test_support GTest::gtest_main)

add_executable(tyndall_core_tests
  closed_form_test.cpp
  contract_test.cpp
  extremes_test.cpp
  generated_test.cpp
  light_test.cpp
  properties_test.cpp
)
target_link_libraries(tyndall_core_tests PRIVATE tyndall_core_fixture)
gtest_discover_tests(tyndall_core_tests DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

add_executable(tyndall_gpu_tests crew_test.cpp gpu_test.cpp)
target_include_directories(tyndall_gpu_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(tyndall_gpu_tests PRIVATE tyndall_core_fixture GTest::gmock)
gtest_discover_tests(tyndall_gpu_tests DISCOVERY_TIMEOUT 60)

add_executable(tyndall_control_tests
  air_test.cpp
  billboard_placement_test.cpp
  billboard_test.cpp
  camera_test.cpp
  dust_test.cpp
  edges_test.cpp
  haze_test.cpp
  lattice_test.cpp
  layers_test.cpp
  lens_test.cpp
  mixed_test.cpp
  noise_test.cpp
  preview_test.cpp
  radial_test.cpp
  ranges_test.cpp
  raster_test.cpp
  rig_test.cpp
  shadow_volume_test.cpp
  shadows_test.cpp
  shaft_test.cpp
  soft_source_test.cpp
  splash_test.cpp
)
target_link_libraries(tyndall_control_tests PRIVATE tyndall_core_fixture tyndall_shadows)
gtest_discover_tests(tyndall_control_tests DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
