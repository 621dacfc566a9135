find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Fontconfig REQUIRED)
find_package(Freetype REQUIRED)
find_package(glfw3 3.3 REQUIRED)
find_package(OpenGL REQUIRED)
find_package(TBB CONFIG REQUIRED)

# conda-forge describes Dear ImGui to CMake, and Debian to pkg-config. Only Debian's draws text with FreeType.
find_package(imgui CONFIG QUIET)
if(NOT TARGET imgui::imgui)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)
  pkg_get_variable(imgui_headers imgui includedir)
  target_include_directories(PkgConfig::imgui INTERFACE "${imgui_headers}/backends")
  target_compile_definitions(PkgConfig::imgui INTERFACE TYNDALL_HINTED_TEXT)
  # It is a static library, and its pkg-config file leaves these out.
  target_link_libraries(PkgConfig::imgui INTERFACE Freetype::Freetype glfw OpenGL::GL)
  add_library(imgui::imgui ALIAS PkgConfig::imgui)
endif()

add_subdirectory("${PROJECT_SOURCE_DIR}/src/io/edit" "${PROJECT_BINARY_DIR}/src/io/edit")

add_library(tyndall_viewer_model STATIC
  model/display.cpp
  model/export_job.cpp
  model/handles.cpp
  model/open_shot.cpp
  model/painter.cpp
  model/placing.cpp
  model/sections.cpp
  model/session.cpp
  model/stage.cpp
  model/worker.cpp
)
target_include_directories(tyndall_viewer_model PUBLIC .)
target_link_libraries(tyndall_viewer_model PUBLIC tyndall_edit fmt::fmt PRIVATE TBB::tbb)

add_executable(tyndall-view
  main.cpp
  ui/app.cpp
  ui/dialogs.cpp
  ui/fields.cpp
  ui/overlay.cpp
  ui/sidebar.cpp
  ui/theme.cpp
  ui/timeline.cpp
  ui/viewport.cpp
  ui/widgets.cpp
  ui/window.cpp
)
target_compile_definitions(tyndall-view PRIVATE
  GL_GLEXT_PROTOTYPES IMGUI_DEFINE_MATH_OPERATORS TYNDALL_VERSION="${PROJECT_VERSION}")
target_link_libraries(tyndall-view PRIVATE
  tyndall_viewer_model CLI11::CLI11 imgui::imgui Fontconfig::Fontconfig glfw OpenGL::GL)
set_target_properties(tyndall-view PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
install(TARGETS tyndall-view RUNTIME DESTINATION bin)

# Only two files touch pixels. The rest take twice as long to compile when optimised.
foreach(target tyndall_viewer_model tyndall-view)
  target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:-O0>")
endforeach()
set_source_files_properties(model/display.cpp model/painter.cpp PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O2>")
