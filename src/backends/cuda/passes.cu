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

__global__ void decode_pixels(DepthImage source, Rays rays) {
  const int index = thread_index();
  if (index >= rays.pixels) return;
  const Pixel pixel = pixel_of(rays, index);
  const bool inside = pixel.x < source.image.width && pixel.y < source.image.height;
  rays.depths[index] = inside ? load_depths(source, {pixel.x, pixel.y, 1}) : 0;
}

__global__ void decode_samples(DepthDecoder decoder, Rays rays) {
  const int index = thread_index();
  if (index >= rays.count - rays.pixels) return;
  const DepthSample sample = rays.samples[index];
  rays.depths[rays.grid.place_of(sample.x, sample.y)] = 0;
  rays.depths[rays.pixels + index] = planar_depth(decoder, sample.depth, to_float(sample.x), to_float(sample.y));
  for (int c = 0; c < 3; ++c) rays.sample_light[3 * index + c] = 0;
}

__global__ void sum_samples(Rays rays, Target target) {
  const int first = thread_index();
  const int count = rays.count - rays.pixels;
  if (first >= count) return;
  const DepthSample sample = rays.samples[first];
  const auto is_here = [&](int i) {
    return i >= 0 && i < count && rays.samples[i].x == sample.x && rays.samples[i].y == sample.y;
  };
  if (is_here(first - 1) || !target.region.contains(sample.x, sample.y)) return;
  for (int i = first; is_here(i); ++i) {
    for (int c = 0; c < 3; ++c) {
      add_to_pixels(target.image, {sample.x, sample.y, 1}, c, rays.sample_light[3 * i + c] * rays.samples[i].weight);
      rays.sample_light[3 * i + c] = 0;
    }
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

void decode_rays(cudaStream_t stream, const DepthImage& source, const Rays& rays) {
  launch(decode_pixels, stream, rays.pixels, source, rays);
  launch(decode_samples, stream, rays.count - rays.pixels, source.decoder, rays);
}

void add_samples(cudaStream_t stream, const Rays& rays, const Target& target) {
  launch(sum_samples, stream, rays.count - rays.pixels, rays, target);
}

}  // namespace tyndall::cuda
