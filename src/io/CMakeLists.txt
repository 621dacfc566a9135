find_package(fmt REQUIRED)
find_package(OpenEXR 3.1 REQUIRED)
find_package(tomlplusplus REQUIRED)

add_library(tyndall_io STATIC
  channels.cpp
  codec.cpp
  color.cpp
  document.cpp
  exr.cpp
  files.cpp
  image.cpp
  image_file.cpp
  layers.cpp
  output.cpp
  overrides.cpp
  reference_page.cpp
  schema.cpp
  shot.cpp
  shot_file.cpp
  text.cpp
  transfer.cpp
)
target_include_directories(tyndall_io PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(tyndall_io
  PUBLIC tyndall_core
  PRIVATE fmt::fmt OpenEXR::OpenEXR tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS}
)

# The program looks for the module here, from the folder above its own, in a build tree and an installation alike.
set(module_folder lib/tyndall)
target_compile_definitions(tyndall_io PRIVATE TYNDALL_OIIO_MODULE="${module_folder}/oiio${CMAKE_SHARED_MODULE_SUFFIX}")

# Not find_package: Debian's configuration for OpenImageIO also demands its tools and OpenCV's headers.
find_path(OIIO_INCLUDE_DIR OpenImageIO/imageio.h REQUIRED)
find_library(OIIO_LIBRARY OpenImageIO REQUIRED)
find_library(OIIO_UTIL_LIBRARY OpenImageIO_Util REQUIRED)
add_library(tyndall_openimageio INTERFACE)
target_include_directories(tyndall_openimageio SYSTEM INTERFACE "${OIIO_INCLUDE_DIR}")
target_link_libraries(tyndall_openimageio INTERFACE "${OIIO_LIBRARY}" "${OIIO_UTIL_LIBRARY}" Imath::Imath)

add_library(tyndall_oiio_module MODULE oiio_module.cpp)
target_include_directories(tyndall_oiio_module PRIVATE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(tyndall_oiio_module PRIVATE tyndall_openimageio)
set_target_properties(tyndall_oiio_module PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${module_folder}"
  OUTPUT_NAME oiio
  PREFIX ""
)
add_dependencies(tyndall_io tyndall_oiio_module)
install(TARGETS tyndall_oiio_module LIBRARY DESTINATION "${module_folder}")
