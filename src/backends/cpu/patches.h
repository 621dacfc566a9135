// The CPU's unit of work. The frame is cut into tiles of 4 by 4 pixels, and tiles are grouped into patches: sectors of
// rings around the beam's axis. The layout comes from the whole frame and never from the threads or the region.
#pragma once

#include <span>
#include <vector>

#include "optics/beam.h"

namespace tyndall {

inline constexpr int kTileSide = 4;
inline constexpr int kTilePixels = kTileSide * kTileSide;

struct TileGrid {
  int columns = 0;
  int rows = 0;

  TileGrid() = default;
  TileGrid(int width, int height)
      : columns((width + kTileSide - 1) / kTileSide), rows((height + kTileSide - 1) / kTileSide) {}
  [[nodiscard]] int count() const { return columns * rows; }
  [[nodiscard]] int tile_at(int x, int y) const { return y / kTileSide * columns + x / kTileSide; }
  [[nodiscard]] int left(int tile) const { return tile % columns * kTileSide; }
  [[nodiscard]] int top(int tile) const { return tile / columns * kTileSide; }
};

// Each ring spans a factor of 4 in elevation, so one set of cells suits all of it. The first and last are discs.
struct Rings {
  static constexpr int kMiddle = 63;  // the top 8 bits of an elevation from 1/2 to 2

  int each_side = 0;  // rings on each side of the middle one
  float sectors[16] = {};
  float first_patch[16] = {};
  int patches = 0;

  explicit Rings(const View& view);
};

struct Patch {
  std::span<const int> tiles;
  std::span<const int> samples;  // indices of the plate's extra samples that lie in those tiles
  float heading = 1;             // azimuths are measured from the side that the patch is on, so that they do not wrap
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
