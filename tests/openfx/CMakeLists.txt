find_package(Python REQUIRED COMPONENTS Interpreter)

add_library(tyndall_openfx_preload MODULE preload.cpp)
target_link_libraries(tyndall_openfx_preload PRIVATE ${CMAKE_DL_LIBS})
target_link_options(tyndall_openfx_preload PRIVATE "LINKER:--as-needed")

# For speed.py, which is no test.
add_library(tyndall_openfx_baseline MODULE EXCLUDE_FROM_ALL baseline.cpp)
target_link_libraries(tyndall_openfx_baseline PRIVATE tyndall_io)
set_target_properties(tyndall_openfx_baseline PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

set(environment
  "TYNDALL_BUNDLE=$<TARGET_PROPERTY:tyndall_openfx,BUNDLE_FOLDER>"
  "TYNDALL_COMPILER=${CMAKE_CXX_COMPILER}"
  "TYNDALL_PRELOAD=$<TARGET_FILE:tyndall_openfx_preload>"
  "TYNDALL_PROGRAM=$<TARGET_FILE:tyndall>"
  "TYNDALL_RUNTIME=${cxx_runtime}"
  "TYNDALL_UNSEALED=$<TARGET_FILE:tyndall_openfx_module>")
foreach(part bundle controls cuda overlay pixels)
  add_test(NAME openfx.${part}
    COMMAND "${Python_EXECUTABLE}" -B -m pytest -q -rs -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}/test_${part}.py")
  set_tests_properties(openfx.${part} PROPERTIES ENVIRONMENT "${environment}" SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
endforeach()
