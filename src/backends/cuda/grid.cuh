// One thread for each place of a pass.
#pragma once

#include "backends/cuda/runtime.cuh"
#include "passes/pixels-inl.h"

namespace tyndall::cuda {

inline constexpr int kGridColumns = 64;
inline constexpr int kGridRows = 4;

template <class Pass>
__global__ __launch_bounds__(kGridColumns* kGridRows) void run_places(const __grid_constant__ Pass pass, Rect grid) {
  const int x = grid.x + static_cast<int>(blockIdx.x * kGridColumns + threadIdx.x);
  const int y = grid.y + static_cast<int>(blockIdx.y * kGridRows + threadIdx.y);
  if (grid.contains(x, y)) run_pass(pass, Run{x, y, 1});
}

template <class Pass>
void launch_pass(cudaStream_t stream, const Pass& pass, const Rect& grid) {
  const dim3 blocks((grid.width + kGridColumns - 1) / kGridColumns, (grid.height + kGridRows - 1) / kGridRows);
  run_places<<<blocks, dim3(kGridColumns, kGridRows), 0, stream>>>(pass, grid);
  check(cudaGetLastError());
}

// Each is in its method's own source file.
void launch_pass(cudaStream_t stream, const RadialPass* pass, const Rect& grid);
void launch_pass(cudaStream_t stream, const BillboardPass* pass, const Rect& grid);
void launch_pass(cudaStream_t stream, const VolumePass* pass, const Rect& grid);

}  // namespace tyndall::cuda
