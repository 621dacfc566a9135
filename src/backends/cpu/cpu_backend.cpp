#include "backends/cpu/cpu_backend.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "methods/epipolar/wedge.h"

namespace tyndall {

void CpuBackend::configure(const Kernels& kernels, ParallelFor parallel_for, const std::atomic<bool>* cancel) {
  kernels_ = kernels;
  parallel_for_ = std::move(parallel_for);
  task_.cancel = cancel;
}

float* CpuBackend::reserve(Store store, std::size_t floats) {
  return stores_[static_cast<std::size_t>(store)].reserve(floats);
}

int* CpuBackend::make_counters(std::size_t count) {
  counters_.assign(count, 0);
  return counters_.data();
}

void CpuBackend::run(const GridPass& pass, const Rect& grid) {
  constexpr int kPlacesPerTask = 8192;
  const int rows = std::max(kPlacesPerTask / grid.width, 1);
  parallel_for_((grid.height + rows - 1) / rows, [&](std::size_t task) {
    const int top = grid.y + static_cast<int>(task) * rows;
    for (int y = top; y < std::min(top + rows, grid.y + grid.height); ++y)
      kernels_.run_row(pass, y, grid.x, grid.x + grid.width);
  });
}

void CpuBackend::load_depths(const DepthImage& source, std::span<const DepthSample> samples) {
  const TileGrid grid(source.image.width, source.image.height);
  task_.grid = grid;
  task_.decoder = source.decoder;
  task_.samples = samples;
  task_.depths = depths_.reserve(std::size_t{kTilePixels} * grid.count());
  task_.deepest = deepest_.reserve(grid.count());
  parallel_for_(grid.rows, [&](std::size_t row) {
    const std::size_t first = row * grid.columns;
    kernels_.decode_tiles(source, static_cast<int>(row), &depths_[first * kTilePixels], &deepest_[first]);
  });
  for (const DepthSample& sample : samples) {
    depths_[grid.place_of(sample.x, sample.y)] = 0;
    deepest_[grid.tile_at(sample.x, sample.y)] = kSkyDepth;
  }
}

void CpuBackend::add_beam(const Beam& beam, const Settings& settings, const MutableImageView& target,
                          const Rect& region) {
  LightTask& task = task_;
  task.beam = beam;
  task.settings = settings;
  task.output = target;
  task.region = region;

  const Rings rings(task.beam.view);
  int* const patch_of_tile = patch_of_tile_.reserve(task.grid.count());
  parallel_for_(task.grid.rows,
                [&](std::size_t row) { kernels_.assign_tiles(task, rings, static_cast<int>(row), patch_of_tile); });
  std::span<const Patch> patches;
  parallel_for_(2, [&](std::size_t part) {
    if (part == 0) {
      patches = patches_.group(rings, task.grid, patch_of_tile, task.samples, task.region);
    } else if (uses_slices(task.settings, task.beam)) {
      task.mean_light = kernels_.mean_light(task);
    }
  });

  // Each call takes the largest patch left, whatever its own index, so that the threads finish together.
  std::atomic<std::size_t> next = 0;
  parallel_for_(patches.size(), [&](std::size_t /*index*/) {
    if (task.cancelled()) return;
    std::unique_ptr<Scratch> scratch = borrow_scratch();
    kernels_.shade_patch(task, patches[next++], *scratch);
    return_scratch(std::move(scratch));
  });
}

std::unique_ptr<Scratch> CpuBackend::borrow_scratch() {
  const std::scoped_lock lock(scratch_mutex_);
  if (idle_scratch_.empty()) return std::make_unique<Scratch>();
  std::unique_ptr<Scratch> scratch = std::move(idle_scratch_.back());
  idle_scratch_.pop_back();
  return scratch;
}

void CpuBackend::return_scratch(std::unique_ptr<Scratch> scratch) {
  const std::scoped_lock lock(scratch_mutex_);
  idle_scratch_.push_back(std::move(scratch));
}

}  // namespace tyndall
