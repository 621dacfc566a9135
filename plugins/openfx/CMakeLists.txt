find_package(fmt REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(Imath REQUIRED)
find_package(JPEG REQUIRED)
find_package(PNG REQUIRED)
find_package(TBB CONFIG REQUIRED)

# The plug-in as it is linked, with the system's libraries.
add_library(tyndall_openfx_module MODULE codec.cpp halves.cpp host_threads.cpp pixels.cpp render.cpp
  $<TARGET_OBJECTS:tyndall_ocio_module>)
target_compile_definitions(tyndall_openfx_module PRIVATE TYNDALL_VERSION="${PROJECT_VERSION}")
target_link_libraries(tyndall_openfx_module
  PRIVATE tyndall_io tyndall_opencolorio fmt::fmt hwy::hwy Imath::Imath JPEG::JPEG PNG::PNG TBB::tbb ${CMAKE_DL_LIBS})
# It includes itself for each instruction set.
target_include_directories(tyndall_openfx_module PRIVATE .)
set_source_files_properties(halves.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_text_sources(tyndall_openfx_module clips.cpp controls.cpp host.cpp node_shot.cpp overlay.cpp panel.cpp plugin.cpp)
# It is never unloaded, since TBB leaves destructors with the host's threads.
target_link_options(tyndall_openfx_module PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  "LINKER:--as-needed,-z,nodelete")
# Sealing rewrites the search path, so there must be one.
set_target_properties(tyndall_openfx_module PROPERTIES BUILD_RPATH "$ORIGIN"
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
if(CMAKE_CUDA_COMPILER AND TYNDALL_CUDA)
  target_compile_definitions(tyndall_openfx_module PRIVATE TYNDALL_WITH_CUDA)
  target_include_directories(tyndall_openfx_module SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
endif()

add_executable(tyndall_seal bundle/seal.cpp)
target_compile_options(tyndall_seal PRIVATE "$<$<CONFIG:Release>:-Og>")
target_link_libraries(tyndall_seal PRIVATE ${CMAKE_DL_LIBS})

string(REPLACE "x86_64" "x86-64" architecture "Linux-${CMAKE_SYSTEM_PROCESSOR}")
set(bundle "${PROJECT_BINARY_DIR}/lib/OFX/Plugins/Tyndall.ofx.bundle")
set(binary "${bundle}/Contents/${architecture}/Tyndall.ofx")
add_custom_command(OUTPUT "${binary}"
  COMMAND "${CMAKE_COMMAND}" "-DPLUGIN=$<TARGET_FILE:tyndall_openfx_module>" "-DSEAL=$<TARGET_FILE:tyndall_seal>"
    "-DBUNDLE=${bundle}" "-DBINARY=${binary}" -P "${CMAKE_CURRENT_SOURCE_DIR}/bundle/make_bundle.cmake"
  DEPENDS tyndall_openfx_module tyndall_seal bundle/make_bundle.cmake "${PROJECT_SOURCE_DIR}/packaging/licences.cmake"
  COMMENT "Making Tyndall.ofx.bundle" VERBATIM)
add_custom_target(tyndall_openfx ALL DEPENDS "${binary}")
set_target_properties(tyndall_openfx PROPERTIES BUNDLE_FOLDER "${bundle}")

# As a folder, so that nothing strips its files or changes their search paths.
install(DIRECTORY "${bundle}" DESTINATION lib/OFX/Plugins)
