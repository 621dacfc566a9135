#include "backends/cpu/patches.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "backends/cpu/counting_sort.h"

namespace tyndall {

Rings::Rings(const View& view) {
  constexpr double kDiscPixels = 16;    // the most that a disc's radius may be
  constexpr double kSectorPixels = 48;  // across a sector's wider end
  constexpr double kMostSectors = 16384;
  // Ring n from the middle has elevations up to 2 / 4^n, and the angle is twice the elevation.
  const auto outer_sine = [](int n) { return std::min(1., 4 / std::pow(4, n)); };
  while (each_side < 7 && outer_sine(each_side) > kDiscPixels * view.pixel_angle) ++each_side;
  for (int ring = 0; ring <= 2 * each_side; ++ring) {
    const double around = 2 * std::numbers::pi * outer_sine(std::abs(ring - each_side)) / view.pixel_angle;
    // An odd number keeps a narrow beam, at azimuth 0, in the middle of a sector.
    const int count = static_cast<int>(std::min(around / kSectorPixels, kMostSectors)) | 1;
    sectors[ring] = static_cast<float>(count);
    first_patch[ring] = static_cast<float>(patches);
    patches += count;
  }
}

std::span<const Patch> Patches::group(const Rings& rings, const TileGrid& grid, const int* patch_of_tile,
                                      std::span<const DepthSample> samples, const Rect& region) {
  std::vector<int> tile_starts;
  tiles_.resize(grid.count());
  counting_sort(grid.count(), rings.patches + 1, ArrayValue{patch_of_tile}, std::identity(), tiles_.data(),
                tile_starts);
  std::vector<int> sample_starts;
  samples_.resize(samples.size());
  counting_sort(
      static_cast<int>(samples.size()), rings.patches + 1,
      [&](int i) { return patch_of_tile[grid.tile_at(samples[i].x, samples[i].y)]; }, std::identity(), samples_.data(),
      sample_starts);

  const auto in_region = [&](int tile) {
    const int x = grid.left(tile) - region.x;
    const int y = grid.top(tile) - region.y;
    return x > -kTileSide && x < region.width && y > -kTileSide && y < region.height;
  };
  patches_.clear();
  for (int ring = 0; ring <= 2 * rings.each_side; ++ring) {
    const auto sectors = static_cast<int>(rings.sectors[ring]);
    for (int sector = 0; sector < sectors; ++sector) {
      const int patch = static_cast<int>(rings.first_patch[ring]) + sector;
      const std::span<const int> tiles(tiles_.data() + tile_starts[patch], tiles_.data() + tile_starts[patch + 1]);
      if (std::none_of(tiles.begin(), tiles.end(), in_region)) continue;
      patches_.push_back({tiles,
                          {samples_.data() + sample_starts[patch], samples_.data() + sample_starts[patch + 1]},
                          2 * std::abs(2 * sector + 1 - sectors) <= sectors ? 1.F : -1.F});
    }
  }
  std::sort(patches_.begin(), patches_.end(),
            [](const Patch& a, const Patch& b) { return a.tiles.size() > b.tiles.size(); });
  return patches_;
}

}  // namespace tyndall
