# The add-on takes its controls' ranges and help from the reference page, which is made from the parameter table.
set(reference "${PROJECT_SOURCE_DIR}/docs/parameters.md")
set(staged "${CMAKE_CURRENT_BINARY_DIR}/tyndall_blender")
set(zip "${PROJECT_BINARY_DIR}/share/tyndall/blender/tyndall_blender.zip")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" tyndall_blender/*.py)
foreach(source IN LISTS sources)
  configure_file("${source}" "${source}" COPYONLY)
endforeach()
configure_file("${reference}" "${staged}/parameters.md" COPYONLY)
configure_file("${PROJECT_SOURCE_DIR}/LICENSE" "${staged}/LICENSE" COPYONLY)
list(APPEND sources tyndall_blender/parameters.md tyndall_blender/LICENSE)
list(TRANSFORM sources PREPEND "${CMAKE_CURRENT_BINARY_DIR}/" OUTPUT_VARIABLE contents)

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/tyndall/blender")
add_custom_command(OUTPUT "${zip}" COMMAND "${CMAKE_COMMAND}" -E tar cf "${zip}" --format=zip ${sources}
                   DEPENDS ${contents} VERBATIM)
add_custom_target(tyndall_blender ALL DEPENDS "${zip}")
install(FILES "${zip}" DESTINATION share/tyndall/blender)
