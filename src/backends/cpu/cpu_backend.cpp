#include "backends/cpu/cpu_backend.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "methods/epipolar/wedge.h"

namespace tyndall {

Report CpuBackend::add_light(const Scene& scene, const Settings& settings, const MutableImageView& output,
                             const Job& job, const Kernels& kernels) {
  LightTask task;
  task.settings = settings;
  task.output = output;
  task.region = job.region;
  task.cancel = job.cancel;

  Report report;
  report.nan_depths = load_depths(scene, job, kernels, task);
  report.nan_shadows.resize(scene.lights.size());
  for (std::size_t i = 0; i < scene.lights.size() && !task.cancelled(); ++i) {
    const Light& light = scene.lights[i];
    task.beam = make_beam(scene, light);
    if (const Float3 power = task.beam.power; power.x + power.y + power.z == 0) continue;
    report.nan_shadows[i] = maps_.load_shadow(kernels, job.parallel_for, light, task.beam);
    maps_.load_cookie(kernels, job.parallel_for, light.cookie, task.beam);
    shade_light(job, kernels, task);
  }
  report.cancelled = task.cancelled();
  return report;
}

std::size_t CpuBackend::load_depths(const Scene& scene, const Job& job, const Kernels& kernels, LightTask& task) {
  const ImageView& image = scene.plate.depth.image;
  task.grid = TileGrid(image.width, image.height);
  task.decoder = camera_depth_decoder(scene);
  task.samples = scene.plate.samples;
  const TileGrid grid = task.grid;
  task.depths = depths_.reserve(std::size_t{kTilePixels} * grid.count());
  task.deepest = deepest_.reserve(grid.count());

  std::atomic<std::size_t> nans = 0;
  job.parallel_for(grid.rows, [&](std::size_t row) {
    const std::size_t first = row * grid.columns;
    const std::size_t found = kernels.decode_tiles(image, task.decoder, static_cast<int>(row),
                                                   &depths_[first * kTilePixels], &deepest_[first]);
    if (found > 0) nans += found;
  });
  for (const DepthSample& sample : task.samples) {
    const std::size_t tile = grid.tile_at(sample.x, sample.y);
    depths_[tile * kTilePixels + sample.y % kTileSide * kTileSide + sample.x % kTileSide] = 0;
    deepest_[tile] = kSkyDepth;
  }
  return nans;
}

void CpuBackend::shade_light(const Job& job, const Kernels& kernels, LightTask& task) {
  const Rings rings(task.beam.view);
  int* const patch_of_tile = patch_of_tile_.reserve(task.grid.count());
  job.parallel_for(task.grid.rows,
                   [&](std::size_t row) { kernels.assign_tiles(task, rings, static_cast<int>(row), patch_of_tile); });
  std::span<const Patch> patches;
  job.parallel_for(2, [&](std::size_t part) {
    if (part == 0) {
      patches = patches_.group(rings, task.grid, patch_of_tile, task.samples, task.region);
    } else if (uses_slices(task.settings, task.beam)) {
      task.mean_light = kernels.mean_light(task);
    }
  });

  // Each call takes the largest patch left, whatever its own index, so that the threads finish together.
  std::atomic<std::size_t> next = 0;
  job.parallel_for(patches.size(), [&](std::size_t /*index*/) {
    if (task.cancelled()) return;
    std::unique_ptr<Scratch> scratch = borrow_scratch();
    kernels.shade_patch(task, patches[next++], *scratch);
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
