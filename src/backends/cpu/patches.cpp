#include "backends/cpu/patches.h"

#include <algorithm>
#include <functional>
#include <iterator>

#include "backends/cpu/counting_sort.h"

namespace tyndall {

std::span<TileRow> Patches::make_rows(const TileGrid& grid) {
  const std::size_t room = grid.columns + 16;  // A vector may be written past the last.
  int* const memory = listed_.reserve(2 * room * grid.rows);
  rows_.resize(grid.rows);
  for (std::size_t row = 0; row < rows_.size(); ++row)
    rows_[row] = {memory + 2 * row * room, memory + (2 * row + 1) * room};
  return rows_;
}

void Patches::sort(const Rings& rings, const Rays& rays) {
  const auto each_tile = [&](auto visit) {
    for (const TileRow row : rows_) {
      for (int i = 0; i < row.count; ++i) visit(row.patches[i], row.tiles[i]);
    }
  };
  const auto each_sample = [&](auto visit) {
    for (int i = 0; i < rays.sample_count; ++i) {
      const auto y = static_cast<int>(rays.samples[4 * i + 1]);
      const int tile = rays.grid.tile_at(static_cast<int>(rays.samples[4 * i]), y);
      const TileRow& row = rows_[y / kTileSide];
      const std::ptrdiff_t place = std::lower_bound(row.tiles, row.tiles + row.count, tile) - row.tiles;
      if (place < row.count && row.tiles[place] == tile) visit(row.patches[place], i);
    }
  };
  std::vector<int> tiles;
  std::vector<int> samples;
  counting_sort(rings.patches, each_tile, tiles_.reserve(rays.grid.count()), tiles);
  counting_sort(rings.patches, each_sample, samples_.reserve(rays.sample_count), samples);

  sorted_.clear();
  for (int patch = 0; patch < rings.patches; ++patch) {
    // Near the axis a patch has few tiles, but many slices for each.
    constexpr float kTilesForARing = 16384;
    const auto for_slices = static_cast<std::size_t>(kTilesForARing / rings.sectors[rings.ring_of(patch)]);
    sorted_.push_back({{&tiles_[tiles[patch]], &tiles_[tiles[patch + 1]]},
                       {&samples_[samples[patch]], &samples_[samples[patch + 1]]},
                       rings.heading(patch),
                       for_slices + tiles[patch + 1] - tiles[patch]});
  }
  std::ranges::sort(sorted_, std::greater(), &Patch::cost);
}

std::span<const Patch> Patches::touching(const TileGrid& grid, const Rect& region) {
  const auto in_region = [&](int tile) {
    const int x = grid.left(tile) - region.x;
    const int y = grid.top(tile) - region.y;
    return x > -kTileSide && x < region.width && y > -kTileSide && y < region.height;
  };
  patches_.clear();
  std::ranges::copy_if(sorted_, std::back_inserter(patches_),
                       [&](const Patch& patch) { return std::ranges::any_of(patch.tiles, in_region); });
  return patches_;
}

Rect Patches::bounds(const TileGrid& grid) const {
  int left = grid.columns * kTileSide;
  int top = grid.rows * kTileSide;
  int right = 0;
  int bottom = 0;
  for (const Patch& patch : patches_) {
    for (const int tile : patch.tiles) {
      left = std::min(left, grid.left(tile));
      right = std::max(right, grid.left(tile));
    }
    top = std::min(top, grid.top(patch.tiles.front()));
    bottom = std::max(bottom, grid.top(patch.tiles.back()));
  }
  return {left, top, right + kTileSide + 1 - left, bottom + kTileSide + 1 - top};
}

}  // namespace tyndall
