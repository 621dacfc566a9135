if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
find_package(Python REQUIRED COMPONENTS Interpreter)

foreach(part debian manual packages)
  add_test(NAME packaging.${part}
    COMMAND "${Python_EXECUTABLE}" -B -m pytest -q -rs -p no:cacheprovider "${CMAKE_CURRENT_SOURCE_DIR}/test_${part}.py")
  set(variables "TYNDALL=$<TARGET_FILE:tyndall>" "TYNDALL_BUILD=${PROJECT_BINARY_DIR}" "CPACK=${CMAKE_CPACK_COMMAND}"
    "TYNDALL_VIEWER=$<BOOL:${TYNDALL_VIEWER}>" "TYNDALL_PLUGINS=$<BOOL:${TYNDALL_PLUGINS}>")
  set_tests_properties(packaging.${part} PROPERTIES
    ENVIRONMENT "${variables}"
    SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
endforeach()
set_tests_properties(packaging.debian packaging.packages PROPERTIES LABELS slow TIMEOUT 3600)
