// The vectorised half of the CPU back end: one table of functions for each instruction set.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "backends/cpu/buffer.h"
#include "backends/cpu/patches.h"
#include "optics/beam.h"

namespace tyndall {

// What all the patches of one light share.
struct LightTask {
  Beam beam;
  Settings settings;
  TileGrid grid;
  const float* depths = nullptr;   // planar, a tile at a time; 0 where a pixel is not to be shaded
  const float* deepest = nullptr;  // for each tile
  std::span<const DepthSample> samples;
  DepthDecoder decoder;  // for the samples
  MutableImageView output;
  Rect region;
  float mean_light = 0;  // over the frame, roughly; an error is small if it is small beside this
  const std::atomic<bool>* cancel = nullptr;

  [[nodiscard]] bool cancelled() const { return cancel != nullptr && cancel->load(std::memory_order_relaxed); }
};

// One thread's working memory.
struct Scratch {
  // For each of a patch's samples:
  Buffer<float> spans;        // x, y, start, end
  Buffer<float> coordinates;  // azimuth, elevation, first and last light ray
  Buffer<float> lights;       // one value or three
  Buffer<float> weights;      // of the plate's extra samples alone
  // For each that the light can reach, in the order of shading:
  Buffer<int> order, keys, sorted;
  std::vector<int> starts;
  // For a wedge:
  Buffer<float> cells, prefixes, tables, moments, block_rows, whole_cells;
  Buffer<int> open_steps;
  std::vector<char> readings;
};

struct Kernels {
  const char* target;

  // Row y of a shadow map, as nearness. Returns how many were NaN.
  std::size_t (*decode_shadow)(const ImageView& image, const DepthDecoder& decoder, const Beam& beam, int y, float* to);
  // One row of tiles of the depth pass, and each one's greatest depth. Returns how many pixels were NaN.
  std::size_t (*decode_tiles)(const ImageView& image, const DepthDecoder& decoder, int row, float* to, float* deepest);
  // The (least, greatest) of each tile in one row of the pyramid's finest level.
  void (*bound_tiles)(const ShadowMap& map, int row, float* to);
  // Row y as `channels` floats a texel. Returns whether it is all grey.
  bool (*decode_cookie)(const Cookie& cookie, int channels, int y, float* to);

  void (*assign_tiles)(const LightTask& task, const Rings& rings, int row, int* patch_of_tile);
  float (*mean_light)(const LightTask& task);
  // Adds the light to the output.
  void (*shade_patch)(const LightTask& task, const Patch& patch, Scratch& scratch);
};

// Those that this processor runs, fastest first.
std::vector<Kernels> supported_kernels();

}  // namespace tyndall
