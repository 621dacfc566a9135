# Run by CPack on the staged files.

# Where a Debian system looks for them.
if(CPACK_GENERATOR STREQUAL DEB)
  set(usr "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")
  file(RENAME "${usr}/share/zsh/site-functions" "${usr}/share/zsh/vendor-completions")
  file(RENAME "${usr}/share/doc/tyndall/LICENSE" "${usr}/share/doc/tyndall/copyright")
  file(CREATE_LINK copyright "${usr}/share/doc/tyndall/LICENSE" SYMBOLIC)
  file(GLOB bundles RELATIVE "${usr}/lib/OFX/Plugins" "${usr}/lib/OFX/Plugins/*")
  foreach(bundle IN LISTS bundles)
    file(MAKE_DIRECTORY "${usr}/OFX/Plugins")
    file(CREATE_LINK "../../lib/OFX/Plugins/${bundle}" "${usr}/OFX/Plugins/${bundle}" SYMBOLIC)
  endforeach()
endif()

# Whatever the umask of whoever packs them.
execute_process(COMMAND chmod -R u=rwX,go=rX "${CPACK_TEMPORARY_DIRECTORY}" COMMAND_ERROR_IS_FATAL ANY)
