// From the caller's shadow map and cookie to the forms that the kernels read.
#if defined(TYNDALL_PASSES_MAPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_PASSES_MAPS_INL_H
#undef TYNDALL_PASSES_MAPS_INL_H
#else
#define TYNDALL_PASSES_MAPS_INL_H
#endif

#include "optics/cookie-inl.h"
#include "optics/shadow-inl.h"
#include "passes/pixels-inl.h"

TYNDALL_KERNELS_BEGIN

TYNDALL_FN void run_pass(const CountLayers& pass, const Run& run) {
  Float depths[9];
  Float least = kSkyDepth;
  Float most = 0.F;
  for (int k = 0; k < 9; ++k) {
    depths[k] = load_depths(pass.source, {run.x + (k % 3 - 1) * pass.reach,
                                          run.y * CountLayers::kStride + (k / 3 - 1) * pass.reach, run.count});
    least = min(least, depths[k]);
    most = max(most, depths[k]);
  }
  const Float gap = pass.sun ? Float(pass.gap) : pass.gap * least;
  Mask layered = least < 0.F;
  for (const Float& depth : depths) layered = layered | (min(depth - least, most - depth) > gap);
  // On a steep slope, opposite taps have the middle one for their mean.
  Float bend = 0.F;
  for (int k = 0; k < 4; ++k) bend = max(bend, abs(depths[k] - 2.F * depths[4] + depths[8 - k]));
  add_to(pass.count, count(layered & (bend > gap) & run.active()));
}

TYNDALL_FN void run_pass(const DecodeShadow& pass, const Run& run) {
  const ShadowMap& map = pass.map;
  const Float depth = load_depths(pass.source, {run.x - map.border, run.y - map.border, run.count});
  store_strided(pass.texels + run.y * map.stride + run.x, 1, run.count, nearness_of(pass.sun, depth + pass.bias));
}

// Seen from farther back, a blocker shrinks toward the light's axis, and its nearness with it, by this.
TYNDALL_FN Float shrinkage(const ProjectFromLens& pass, Float nearness) { return 1.F + pass.setback * nearness; }

TYNDALL_FN Float scaled_about(float axis, Float place, int size, Float scale) {
  return clamp((place + (0.5F - axis)) * scale + axis, 0.F, static_cast<float>(size - 1));
}

TYNDALL_FN void run_pass(const ProjectFromLens& pass, const Run& run) {
  const ShadowMap& map = pass.map;
  const Float nearness =
      load_strided(map.texels + (run.y + map.border) * map.stride + run.x + map.border, 1, run.count);
  const Float scale = 1.F / shrinkage(pass, nearness);
  const Int x = to_int(scaled_about(map.axis_x, run.columns(), map.width, scale));
  const Int y = to_int(scaled_about(map.axis_y, run.row(), map.height, scale));
  raise(pass.projected, y * map.width + x, nearness * scale);
}

// A hole looks past what the lamp saw. It takes the farthest of the surfaces that would be seen there from the lamp.
TYNDALL_FN void run_pass(const FillFromLens& pass, const Run& run) {
  const ShadowMap& map = pass.projection.map;
  const auto border = static_cast<float>(map.border);
  const Float x = clamp(run.columns() - border, 0.F, static_cast<float>(map.width - 1));
  const Float y = clamp(run.row() - border, 0.F, static_cast<float>(map.height - 1));
  Float nearness = gather(pass.projection.projected, to_int(y) * map.width + to_int(x));
  if (any(nearness < 0.F)) {
    Float guess = 0.F;
    Float farthest = kSkyDepth;
    for (int i = 0; i < 3; ++i) {
      const Float scale = shrinkage(pass.projection, guess);
      const Int column = to_int(scaled_about(map.axis_x, x, map.width, scale)) + map.border;
      const Int row = to_int(scaled_about(map.axis_y, y, map.height, scale)) + map.border;
      guess = gather(map.texels, row * map.stride + column);
      farthest = min(farthest, guess);
    }
    nearness = select(nearness < 0.F, farthest / shrinkage(pass.projection, farthest), nearness);
  }
  store_strided(pass.texels + run.y * map.stride + run.x, 1, run.count, nearness);
}

// Spare tiles bound nothing. They are there since look-ups take two by two.
TYNDALL_FN void run_pass(const BoundTiles& pass, const Run& run) {
  constexpr int kSide = 1 << ShadowMap::kTileShift;
  const ShadowMap& map = pass.map;
  const auto row_of = [&](int level, int y) TYNDALL_LAMBDA {
    return pass.pyramid + (static_cast<int>(map.level_row[level]) + y) * map.pyramid_stride;
  };
  const Int column = min(lane_index() + run.x, Int(pass.columns - 1));
  Float least = kSkyDepth;
  Float greatest = -kSkyDepth;
  for (int i = 0; i < 2 && run.y < pass.rows && pass.level > 0; ++i) {
    const Float4 pairs = gather4(row_of(pass.level - 1, 2 * run.y + i), column << 2);
    least = min(least, min(pairs.v[0], pairs.v[2]));
    greatest = max(greatest, max(pairs.v[1], pairs.v[3]));
  }
  for (int i = 0; i < 2 * kSide && run.y < pass.rows && pass.level == 0; ++i) {
    const int y = held_to(run.y * kSide + i / 2, map.height + 2 * map.border);
    const Float4 texels = gather4(map.texels + y * map.stride + i % 2 * 4, column * kSide);
    least = min(least, min(min(texels.v[0], texels.v[1]), min(texels.v[2], texels.v[3])));
    greatest = max(greatest, max(max(texels.v[0], texels.v[1]), max(texels.v[2], texels.v[3])));
  }
  const Mask spare = Int(pass.columns - 1) < lane_index() + run.x;
  store_pairs(row_of(pass.level, run.y) + 2 * run.x, run.count, select(spare, kSkyDepth, least),
              select(spare, -kSkyDepth, greatest));
}

TYNDALL_FN Float4 load_multipliers(const CookieImage& source, const Run& run) {
  Float4 texel = load_colors(source.image, run);
  if (source.image.channels == 3) texel.v[3] = luminance(texel.v[0], texel.v[1], texel.v[2]);
  for (int c = 0; c < 3; ++c)
    texel.v[c] = cookie_multiplier(source.strength, source.color_strength, texel.v[c], texel.v[3]);
  return texel;
}

TYNDALL_FN void run_pass(const FindColor& pass, const Run& run) {
  const Float4 texel = load_multipliers(pass.source, run);
  if (any(abs(texel.v[0] - texel.v[1]) + abs(texel.v[0] - texel.v[2]) > 0.F)) set_flag(pass.found);
}

TYNDALL_FN void run_pass(const DecodeCookie& pass, const Run& run) {
  const Float4 texel = load_multipliers(pass.source, {run.x - 1, run.y - 1, run.count});
  Float pair[2] = {texel.v[0], texel.v[0]};
  if (pass.channels == 1) {
    pair[1] = load_multipliers(pass.source, {run.x - 1, run.y, run.count}).v[0];
  } else {
    pack_color(texel, pair);
  }
  store_pairs(pass.texels + 2 * (run.y * (pass.source.image.width + 2) + run.x), run.count, pair[0], pair[1]);
}

TYNDALL_KERNELS_END

#endif
