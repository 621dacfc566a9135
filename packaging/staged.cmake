# Run by CPack on the staged files.
set(usr "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")

# CPack strips only what the project builds.
file(GLOB runtime "${usr}/${CPACK_TYNDALL_RUNTIME}/lib*")
execute_process(COMMAND "${CPACK_TYNDALL_STRIP}" --strip-unneeded ${runtime} COMMAND_ERROR_IS_FATAL ANY)

if(CPACK_GENERATOR STREQUAL DEB)
  # conda-forge's compiler has each binary look in the compiler's own folder, which is no place of the system's.
  file(GLOB binaries "${usr}/bin/*" "${usr}/lib/*.so" "${usr}/lib/tyndall/*.so")
  foreach(binary IN LISTS binaries)
    unset(rpath)
    unset(runpath)
    file(READ_ELF "${binary}" RPATH rpath RUNPATH runpath)
    set(folders ${rpath} ${runpath})
    list(FILTER folders INCLUDE REGEX "^[$]ORIGIN")
    list(JOIN folders : folders)
    file(RPATH_SET FILE "${binary}" NEW_RPATH "${folders}")
  endforeach()

  # Where a Debian system looks for them.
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
