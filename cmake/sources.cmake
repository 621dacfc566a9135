# Most of a source's time goes on headers and templates that the others share, so the presets compile them in batches.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
# Clang's analyser looks into the sources that a batch includes only if it has this name.
set(TYNDALL_UNITY_BUILD_FILENAME_PREFIX UnifiedSource_)
define_property(TARGET PROPERTY UNITY_BUILD_FILENAME_PREFIX INITIALIZE_FROM_VARIABLE TYNDALL_UNITY_BUILD_FILENAME_PREFIX)

# Adds sources that handle text and no pixels, and would take twice as long to compile if fully optimised. They are a
# target of their own since a source with its own options joins no batch. Link the target first.
function(add_text_sources target)
  add_library(${target}_text OBJECT ${ARGN})
  target_compile_definitions(${target}_text PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  target_compile_options(${target}_text PRIVATE $<$<CONFIG:Release>:-Og>)
  target_include_directories(${target}_text PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  target_link_libraries(${target}_text PRIVATE ${libraries})
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_text>)
endfunction()
