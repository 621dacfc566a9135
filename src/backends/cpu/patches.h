// The CPU's unit of work: the samples of one patch.
#pragma once

#include <span>
#include <vector>

#include "methods/epipolar/rings.h"

namespace tyndall {

struct Patch {
  std::span<const int> tiles;
  std::span<const int> samples;  // indices of the plate's extra samples that lie in those tiles
  float heading = 1;
};

class Patches {
 public:
  // The patches that touch `region`, largest first. They last until the next call.
  std::span<const Patch> group(const Rings& rings, const TileGrid& grid, const int* patch_of_tile,
                               std::span<const DepthSample> samples, const Rect& region);

 private:
  std::vector<int> tiles_, samples_;
  std::vector<Patch> patches_;
};

}  // namespace tyndall
