// The vectorised half of the CPU back end: one table of functions for each instruction set.
#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "backends/cpu/buffer.h"
#include "backends/cpu/patches.h"
#include "passes/passes.h"

namespace tyndall {

// What all the patches of one light share.
struct LightTask {
  Beam beam;
  Settings settings;
  Rays rays;
  const float* choices = nullptr;  // for each tile
  Lattice lattice;                 // with no points once they have been used
  MutableImageView output;
  Rect region;
  float mean_light = 0;  // over the frame, roughly, summed over the channels
  const std::atomic<bool>* cancel = nullptr;

  [[nodiscard]] bool cancelled() const { return cancel != nullptr && cancel->load(std::memory_order_relaxed); }
};

// One thread's working memory.
struct Scratch {
  // For each of a patch's samples:
  Buffer<float> spans;        // x, y, start, end
  Buffer<float> coordinates;  // azimuth, elevation, first and last light ray
  Buffer<float> surfaces;     // for a soft holdout
  Buffer<float> lights;       // RGB, and the doubt
  Buffer<float> weights;      // of the plate's extra samples alone
  // For each that the light can reach, in the order of shading:
  Buffer<int> order, keys, sorted;
  std::vector<int> starts;
  // For a wedge:
  Buffer<float> steps, prefixes, tables, factors, open_steps, moments, block_rows, block_states, whole_cells;
  Buffer<int> met_steps;
  std::vector<char> readings;
};

struct Kernels {
  const char* target;

  // One row of a pass.
  void (*run_row)(const GridPass& pass, int y, int left, int right);
  void (*assign_tiles)(const LightTask& task, const Rings& rings, int row, TileRow& listed);
  float (*mean_light)(const LightTask& task);
  // Adds the light to the output.
  void (*shade_patch)(const LightTask& task, const Patch& patch, Scratch& scratch);
};

// Those that this processor runs, fastest first.
std::vector<Kernels> supported_kernels();

}  // namespace tyndall
