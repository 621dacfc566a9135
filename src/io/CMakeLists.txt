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
