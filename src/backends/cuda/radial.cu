#include "backends/cuda/grid.cuh"
#include "methods/radial/passes-inl.h"

namespace tyndall::cuda {
namespace {

constexpr int kScanThreads = 128;

__device__ float& mean_of(const Fan& fan, int block, int value, int ray) {
  return fan.means[(block * kTerms * 4 + value) * fan.rays + ray];
}

// The grid is of rays, blocks and fans. The first scan leaves what each block adds to the means. Once those are
// carried, the second starts from them.
template <bool Second>
__global__ __launch_bounds__(kScanThreads) void scan_blocks(const __grid_constant__ RaySum sum) {
  const Fan fan = sum.fans[blockIdx.z];
  const int block = static_cast<int>(blockIdx.y);
  const int ray = thread_index();
  if (ray >= fan.rays || block >= fan.blocks) return;
  Means means = no_means();
  for (int i = 0; Second && i < kTerms * 4; ++i) means.terms[i / 4].v[i % 4] = mean_of(fan, block, i, ray);
  scan_block<Second>(sum, fan, block, ray, means);
  for (int i = 0; !Second && i < kTerms * 4; ++i) mean_of(fan, block, i, ray) = means.terms[i / 4].v[i % 4];
}

// The grid is of rays, the values of their means, and fans.
__global__ __launch_bounds__(kScanThreads) void carry_means(const __grid_constant__ RaySum sum) {
  const Fan fan = sum.fans[blockIdx.z];
  const int value = static_cast<int>(blockIdx.y);
  const int ray = thread_index();
  if (ray >= fan.rays) return;
  const float* const renewed = rates_of(fan, value / 4) + fan.blocks * Fan::kBlock;
  float carried = 0;
  // Loads that are in flight together, since each would otherwise wait for the store before it.
  constexpr int kAtOnce = 16;
  for (int first = 0; first < fan.blocks; first += kAtOnce) {
    float added[kAtOnce];
    float kept[kAtOnce];
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i) {
      const int block = min(first + i, fan.blocks - 1);
      added[i] = mean_of(fan, block, value, ray);
      kept[i] = 1 - renewed[block];
    }
#pragma unroll
    for (int i = 0; i < kAtOnce; ++i) {
      if (first + i < fan.blocks) mean_of(fan, first + i, value, ray) = carried;
      carried = added[i] + carried * kept[i];
    }
  }
}

// Whole rays would be too few threads, so their blocks are scanned side by side.
void launch_pass(cudaStream_t stream, const ScanFans& pass, const Rect& grid) {
  const RaySum& sum = pass.sum;
  int rays = 0;
  for (const Fan& fan : sum.fans) rays = std::max(rays, fan.rays);
  const dim3 blocks((rays + kScanThreads - 1) / kScanThreads, grid.width / Fan::kBlock, sum.fan_count);
  scan_blocks<false><<<blocks, kScanThreads, 0, stream>>>(sum);
  carry_means<<<dim3(blocks.x, kTerms * 4, blocks.z), kScanThreads, 0, stream>>>(sum);
  scan_blocks<true><<<blocks, kScanThreads, 0, stream>>>(sum);
  check(cudaGetLastError());
}

}  // namespace

void launch_pass(cudaStream_t stream, const RadialPass* pass, const Rect& grid) {
  std::visit([&](const auto& step) { launch_pass(stream, step, grid); }, pass->step);
}

}  // namespace tyndall::cuda
