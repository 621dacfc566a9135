#include "backends/cpu/maps.h"

#include <algorithm>
#include <atomic>
#include <cmath>

namespace tyndall {
namespace {

constexpr int kPyramidTile = 1 << ShadowMap::kTileShift;

int divide_up(int value, int divisor) { return (value + divisor - 1) / divisor; }

// Every level has a spare column and row that bound nothing, since look-ups take two by two.
void lay_out_pyramid(ShadowMap& map, int columns, int rows) {
  map.pyramid_stride = 2 * (columns + 1);
  int row = 0;
  for (map.levels = 0; map.levels == 0 || std::max(columns, rows) > 1 << (map.levels - 1); ++map.levels) {
    map.level_row[map.levels] = static_cast<float>(row);
    row += divide_up(rows, 1 << map.levels) + 1;
  }
  map.level_row[map.levels] = static_cast<float>(row);
}

void bound_nothing(float* from, const float* to) {
  for (; from != to; from += 2) {
    from[0] = kSkyDepth;
    from[1] = -kSkyDepth;
  }
}

// Fills the spares of the finest level, and all of the others.
void finish_pyramid(const ShadowMap& map, float* pyramid, int columns, int rows) {
  const auto at = [&](int level, int x, int y) {
    return pyramid + (static_cast<std::ptrdiff_t>(map.level_row[level]) + y) * map.pyramid_stride +
           std::ptrdiff_t{2} * x;
  };
  for (int level = 0; level < map.levels; ++level) {
    for (int y = 0; y < rows; ++y) {
      for (int x = 0; x < columns && level > 0; ++x) {
        const float* const upper = at(level - 1, 2 * x, 2 * y);
        const float* const lower = upper + map.pyramid_stride;
        at(level, x, y)[0] = std::min({upper[0], upper[2], lower[0], lower[2]});
        at(level, x, y)[1] = std::max({upper[1], upper[3], lower[1], lower[3]});
      }
      bound_nothing(at(level, columns, y), at(level, columns + 1, y));
    }
    bound_nothing(at(level, 0, rows), at(level, columns + 1, rows));
    columns = divide_up(columns, 2);
    rows = divide_up(rows, 2);
  }
}

}  // namespace

std::size_t Maps::load_shadow(const Kernels& kernels, const ParallelFor& parallel_for, const Light& light, Beam& beam) {
  const ImageView& image = light.shadow.image;
  if (image.empty()) return 0;
  ShadowMap& map = beam.shadow;
  map.border = static_cast<int>(std::ceil(map.softness)) + 2;
  // Taps are read four at a time, and rows bounded a vector at a time.
  map.stride = divide_up(map.width + 2 * map.border + 4, 16) * 16;
  const int height = map.height + 2 * map.border;
  float* const texels = shadow_.reserve(std::size_t{1} * map.stride * height);
  map.texels = texels;

  const int columns = map.stride / kPyramidTile;
  const int rows = divide_up(height, kPyramidTile);
  lay_out_pyramid(map, columns, rows);
  float* const pyramid = pyramid_.reserve(static_cast<std::size_t>(map.level_row[map.levels]) * map.pyramid_stride);
  map.pyramid = pyramid;

  const DepthDecoder decoder = shadow_depth_decoder(light);
  std::atomic<std::size_t> nans = 0;
  parallel_for(rows, [&](std::size_t index) {
    const int row = static_cast<int>(index);
    for (int y = row * kPyramidTile; y < std::min(height, (row + 1) * kPyramidTile); ++y) {
      float* const line = texels + std::ptrdiff_t{y} * map.stride;
      float* const first = line + map.border;
      const int source = std::clamp(y - map.border, 0, map.height - 1);
      const std::size_t found = kernels.decode_shadow(image, decoder, beam, source, first);
      if (found > 0 && source == y - map.border) nans += found;
      std::fill(line, first, *first);
      std::fill(first + map.width, line + map.stride, first[map.width - 1]);
    }
    kernels.bound_tiles(map, row, pyramid + std::ptrdiff_t{row} * map.pyramid_stride);
  });
  finish_pyramid(map, pyramid, columns, rows);
  return nans;
}

void Maps::load_cookie(const Kernels& kernels, const ParallelFor& parallel_for, const Cookie& cookie, Beam& beam) {
  const ImageView& image = cookie.image;
  if (image.empty()) return;
  // Tried as grey first, which makes all the later work a third as large.
  for (const int channels : {1, 3}) {
    const int floats = channels == 1 ? 1 : 4;
    const std::ptrdiff_t stride = std::ptrdiff_t{floats} * (image.width + 2);
    float* const texels = cookie_.reserve(stride * (image.height + 2));
    beam.cookie = {texels, image.width, image.height, channels};
    std::atomic<bool> coloured = false;
    parallel_for(image.height + 2, [&](std::size_t index) {
      if (channels == 1 && coloured) return;
      const int y = static_cast<int>(index);
      float* const line = texels + y * stride;
      if (!kernels.decode_cookie(cookie, channels, std::clamp(y - 1, 0, image.height - 1), line + floats))
        coloured = true;
      std::copy_n(line + floats, floats, line);
      std::copy_n(line + stride - floats - floats, floats, line + stride - floats);
    });
    if (!coloured) return;
  }
}

}  // namespace tyndall
