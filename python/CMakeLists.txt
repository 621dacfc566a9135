find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# The project's warnings are not for nanobind's own sources.
get_directory_property(project_options COMPILE_OPTIONS)
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")

# The package is whole in this folder of the build. Its extension lies in lib, so as to find the image modules.
set(package "${CMAKE_CURRENT_BINARY_DIR}/tyndall")
nanobind_add_module(tyndall_extension NB_SUPPRESS_WARNINGS NB_DOMAIN tyndall extension.cpp)
target_compile_definitions(tyndall_extension PRIVATE TYNDALL_VERSION="${PROJECT_VERSION}")
target_compile_options(tyndall_extension PRIVATE ${project_options})
target_link_libraries(tyndall_extension PRIVATE tyndall_shot_objects)
# A host that embeds Python may have a Tyndall plug-in of another version.
target_link_options(tyndall_extension PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(tyndall_extension PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}/lib")
file(MAKE_DIRECTORY "${package}/lib")
file(CREATE_LINK "${PROJECT_BINARY_DIR}/lib/tyndall" "${package}/lib/tyndall" SYMBOLIC)

set(sources __init__.py _keys.py _shot.py _table.py parameters.py py.typed lib/__init__.py lib/_core.pyi)
foreach(source ${sources})
  configure_file(tyndall/${source} "${package}/${source}" COPYONLY)
endforeach()

add_custom_command(OUTPUT "${package}/parameters.pyi"
  COMMAND "${Python_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/make_stubs.py" "${package}"
  DEPENDS tyndall_extension make_stubs.py "${package}/_keys.py"
  COMMENT "Writing Python's stubs from the parameter table"
  VERBATIM
)
add_custom_target(tyndall_python ALL DEPENDS "${package}/parameters.pyi")

# Only a wheel asks for this component.
set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY "${package}" DESTINATION . ${in_wheel} FILES_MATCHING REGEX "[.](py|pyi|typed)$"
  REGEX "/(lib/tyndall|__pycache__)$" EXCLUDE)
install(TARGETS tyndall_extension LIBRARY DESTINATION tyndall/lib ${in_wheel})
install(TARGETS tyndall_oiio_module tyndall_ocio_module LIBRARY DESTINATION tyndall/lib/tyndall ${in_wheel})
