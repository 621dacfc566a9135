# Builds and runs the consumer project in WORK, against an installation of BUILD or, with FETCH, a copy of SOURCE.
cmake_minimum_required(VERSION 4.4)

function(run)
  execute_process(COMMAND ${ARGV} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE "${WORK}")
if(FETCH)
  file(COPY "${SOURCE}/CMakeLists.txt" "${SOURCE}/apps" "${SOURCE}/cmake" "${SOURCE}/include" "${SOURCE}/src"
    DESTINATION "${WORK}")
  set(where "-DTYNDALL_CHECKOUT=${WORK}")
else()
  # Installed and then moved, so that it can hold no path of its own.
  foreach(folder src/api src/io)
    run("${CMAKE_COMMAND}" --install "${BUILD}/${folder}" --prefix "${WORK}/first")
  endforeach()
  file(RENAME "${WORK}/first" "${WORK}/moved here")
  set(where "-DCMAKE_PREFIX_PATH=${WORK}/moved here")
endif()

run("${CMAKE_COMMAND}" -S "${SOURCE}/tests/api/consumer" -B "${WORK}/build" -C "${BUILD}/tests/api/settings.cmake"
  -G "${GENERATOR}" "-DCMAKE_CXX_COMPILER=${COMPILER}" "${where}" "-DSHOT=${SOURCE}/examples/nave/shot.toml")
run("${CMAKE_COMMAND}" --build "${WORK}/build")
run("${CMAKE_CTEST_COMMAND}" --test-dir "${WORK}/build" --no-tests=error --output-on-failure)
