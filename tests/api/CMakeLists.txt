# Only what users have: the public headers, in the oldest C++ that they allow, and the shared libraries.
add_executable(tyndall_api_tests c_api_test.cpp renderer_test.cpp)
target_compile_definitions(tyndall_api_tests PRIVATE TYNDALL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(tyndall_api_tests PRIVATE -O0)
set_target_properties(tyndall_api_tests PROPERTIES CXX_STANDARD 20)
target_link_libraries(tyndall_api_tests PRIVATE tyndall::shot GTest::gtest_main)
gtest_discover_tests(tyndall_api_tests DISCOVERY_TIMEOUT 60)

add_test(NAME CApi.TheHeaderIsC99 COMMAND "${CMAKE_CXX_COMPILER}" -x c -std=c99 -pedantic-errors -Wstrict-prototypes -Werror
  -fsyntax-only -include "${PROJECT_SOURCE_DIR}/include/tyndall/c_api.h" /dev/null)

# The consumer and the wheel are compiled as this build is, so that a sanitizer or a compiler cache serves them too.
set(settings "")
foreach(name CMAKE_BUILD_TYPE CMAKE_CUDA_ARCHITECTURES CMAKE_CUDA_COMPILER_LAUNCHER CMAKE_CUDA_HOST_COMPILER
    CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CXX_FLAGS CMAKE_UNITY_BUILD TYNDALL_CUDA TYNDALL_WERROR)
  if(DEFINED ${name})
    string(APPEND settings "set(${name} [[${${name}}]] CACHE STRING \"\")\n")
  endif()
endforeach()
string(REGEX MATCH "-fsanitize=[^ ]*" sanitizers "${CMAKE_CXX_FLAGS}")
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/settings.cmake" "${settings}set(CMAKE_C_FLAGS \"${sanitizers}\" CACHE STRING \"\")\n")

function(add_consumer_test name fetch)
  add_test(NAME Consumer.${name} COMMAND "${CMAKE_COMMAND}" -DFETCH=${fetch} "-DSOURCE=${PROJECT_SOURCE_DIR}"
    "-DBUILD=${PROJECT_BINARY_DIR}" "-DWORK=${CMAKE_CURRENT_BINARY_DIR}/${name}" "-DGENERATOR=${CMAKE_GENERATOR}"
    "-DCOMPILER=${CMAKE_CXX_COMPILER}" -P "${CMAKE_CURRENT_SOURCE_DIR}/consume.cmake")
endfunction()
add_consumer_test(FindPackage OFF)
add_consumer_test(FetchContent ON)
set_tests_properties(Consumer.FetchContent PROPERTIES LABELS slow TIMEOUT 3600)
