find_package(Python REQUIRED COMPONENTS Interpreter)
find_program(BLENDER_EXECUTABLE blender REQUIRED)

set(launch "${Python_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/launch.py" --build "${PROJECT_BINARY_DIR}")
add_test(NAME blender.addon COMMAND ${launch} --blender "${BLENDER_EXECUTABLE}" pytest --ignore test_cycles.py)
add_test(NAME blender.cycles COMMAND ${launch} --blender "${BLENDER_EXECUTABLE}" pytest test_cycles.py)

# Downloads 400 MB the first time.
add_test(NAME blender.bpy COMMAND ${launch} --bpy "${CMAKE_CURRENT_BINARY_DIR}/bpy" pytest)
set_tests_properties(blender.bpy PROPERTIES LABELS slow)
set_tests_properties(blender.addon blender.cycles blender.bpy PROPERTIES TIMEOUT 900)
