// The rays of a frame, in a back end's memory: one for each pixel, and the plate's extra samples.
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
  [[nodiscard]] constexpr int left(int tile) const { return tile % columns * kTileSide; }
  [[nodiscard]] constexpr int top(int tile) const { return tile / columns * kTileSide; }
};

struct Rays {
  TileGrid grid;
  // Planar, and a tile wider and a row taller than the grid. A pixel that is not to be shaded has 0.
  MutableImageView depths;
  float* deepest = nullptr;  // for each tile
  float* flat = nullptr;     // for each tile: 1 if its depths follow from those of every other column and row

  // Records of x, y, depth and weight. Those of one pixel are side by side.
  const float* samples = nullptr;
  int sample_count = 0;
  DepthDecoder decoder;  // for the samples
};

// Which of a tile's rays a beam is shaded on.
inline constexpr float kNoRays = 0;
inline constexpr float kLatticeRays = 1;  // those in even columns and rows
inline constexpr float kAllRays = 2;

// Where light is smooth, a quarter of the rays are enough. docs/methods.md has the method.
struct Lattice {
  float* choices = nullptr;         // for each tile
  float* second_choices = nullptr;  // all rays where the lattice proved too coarse, and none elsewhere
  // Four records for each tile: RGB before the beam's power, and doubt_squared(). Null if no tile may choose it.
  float* points = nullptr;

  // Each array has a row to spare.
  static std::size_t floats(const TileGrid& grid) { return (2 + kTilePixels) * tiles(grid); }

  Lattice() = default;
  Lattice(float* memory, const TileGrid& grid, bool used)
      : choices(memory + kTilePixels * tiles(grid)),
        second_choices(choices + tiles(grid)),
        points(used ? memory : nullptr) {}

  [[nodiscard]] constexpr float* point(const TileGrid& grid, int x, int y) const {
    return points + std::ptrdiff_t{kTilePixels} * grid.tile_at(x, y) + 4 * ((y & 2) + (x & 2) / 2);
  }

 private:
  static std::size_t tiles(const TileGrid& grid) { return grid.count() + grid.columns + 32; }
};

}  // namespace tyndall
