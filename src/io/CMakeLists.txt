find_package(assimp CONFIG REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenEXR 3.1 REQUIRED)
find_package(TBB CONFIG REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)

add_library(tyndall_io STATIC
  image/channels.cpp
  image/codec.cpp
  image/color.cpp
  image/color_space.cpp
  image/exr_claims.cpp
  image/exr_deep.cpp
  image/exr_reader.cpp
  image/exr_writer.cpp
  image/gobo.cpp
  image/image.cpp
  image/image_file.cpp
  image/layers.cpp
  image/metadata.cpp
  image/output.cpp
  image/snap.cpp
  model/importer.cpp
  model/model.cpp
  shot/picture_points.cpp
  shot/set.cpp
  tools/check.cpp
  tools/check_picture.cpp
  tools/check_placement.cpp
  tools/meter.cpp
  tools/render_frames.cpp
  tools/sheet.cpp
  tools/wedge.cpp
)
target_include_directories(tyndall_io PUBLIC "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(tyndall_io
  PUBLIC tyndall_shadows
  PRIVATE assimp::assimp ZLIB::ZLIB
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json OpenEXR::OpenEXR OpenEXR::OpenEXRCore TBB::tbb
  PRIVATE tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS}
)
add_text_sources(tyndall_io
  camera/header_camera.cpp
  camera/pose.cpp
  files.cpp
  frames.cpp
  limits.cpp
  model/fbx.cpp
  model/gltf.cpp
  module.cpp
  originals.cpp
  shot.cpp
  shot/animation.cpp
  shot/document.cpp
  shot/idle_keys.cpp
  shot/image_loader.cpp
  shot/inputs.cpp
  shot/literal.cpp
  shot/number_table.cpp
  shot/overrides.cpp
  shot/placement.cpp
  shot/plate_depth.cpp
  shot/reference_page.cpp
  shot/rig.cpp
  shot/schema.cpp
  shot/set_schema.cpp
  shot/shot_file.cpp
  shot/shot_images.cpp
  shot/shot_source.cpp
  shot/shutter.cpp
  shot/track.cpp
  text.cpp
  threads.cpp
  tools/init.cpp
  tools/init_model.cpp
  tools/inspect.cpp
)

# The OpenFX plug-in defines its own load_module, so the linker must be able to leave this one out.
set_source_files_properties(module.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# A program or plug-in looks for its modules here, from the folder above its own, in a build tree and an installation alike.
set(module_folder lib/tyndall)
target_compile_definitions(tyndall_io PRIVATE TYNDALL_MODULE_PATH="${module_folder}/{}${CMAKE_SHARED_MODULE_SUFFIX}")

# Not find_package: Debian's configuration for OpenImageIO also demands its tools and OpenCV's headers, and that for
# OpenColorIO has the wrong prefix.
find_path(OIIO_INCLUDE_DIR OpenImageIO/imageio.h REQUIRED)
find_library(OIIO_LIBRARY OpenImageIO REQUIRED)
find_library(OIIO_UTIL_LIBRARY OpenImageIO_Util REQUIRED)
add_library(tyndall_openimageio INTERFACE)
target_include_directories(tyndall_openimageio SYSTEM INTERFACE "${OIIO_INCLUDE_DIR}")
target_link_libraries(tyndall_openimageio INTERFACE "${OIIO_LIBRARY}" "${OIIO_UTIL_LIBRARY}" Imath::Imath)

find_path(OCIO_INCLUDE_DIR OpenColorIO/OpenColorIO.h REQUIRED)
find_library(OCIO_LIBRARY OpenColorIO REQUIRED)
add_library(tyndall_opencolorio INTERFACE)
target_include_directories(tyndall_opencolorio SYSTEM INTERFACE "${OCIO_INCLUDE_DIR}")
target_link_libraries(tyndall_opencolorio INTERFACE "${OCIO_LIBRARY}")

function(add_module name library)
  set(target tyndall_${name}_module)
  add_library(${target} MODULE image/${name}_module.cpp)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(${target} PRIVATE ${library})
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${module_folder}"
    OUTPUT_NAME ${name}
    PREFIX ""
  )
  add_dependencies(tyndall_io ${target})
  install(TARGETS ${target} LIBRARY DESTINATION "${module_folder}")
endfunction()
add_module(oiio tyndall_openimageio)
add_module(ocio tyndall_opencolorio)
