# An installation has its own copy of the compiler's libraries. A static one would not do: the system's C++ libraries are
# handed our strings and throw to us, and must share one runtime.
include("${PROJECT_SOURCE_DIR}/cmake/compiler_runtime.cmake")
set(runtime tyndall/runtime)  # within lib

foreach(library IN ITEMS "${cxx_runtime}" "${unwinder}")
  cmake_path(GET library FILENAME name)
  file(REAL_PATH "${library}" file)
  install(FILES "${file}" DESTINATION lib/${runtime} RENAME ${name})
endforeach()
configure_file(runtime-notice.txt.in NOTICE @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/NOTICE" DESTINATION lib/${runtime})

foreach(target IN ITEMS tyndall tyndall-view libtyndall libtyndall_shot)
  if(TARGET ${target})
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../lib/${runtime}")
    # Or the build's copy saves room for that path with empty entries, each of which means the current folder.
    set_target_properties(${target} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
    # An RPATH, unlike a RUNPATH, comes before the LD_LIBRARY_PATH in which a host or a studio names an older runtime.
    set_property(TARGET ${target} APPEND PROPERTY LINK_OPTIONS LINKER:--disable-new-dtags)
  endif()
endforeach()
