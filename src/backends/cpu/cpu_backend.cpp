#include "backends/cpu/cpu_backend.h"

#include <algorithm>
#include <atomic>
#include <cmath>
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
  constexpr int kPlacesPerTask = 4096;
  const int rows = std::max(kPlacesPerTask / grid.width, 1);
  // Shadow volumes spend nearly all their time here, and no later pass depends on what they write.
  const bool shades = std::holds_alternative<const VolumePass*>(pass);
  std::atomic<int> begun = 0;
  parallel_for_((grid.height + rows - 1) / rows, [&](std::size_t task) {
    if (shades) {
      if (task_.cancelled()) return;
      progress.reach(1. * begun.fetch_add(rows) / grid.height);
    }
    const int top = grid.y + static_cast<int>(task) * rows;
    for (int y = top; y < std::min(top + rows, grid.y + grid.height); ++y)
      kernels_.run_row(pass, y, grid.x, grid.x + grid.width);
  });
}

void CpuBackend::add_beam(const Beam& beam, const Settings& settings, const Rays& rays, const MutableImageView& target,
                          const Rect& region) {
  const TileGrid& grid = rays.grid;
  const Rect tiles{0, 0, grid.columns, grid.rows};
  const Lattice lattice(reserve(Store::lattice, Lattice::floats(grid)), grid, uses_lattice(settings, beam, grid));
  task_ = {beam, settings, rays, lattice.choices, lattice, target, region, 0, task_.cancel};
  run(ChooseRays{beam, rays, lattice}, tiles);

  const Rings rings(beam.view);
  assign_tiles(rings);
  parallel_for_(2, [&](std::size_t part) {
    if (part == 0) {
      patches_.sort(rings, rays);
    } else if (uses_slices(settings, beam)) {
      task_.mean_light = kernels_.mean_light(task_);
    }
  });
  const std::span<const Patch> patches = patches_.touching(grid, region);
  if (lattice.points == nullptr) return shade(patches, 0, 1);

  // A patch's second choices must not depend on the region, so all of its lattice is shaded, with the points beside it.
  const bool whole = region.width == target.width && region.height == target.height;
  shade(whole ? patches : patches_.touching(grid, patches_.bounds(grid)), 0, 0.5);
  run(FillTiles{grid, lattice, &task_.mean_light, beam.cookie.channels, beam.power, target, region}, tiles);
  task_.choices = lattice.second_choices;
  task_.lattice.points = nullptr;
  assign_tiles(rings);
  patches_.sort(rings, rays);
  shade(patches_.touching(grid, region), 0.5, 1);
}

void CpuBackend::assign_tiles(const Rings& rings) {
  const std::span<TileRow> rows = patches_.make_rows(task_.rays.grid);
  parallel_for_(rows.size(),
                [&](std::size_t row) { kernels_.assign_tiles(task_, rings, static_cast<int>(row), rows[row]); });
}

void CpuBackend::shade(std::span<const Patch> patches, double from, double to) {
  // Each call takes the dearest patch left, whatever its own index, so that the threads finish together.
  std::atomic<std::size_t> next = 0;
  parallel_for_(patches.size(), [&](std::size_t /*index*/) {
    if (task_.cancelled()) return;
    const std::size_t index = next++;
    progress.reach(std::lerp(from, to, static_cast<double>(index) / static_cast<double>(patches.size())));
    std::unique_ptr<Scratch> scratch = borrow_scratch();
    kernels_.shade_patch(task_, patches[index], *scratch);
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
