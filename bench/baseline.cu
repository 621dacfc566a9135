#include "baseline.h"
#include "tyndall/gpu.h"

namespace tyndall::baseline {
namespace {

__global__ void march_pixels(const __grid_constant__ Shot shot, MutableImageView light) {
  const auto x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x < light.width && y < light.height) march_pixel(shot, x, y, light);
}

}  // namespace

void march_on_gpu(const Shot& shot, const MutableImageView& light) {
  march_pixels<<<dim3((light.width + 7) / 8, (light.height + 15) / 16), dim3(8, 16)>>>(shot, light);
  if (const cudaError_t status = cudaDeviceSynchronize(); status != cudaSuccess)
    throw GpuError(cudaGetErrorString(status));
}

}  // namespace tyndall::baseline
