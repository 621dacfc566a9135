// One thread for each place of a pass.
#include "backends/cuda/rays.cuh"
#include "passes/passes-inl.h"

namespace tyndall::cuda {
namespace {

constexpr int kColumns = 64;
constexpr int kRows = 4;

template <class Pass>
__global__ __launch_bounds__(kColumns* kRows) void run_places(const __grid_constant__ Pass pass, Rect grid) {
  const int x = grid.x + static_cast<int>(blockIdx.x * kColumns + threadIdx.x);
  const int y = grid.y + static_cast<int>(blockIdx.y * kRows + threadIdx.y);
  if (grid.contains(x, y)) run_pass(pass, {x, y, 1});
}

__global__ void sum_samples(Rays rays, Target target) {
  const int first = thread_index();
  if (first >= rays.sample_count) return;
  const Pixel pixel = pixel_of(rays, first_sample(rays) + first);
  const auto is_here = [&](int i) {
    return i >= 0 && i < rays.sample_count && rays.samples[4 * i] == pixel.x && rays.samples[4 * i + 1] == pixel.y;
  };
  if (is_here(first - 1) || !target.region.contains(pixel.x, pixel.y)) return;
  for (int i = first; is_here(i); ++i) {
    Float4 light = load3(target.sample_light + 3 * i);
    for (float& channel : light.v) channel *= rays.samples[4 * i + 3];
    add_colors(target.image, {pixel.x, pixel.y, 1}, light);
  }
}

}  // namespace

void run_on_grid(cudaStream_t stream, const GridPass& pass, const Rect& grid) {
  // Clearing is the one pass that CUDA has a faster way for.
  if (const auto* fill = std::get_if<Transfer>(&pass);
      fill != nullptr && fill->from.empty() && fill->value == 0 && !fill->adds) {
    const MutableImageView& to = fill->to;
    if (to.pixel_stride == to.channels && to.row_stride >= to.pixel_stride * to.width) {
      return check(cudaMemset2DAsync(to.at(grid.x, grid.y), to.row_stride * sizeof(float), 0,
                                     sizeof(float) * to.channels * grid.width, grid.height, stream));
    }
  }
  const dim3 blocks((grid.width + kColumns - 1) / kColumns, (grid.height + kRows - 1) / kRows);
  std::visit([&](const auto& each) { run_places<<<blocks, dim3(kColumns, kRows), 0, stream>>>(each, grid); }, pass);
  check(cudaGetLastError());
}

void add_samples(cudaStream_t stream, const Rays& rays, const Target& target) {
  launch(sum_samples, stream, rays.sample_count, rays, target);
}

}  // namespace tyndall::cuda
