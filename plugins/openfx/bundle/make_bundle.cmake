# Run as a script: fills BUNDLE with PLUGIN, as BINARY, and with the libraries that it needs, through the program SEAL.
cmake_minimum_required(VERSION 4.4)

# A process has one C library and one unwinder, so those are the system's.
file(GET_RUNTIME_DEPENDENCIES MODULES "${PLUGIN}" RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|mvec|dl|rt|pthread|gcc_s)[.]so")
file(REMOVE_RECURSE "${BUNDLE}")
execute_process(COMMAND "${SEAL}" "${PLUGIN}" "${BINARY}" ${libraries} COMMAND_ERROR_IS_FATAL ANY)

include("${CMAKE_CURRENT_LIST_DIR}/../../../packaging/licences.cmake")
copy_licences("${BUNDLE}/Contents/Resources/licences" ${libraries})
file(COPY_FILE "${CMAKE_CURRENT_LIST_DIR}/../../../LICENSE" "${BUNDLE}/Contents/Resources/LICENSE")
