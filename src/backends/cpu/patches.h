// The CPU's unit of work: the samples of one patch.
#pragma once

#include <span>
#include <vector>

#include "backends/cpu/buffer.h"
#include "methods/epipolar/rings.h"

namespace tyndall {

struct Patch {
  std::span<const int> tiles;
  std::span<const int> samples;  // indices of the plate's extra samples that lie in those tiles
  float heading = 1;
  std::size_t cost = 0;  // roughly, in tiles
};

// The tiles of one row that have rays, and the patch of each.
struct TileRow {
  int* tiles = nullptr;
  int* patches = nullptr;
  int count = 0;
};

class Patches {
 public:
  // To be filled before sort().
  std::span<TileRow> make_rows(const TileGrid& grid);

  void sort(const Rings& rings, const Rays& rays);

  // The sorted patches that touch `region`, dearest first. They last until the next call.
  std::span<const Patch> touching(const TileGrid& grid, const Rect& region);

  // Around the pixels of those patches, and the lattice points that they share.
  [[nodiscard]] Rect bounds(const TileGrid& grid) const;

 private:
  Buffer<int> listed_, tiles_, samples_;
  std::vector<TileRow> rows_;
  std::vector<Patch> sorted_, patches_;
};

}  // namespace tyndall
