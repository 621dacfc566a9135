find_package(hwy CONFIG REQUIRED)
find_package(TBB CONFIG REQUIRED)

add_library(tyndall_core STATIC
  backends/cpu/billboard_kernels.cpp
  backends/cpu/cpu_backend.cpp
  backends/cpu/kernels.cpp
  backends/cpu/patches.cpp
  backends/cpu/radial_kernels.cpp
  backends/cpu/shadow_volume_kernels.cpp
  methods/billboard/placement.cpp
  methods/epipolar/rings.cpp
  methods/radial/fans.cpp
  methods/shadow_volume/prisms.cpp
  optics/air.cpp
  optics/beam.cpp
  optics/detail.cpp
  optics/frustum.cpp
  optics/parts.cpp
  render/billboards.cpp
  render/crew.cpp
  render/device_choice.cpp
  render/edges.cpp
  render/frame.cpp
  render/glitter.cpp
  render/gpu_renderer.cpp
  render/maps.cpp
  render/preview.cpp
  render/radial.cpp
  render/rays.cpp
  render/renderer.cpp
  render/shadow_volumes.cpp
  render/transfers.cpp
  render/viewpoint.cpp
  scene/billboard_table.cpp
  scene/light_table.cpp
  scene/parameters.cpp
  scene/radial_table.cpp
  scene/scene_table.cpp
  scene/validate.cpp)
target_include_directories(tyndall_core PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tyndall_core PRIVATE hwy::hwy TBB::tbb)

# Kernels are compiled for each instruction set, which their include guards keep count of.
file(GLOB kernels backends/cpu/*kernels.cpp backends/cuda/*.cu)
set_source_files_properties(${kernels} render/viewpoint.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The lane types wrap vectors in structs, which rules out the targets whose vectors have no size.
target_compile_definitions(tyndall_core PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)>")
# The last resort is one lane, as Highway's emulated vectors are several times the code, and slow to compile.
target_compile_definitions(tyndall_core PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:HWY_BROKEN_EMU128=1>")
target_compile_options(tyndall_core PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=fast;-fno-math-errno>")

if(CMAKE_CUDA_COMPILER AND TYNDALL_CUDA)
  target_sources(tyndall_core PRIVATE
    backends/cuda/billboard.cu
    backends/cuda/cells.cu
    backends/cuda/cuda_backend.cu
    backends/cuda/each_ray.cu
    backends/cuda/passes.cu
    backends/cuda/radial.cu
    backends/cuda/shadow_volume.cu
    backends/cuda/slices.cu
    backends/cuda/sweep.cu)
  # Here fast math only trades the last bits of division, roots and exp, and denormals. Infinity and NaN keep their meanings.
  target_compile_options(tyndall_core PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--use_fast_math>"
    "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${TYNDALL_WERROR}>>:--Werror=all-warnings>")
else()
  target_sources(tyndall_core PRIVATE backends/cuda/no_gpu.cpp)
endif()
