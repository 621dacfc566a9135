// Which texels of a shadow map a sample sees, and how much of each.
#if defined(TYNDALL_OPTICS_SHADOW_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_OPTICS_SHADOW_INL_H
#undef TYNDALL_OPTICS_SHADOW_INL_H
#else
#define TYNDALL_OPTICS_SHADOW_INL_H
#endif

#include "optics/projection-inl.h"

TYNDALL_KERNELS_BEGIN

// A place in the bordered map.
struct Texel {
  Float x, y;
};

TYNDALL_FN Texel texel_at(const ShadowMap& map, Float x, Float y) {
  const auto border = static_cast<float>(map.border);
  return {clamp(x, 0.F, static_cast<float>(map.width)) + border,
          clamp(y, 0.F, static_cast<float>(map.height)) + border};
}

TYNDALL_FN Float texels_between(const Projected& a, const Projected& b) { return max(abs(b.x - a.x), abs(b.y - a.y)); }

// The share of a box from `start` to start + width that lies over texel i, for a start in 0..1.
TYNDALL_FN Float box_share(Float start, float width, int i) {
  const auto edge = static_cast<float>(i);
  return max(min(start + width, edge + 1) - max(start, edge), 0.F) * (1 / width);
}

// Calls tap(share, nearness) for the texels under the square filter of a soft shadow, `taps` along each side.
// With `rows` above 0 it takes only that many, evenly spread.
template <class Tap>
TYNDALL_FN void for_each_box_tap(const ShadowMap& map, float softness, int taps, const Texel& centre, Tap tap,
                                 int rows = 0) {
  const float width = 2 * softness;
  const Float left = centre.x - softness;
  const Float top = centre.y - softness;
  const Int corner = to_int(top) * map.stride + to_int(left);
  const Float start_x = left - floor(left);
  const Float start_y = top - floor(top);
  for (int i = 0; i < taps; i += 4) {
    Float4 shares;
    for (int k = 0; k < 4; ++k) shares.v[k] = box_share(start_x, width, i + k);
    for (int row = 0; row < (rows > 0 ? rows : taps); ++row) {
      const int j = rows > 0 ? (2 * row + 1) * taps / (2 * rows) : row;
      const Float share = rows > 0 ? Float(1 / static_cast<float>(rows)) : box_share(start_y, width, j);
      const Float4 texels = gather4(map.texels + j * map.stride + i, corner);
      for (int k = 0; k < 3; ++k) tap(share * shares.v[k], texels.v[k]);
      if (i + 3 < taps) tap(share * shares.v[3], texels.v[3]);
    }
  }
}

// Runs of four texels on a golden-ratio lattice. It moves with the filter, so along a ray its errors average out.
template <class Tap>
TYNDALL_FN void for_each_lattice_tap(const ShadowMap& map, const Texel& centre, int runs, Tap tap) {
  const float share = 1 / static_cast<float>(runs);
  for (int i = 0; i < runs; ++i) {
    const float along = (static_cast<float>(i) + 0.5F) * share;
    const float turns = (static_cast<float>(i) - 0.5F * static_cast<float>(runs)) * 0.61803399F + 0.809017F;
    const Int x = to_int(centre.x + (map.softness * (2 * (turns - floorf(turns)) - 1) - 1.5F));
    const Int y = to_int(centre.y + map.softness * (2 * along - 1));
    const Float4 texels = gather4(map.texels, y * map.stride + x);
    for (const Float& texel : texels.v) tap(0.25F * share, texel);
  }
}

// A wide filter is too dear to take whole where an estimate will do.
TYNDALL_FN int rows_for_an_estimate(const ShadowMap& map) { return map.taps > 9 ? 4 : 0; }

// The same for a hard shadow along a stretch (dx, dy), at most a texel each way, by the length that lies in each texel.
// Stretches laid end to end integrate the map exactly, however thin its slits.
template <class Tap>
TYNDALL_FN void for_each_stretch_tap(const ShadowMap& map, const Texel& centre, Float dx, Float dy, Tap tap) {
  const Float width = clamp(abs(dx), 1e-6F, 1.F);
  const Float height = clamp(abs(dy), 1e-6F, 1.F);
  const Float left = centre.x - 0.5F * width;
  const Float top = centre.y - 0.5F * height;
  const Float in_left = min((floor(left) + 1.F - left) / width, 1.F);
  const Float in_top = min((floor(top) + 1.F - top) / height, 1.F);
  // Going down and right, the two shares start together; going up and right, at opposite ends.
  const Float top_left = select(dx * dy >= 0.F, min(in_left, in_top), max(in_left - (1.F - in_top), 0.F));
  const Float bottom_left = max(in_left - top_left, 0.F);
  const Int corner = to_int(top) * map.stride + to_int(left);
  const Float4 upper = gather4(map.texels, corner);
  const Float4 lower = gather4(map.texels + map.stride, corner);
  tap(top_left, upper.v[0]);
  tap(max(in_top - top_left, 0.F), upper.v[1]);
  tap(bottom_left, lower.v[0]);
  tap(max(1.F - in_top - bottom_left, 0.F), lower.v[1]);
}

// The taps of a step (dx, dy) centred on `place`. Their shares sum to 1.
template <class Tap>
TYNDALL_FN void for_each_tap(const ShadowMap& map, const Projected& place, Float dx, Float dy, Tap tap, int rows = 0) {
  const Texel centre = texel_at(map, place.x, place.y);
  if (map.taps == 0) {
    for_each_stretch_tap(map, centre, dx, dy, tap);
  } else if (map.taps > ShadowMap::kMostTaps) {
    for_each_lattice_tap(map, centre, rows > 0 ? 4 * rows : map.runs, tap);
  } else {
    for_each_box_tap(map, map.softness, map.taps, centre, tap, rows);
  }
}

// The share of a step that is nearer to the light than a blocker. Over the step the nearness changes by 1 / steepness.
TYNDALL_FN Float lit_share(Float middle, Float steepness, Float blocker) {
  return saturate((middle - blocker) * steepness + 0.5F);
}

TYNDALL_FN Float steepness_of(Float change) { return 1.F / max(abs(change), 1e-30F); }

struct Blockers {
  Float farthest, nearest;  // as nearness
};

// Bounds on every texel that a sample between `a` and `b` can tap, or that is within `margin` texels of one.
TYNDALL_FN Blockers blockers_between(const ShadowMap& map, const Projected& a, const Projected& b, Float margin = 0.F) {
  const Texel from = texel_at(map, a.x, a.y);
  const Texel to = texel_at(map, b.x, b.y);
  const Float reach = map.softness + 0.5F + margin;
  const Float size = max(abs(to.x - from.x), abs(to.y - from.y)) + 2 * reach;
  // At the first level whose tiles are larger than the box, it touches at most two by two.
  const Int exponent = (to_bits(size) >> 23) - 126;
  const Int level = min(max(exponent - ShadowMap::kTileShift, Int(0)), Int(map.levels - 1));
  const Float per_texel = from_bits((Int(127 - ShadowMap::kTileShift) - level) << 23);
  const Int column = to_int(max(min(from.x, to.x) - reach, 0.F) * per_texel);
  const Int row = to_int(max(min(from.y, to.y) - reach, 0.F) * per_texel) + to_int(lookup16(map.level_row, level));
  const Int index = row * map.pyramid_stride + (column << 1);
  const Float4 upper = gather4(map.pyramid, index);
  const Float4 lower = gather4(map.pyramid + map.pyramid_stride, index);
  return {min(min(upper.v[0], upper.v[2]), min(lower.v[0], lower.v[2])),
          max(max(upper.v[1], upper.v[3]), max(lower.v[1], lower.v[3]))};
}

TYNDALL_KERNELS_END

#endif
