find_package(hwy CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)

add_library(tyndall_core STATIC
  backends/cpu/cpu_backend.cpp
  backends/cpu/kernels.cpp
  backends/cpu/patches.cpp
  methods/epipolar/rings.cpp
  optics/air.cpp
  optics/beam.cpp
  optics/detail.cpp
  optics/parts.cpp
  render/frame.cpp
  render/maps.cpp
  render/preview.cpp
  render/renderer.cpp
  scene/light_table.cpp
  scene/parameters.cpp
  scene/scene_table.cpp
  scene/validate.cpp)
target_include_directories(tyndall_core PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tyndall_core PRIVATE hwy::hwy TBB::tbb)

# The lane types wrap vectors in structs, which rules out the targets whose vectors have no size.
target_compile_definitions(tyndall_core PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")
target_compile_options(tyndall_core PRIVATE -ffp-contract=fast -fno-math-errno)

if(TYNDALL_CUDA_CHECK)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual)
    enable_language(CUDA)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20 CACHE INTERNAL "CMake 3.25.1 does not know it")
    add_library(tyndall_cuda_check OBJECT backends/cuda/march.cu)
    target_compile_options(tyndall_cuda_check PRIVATE --expt-relaxed-constexpr)
    target_include_directories(tyndall_cuda_check PRIVATE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
endif()
