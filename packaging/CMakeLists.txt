# What an installation holds beside the programs and plug-ins, and the packages of it all.

# The command prints each of these from its own options.
set(printed)
macro(install_printed file folders)
  list(APPEND printed "${CMAKE_CURRENT_BINARY_DIR}/${file}")
  add_custom_command(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${file}" COMMAND tyndall ${ARGN} > ${file} DEPENDS tyndall)
  foreach(folder ${folders})
    install(FILES "${CMAKE_CURRENT_BINARY_DIR}/${file}" DESTINATION ${folder})
  endforeach()
endmacro()
install_printed(tyndall.1 share/man/man1 manual)
install_printed(tyndall share/bash-completion/completions completion bash)
install_printed(tyndall.fish share/fish/vendor_completions.d completion fish)
# Under /usr, Debian's zsh looks only in the first.
install_printed(_tyndall "share/zsh/vendor-completions;share/zsh/site-functions" completion zsh)
add_custom_target(tyndall_manual ALL DEPENDS ${printed})

install(DIRECTORY "${PROJECT_SOURCE_DIR}/examples" DESTINATION share/tyndall)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/docs" DESTINATION share/doc/tyndall)
install(FILES "${PROJECT_SOURCE_DIR}/README.md" "${PROJECT_SOURCE_DIR}/CHANGELOG.md" "${PROJECT_SOURCE_DIR}/LICENSE"
  DESTINATION share/doc/tyndall)
# Slim Debian images drop all of share/doc but for this name.
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION share/doc/tyndall RENAME copyright)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME tyndall)
set(CPACK_PACKAGE_VENDOR "The Tyndall developers")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_FILE_NAME "tyndall-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
# Whatever the umask of whoever packs.
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Adds god rays, beams and haze to pictures after they are rendered, from their\ndepth passes or models.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS fonts-dejavu-core)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "blender, slurm-client")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
