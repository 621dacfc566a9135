# The compiler's own libraries are newer than those of the systems that run Tyndall, so an installation has its own. A
# static copy would not do: the system's C++ libraries are handed our strings and throw to us, and must share one runtime.
set(runtime tyndall/runtime)  # within lib

foreach(library libstdc++.so.6 libgcc_s.so.1)
  unset(file)
  find_file(file ${library} PATHS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} NO_DEFAULT_PATH NO_CACHE REQUIRED)
  file(REAL_PATH "${file}" file)
  install(FILES "${file}" DESTINATION lib/${runtime} RENAME ${library})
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
