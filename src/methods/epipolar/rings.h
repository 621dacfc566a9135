// The first division of a frame. It is cut into tiles of 4 by 4 pixels, and tiles are grouped into patches: sectors of
// rings around the beam's axis. The layout comes from the whole frame, and never from the processor or the region.
#pragma once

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
  [[nodiscard]] constexpr int count() const { return columns * rows; }
  [[nodiscard]] constexpr int tile_at(int x, int y) const { return y / kTileSide * columns + x / kTileSide; }
  // A pixel's place where tiles are stored one after another.
  [[nodiscard]] constexpr int place_of(int x, int y) const {
    return tile_at(x, y) * kTilePixels + y % kTileSide * kTileSide + x % kTileSide;
  }
  [[nodiscard]] constexpr int left(int tile) const { return tile % columns * kTileSide; }
  [[nodiscard]] constexpr int top(int tile) const { return tile / columns * kTileSide; }
};

// Each ring spans a factor of 4 in elevation, so one set of cells suits all of it. The first and last are discs.
struct Rings {
  static constexpr int kMiddle = 63;  // the top 8 bits of an elevation from 1/2 to 2

  int each_side = 0;  // rings on each side of the middle one
  float sectors[16] = {};
  float first_patch[16] = {};
  int patches = 0;

  Rings() = default;
  explicit Rings(const View& view);

  // Azimuths are measured from the side that a patch is on, so that they do not wrap.
  [[nodiscard]] constexpr float heading(int patch) const {
    int ring = 0;
    while (ring < 2 * each_side && static_cast<float>(patch) >= first_patch[ring + 1]) ++ring;
    const float middle = (static_cast<float>(patch) - first_patch[ring] + 0.5F) / sectors[ring];
    return middle >= 0.25F && middle <= 0.75F ? 1.F : -1.F;
  }
};

}  // namespace tyndall
