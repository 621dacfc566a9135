cmake_minimum_required(VERSION 3.25)
project(Tyndall VERSION 0.3.0 DESCRIPTION "Volumetric light for rendered pictures" LANGUAGES CXX)

option(TYNDALL_BUILD_TESTS "Build the tests and benchmarks" OFF)
option(TYNDALL_CUDA "Build the CUDA back end, where nvcc is found" ON)
option(TYNDALL_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(TYNDALL_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(CMAKE_CUDA_COMPILER AND TYNDALL_CUDA)
  # Turing to Blackwell, and PTX for what comes after. Code for 80 runs on 86 and 89 too.
  if(NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90 100-real 120-real CACHE STRING "The GPUs to compile for")
  endif()
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  enable_language(CUDA)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)  # CMake 3.25.1 does not know it.
endif()

# No -march=native or fast-math: the instruction set is chosen at run time, and infinity and NaN have meanings.
set(warnings -Wall -Wextra -Wpedantic -Wshadow -Wcast-qual -Wimplicit-fallthrough -Wnon-virtual-dtor
    -Woverloaded-virtual)
if(TYNDALL_WERROR)
  list(APPEND warnings -Werror)
endif()
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:${warnings}>")

add_subdirectory(src)
add_subdirectory(src/shadows)
add_subdirectory(src/io)
add_subdirectory(apps/cli)

if(TYNDALL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
