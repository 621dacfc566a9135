include(CMakePackageConfigHelpers)

# A library that users link as tyndall::NAME, whether it is installed or in their build. It lies in lib on every system,
# since that is where the image modules are looked for.
function(add_public_library name file)
  set(target lib${file})
  add_library(${target} SHARED ${ARGN})
  add_library(tyndall::${name} ALIAS ${target})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>
    PRIVATE ${PROJECT_SOURCE_DIR}/src)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:--undefined-version)
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    LINK_DEPENDS ${exports}
    OUTPUT_NAME ${file}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    VERSION ${PROJECT_VERSION}
  )
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
  install(TARGETS ${target} EXPORT tyndall LIBRARY DESTINATION lib)
endfunction()

# These handle keys and no pixels.
add_compile_options($<$<CONFIG:Release>:-Og>)

add_public_library(tyndall tyndall c_api.cpp keys.cpp)
target_link_libraries(libtyndall PRIVATE tyndall_core)
target_compile_definitions(libtyndall PRIVATE TYNDALL_VERSION="${PROJECT_VERSION}")

if(TARGET tyndall_io)
  # Python's module has these too.
  add_library(tyndall_shot_objects OBJECT shot.cpp shot_frame.cpp)
  target_link_libraries(tyndall_shot_objects PUBLIC tyndall_io)
  # The shared core comes first, so that the renderer is not linked in again.
  add_public_library(shot tyndall_shot $<TARGET_OBJECTS:tyndall_shot_objects>)
  target_link_libraries(libtyndall_shot PUBLIC tyndall::tyndall PRIVATE tyndall_io)
endif()

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/tyndall DESTINATION include)
install(EXPORT tyndall NAMESPACE tyndall:: FILE tyndall-config.cmake DESTINATION lib/cmake/tyndall)
write_basic_package_version_file(tyndall-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/tyndall-config-version.cmake DESTINATION lib/cmake/tyndall)
