// The passes that the methods share.
#include "backends/cuda/grid.cuh"
#include "backends/cuda/rays.cuh"
#include "passes/passes-inl.h"

namespace tyndall::cuda {
namespace {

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
  std::visit([&](const auto& each) { launch_pass(stream, each, grid); }, pass);
}

void add_samples(cudaStream_t stream, const Rays& rays, const Target& target) {
  launch(sum_samples, stream, rays.sample_count, rays, target);
}

}  // namespace tyndall::cuda
