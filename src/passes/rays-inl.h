// From the caller's depth pass to a frame's rays.
#if defined(TYNDALL_PASSES_RAYS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_PASSES_RAYS_INL_H
#undef TYNDALL_PASSES_RAYS_INL_H
#else
#define TYNDALL_PASSES_RAYS_INL_H
#endif

#include "passes/pixels-inl.h"

TYNDALL_KERNELS_BEGIN

TYNDALL_FN void run_pass(const DecodeDepth& pass, const Run& run) {
  const ImageView& image = pass.source.image;
  const Mask inside = lane_index() < (run.y < image.height ? image.width - run.x : 0);
  store_pixels(pass.depths, run, 0, where(inside, load_depths(pass.source, run)));
}

TYNDALL_FN void run_pass(const HideSampled& pass, const Run& run) {
  for (int i = run.x; i < run.x + run.count; ++i) {
    const float* const sample = pass.rays.samples + 4 * i;
    if (i > 0 && sample[-4] == sample[0] && sample[-3] == sample[1]) continue;
    *pass.rays.depths.at(static_cast<int>(sample[0]), static_cast<int>(sample[1])) = 0;
  }
}

// Lanes are tiles. Each is judged with the next column and row, which its lattice shares.
TYNDALL_FN void run_pass(const MeasureTiles& pass, const Run& run) {
  constexpr float kFlatness = 3e-3F;
  const Rays& rays = pass.rays;
  Float deepest = 0.F;
  Float shallowest = kSkyDepth;
  Float nearness[kTileSide + 1][kTileSide + 1];
  for (int y = 0; y <= kTileSide; ++y) {
    const float* const row = rays.depths.at(kTileSide * run.x, kTileSide * run.y + y);
    const Float4 own = load4(row);
    for (int x = 0; x <= kTileSide; ++x) {
      const Float depth = x < kTileSide ? own.v[x] : load4(row + kTileSide).v[0];
      if (x < kTileSide && y < kTileSide) deepest = max(deepest, select(depth > 0.F, depth, kSkyDepth));
      shallowest = min(shallowest, depth);
      nearness[y][x] = 1.F / clamp(depth, 1e-15F, pass.far);
    }
  }
  Float bend = 0.F;
  for (int a = 0; a <= kTileSide; ++a) {
    for (int b = 1; b < kTileSide; b += 2) {
      bend = max(bend, abs(nearness[a][b - 1] - 2.F * nearness[a][b] + nearness[a][b + 1]));
      if (a % 2 == 0) bend = max(bend, abs(nearness[b - 1][a] - 2.F * nearness[b][a] + nearness[b + 1][a]));
    }
  }
  const int tile = run.y * rays.grid.columns + run.x;
  store_strided(rays.deepest + tile, 1, run.count, deepest);
  store_strided(rays.flat + tile, 1, run.count, where((shallowest > 0.F) & (bend < kFlatness * nearness[2][2]), 1.F));
}

TYNDALL_KERNELS_END

#endif
