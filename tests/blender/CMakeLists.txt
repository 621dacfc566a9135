find_package(Python REQUIRED COMPONENTS Interpreter)
find_program(BLENDER_EXECUTABLE blender)
if(NOT BLENDER_EXECUTABLE)
  message(WARNING "Blender was not found, so its add-on is not tested")
  return()
endif()

set(launch "${Python_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/launch.py" --build "${PROJECT_BINARY_DIR}")
set(pytest ${launch} --blender "${BLENDER_EXECUTABLE}" pytest)
add_test(NAME blender.addon COMMAND ${pytest} --ignore test_cycles.py -m "not slow")
add_test(NAME blender.cycles COMMAND ${pytest} test_cycles.py -m "not slow")
add_test(NAME blender.rest COMMAND ${pytest} -m slow)

# Downloads 400 MB the first time.
add_test(NAME blender.bpy COMMAND ${launch} --bpy "${CMAKE_CURRENT_BINARY_DIR}/bpy" pytest)
set_tests_properties(blender.rest blender.bpy PROPERTIES LABELS slow)
set_tests_properties(blender.addon blender.cycles blender.rest blender.bpy PROPERTIES TIMEOUT 900)
