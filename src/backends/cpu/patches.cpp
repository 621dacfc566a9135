#include "backends/cpu/patches.h"

#include <algorithm>
#include <functional>

#include "backends/cpu/counting_sort.h"

namespace tyndall {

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
  for (int patch = 0; patch < rings.patches; ++patch) {
    const std::span<const int> tiles(tiles_.data() + tile_starts[patch], tiles_.data() + tile_starts[patch + 1]);
    if (std::none_of(tiles.begin(), tiles.end(), in_region)) continue;
    patches_.push_back({tiles,
                        {samples_.data() + sample_starts[patch], samples_.data() + sample_starts[patch + 1]},
                        rings.heading(patch)});
  }
  std::sort(patches_.begin(), patches_.end(),
            [](const Patch& a, const Patch& b) { return a.tiles.size() > b.tiles.size(); });
  return patches_;
}

}  // namespace tyndall
