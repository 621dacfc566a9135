// The shadows of a soft source, from one shadow map.
//
// The silhouettes around a light ray set how wide the penumbra is at each depth. Blockers well in front of a point are
// averaged over that width, from a pyramid. Those just in front of it, such as the floor that it rests on, cast no
// penumbra so wide, and are tested as if the source were small.
#if defined(TYNDALL_OPTICS_PENUMBRA_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_OPTICS_PENUMBRA_INL_H
#undef TYNDALL_OPTICS_PENUMBRA_INL_H
#else
#define TYNDALL_OPTICS_PENUMBRA_INL_H
#endif

#include "optics/shadow-inl.h"

TYNDALL_KERNELS_BEGIN

// The size of one of the penumbra's levels.
struct Level {
  Float per_texel;
  Float width, height;
  Int first;
};

TYNDALL_FN Level level_of(const ShadowMap& map, Int level) {
  const Float per_texel = from_bits((Int(127) - level) << 23);
  return {per_texel, ceil(per_texel * static_cast<float>(map.width)), ceil(per_texel * static_cast<float>(map.height)),
          to_int(lookup16(map.penumbra.level_row, level)) * map.penumbra.stride};
}

// The texel in a whole column and row, which are held to the level.
TYNDALL_FN Float4 level_texel(const float* pyramid, const Level& level, Float column, Float row) {
  const Int x = to_int(clamp(column, 0.F, level.width - 1.F));
  const Int y = to_int(clamp(row, 0.F, level.height - 1.F));
  return gather4(pyramid, (level.first + y * to_int(level.width) + x) << 2);
}

// Calls tap(share, texel) for the four around a place in the shadow map.
template <class Tap>
TYNDALL_FN void for_each_bilinear_tap(const float* pyramid, const Level& level, Float x, Float y, Tap tap) {
  const Float column = clamp(x * level.per_texel - 0.5F, 0.F, level.width - 1.F);
  const Float row = clamp(y * level.per_texel - 0.5F, 0.F, level.height - 1.F);
  const Float across = column - floor(column);
  const Float down = row - floor(row);
  const Int width = to_int(level.width);
  const Int corner = (level.first + to_int(row) * width + to_int(column)) << 2;
  const Int right = select(across > 0.F, Int(4), Int(0));
  const Int below = corner + select(down > 0.F, width << 2, Int(0));
  tap((1.F - across) * (1.F - down), gather4(pyramid, corner));
  tap(across * (1.F - down), gather4(pyramid, corner + right));
  tap((1.F - across) * down, gather4(pyramid, below));
  tap(across * down, gather4(pyramid, below + right));
}

// The nearness of the silhouettes around a light ray, and of what lies behind them.
struct Silhouette {
  Float front, back;
};

TYNDALL_FN Silhouette silhouette_at(const ShadowMap& map, const Projected& place) {
  const Level level = level_of(map, Penumbra::kEdgeLevel);
  const Float4 sums = level_texel(map.penumbra.edges, level, place.x * level.per_texel, place.y * level.per_texel);
  const Mask found = sums.v[0] > 1e-25F;
  const Float inverse = 1.F / max(sums.v[0], 1e-25F);
  return {select(found, sums.v[1] * inverse, map.penumbra.deepest),
          select(found, sums.v[2] * inverse, map.penumbra.deepest)};
}

// In texels, at `nearness` behind a blocker at `front`.
TYNDALL_FN Float penumbra_radius(const Penumbra& penumbra, bool sun, Float front, Float nearness) {
  Float radius = penumbra.per_nearness * (front - nearness);
  if (penumbra.per_depth > 0) radius += penumbra.per_depth * (sun ? -nearness : 1.F / max(nearness, 1e-15F));
  return where(nearness < front, clamp(radius, 0.F, Penumbra::kWidest));
}

// Beyond how many texels from a stretch no blocker matters to it.
TYNDALL_FN Float penumbra_margin(const Beam& beam, const Projected& a, const Projected& b, Float farthest) {
  if (beam.shadow.penumbra.layers == nullptr) return 0.F;
  const Float front = max(silhouette_at(beam.shadow, a).front, silhouette_at(beam.shadow, b).front);
  return 2.5F * penumbra_radius(beam.shadow.penumbra, beam.sun, front, farthest) + 2.F;
}

// Blockers nearer than this are blurred. Those close to the surface behind the silhouettes never are.
TYNDALL_FN Float blurred_from(const Silhouette& silhouette, Float nearness) {
  const Float from = max(nearness, silhouette.back);
  return from + 0.3F * max(silhouette.front - from, 0.F);
}

// `lit` is the share of the shadow map's own filter that is lit at `nearness`, and `open` the share that is lit at
// blurred_from() it.
TYNDALL_FN Float soft_visibility(const Beam& beam, const Projected& place, const Silhouette& silhouette, Float nearness,
                                 Float lit, Float open) {
  const ShadowMap& map = beam.shadow;
  // Widths go by variance: a disc's is R^2 / 4, a box's s^2 / 3, and level l's, read bilinearly, 4^l 5 / 12.
  const Float added = 0.6F * square(penumbra_radius(beam.shadow.penumbra, beam.sun, silhouette.front, nearness));
  if (!any(added > 0.01F)) return lit;
  const float own = 0.8F * map.softness * map.softness + 0.2F;
  const Float variance = max(added + own, 4.F);
  const Int level = min(((to_bits(variance) >> 23) - 127) >> 1, Int(map.penumbra.top_level - 1));
  const Float upper = saturate((variance * from_bits((Int(127) - (level << 1)) << 23) - 1.F) * (1.F / 3));

  const Float limit = blurred_from(silhouette, nearness);
  Float wide = 0.F;
  for (int i = 0; i < 2; ++i) {
    const Float weight = i == 0 ? 1.F - upper : upper;
    if (!any(weight > 0.F)) continue;
    for_each_bilinear_tap(map.penumbra.layers, level_of(map, level + i), place.x, place.y,
                          [&](Float share, const Float4& texel) TYNDALL_LAMBDA {
                            wide += weight * share *
                                    select(texel.v[1] <= limit, 1.F, where(texel.v[2] <= limit, 1.F - texel.v[0]));
                          });
  }
  const Float past_the_rest = select(open > 1e-4F, lit / max(open, 1e-4F), 1.F);
  return lerp(lit, wide * past_the_rest, saturate(added * (1 / (own < 3 ? 4 - own : 1.F))));
}

// The share of the light that reaches a point. `lit_before(nearness)` is the same for a small source.
template <class LitBefore>
TYNDALL_FN Float visibility_through(const Beam& beam, const Projected& place, LitBefore lit_before) {
  const Float lit = lit_before(place.nearness);
  if (beam.shadow.penumbra.layers == nullptr) return lit;
  const Silhouette silhouette = silhouette_at(beam.shadow, place);
  return soft_visibility(beam, place, silhouette, place.nearness, lit,
                         lit_before(blurred_from(silhouette, place.nearness)));
}

// With the depth test averaged over a square of half-width `softness`.
TYNDALL_FN Float visibility(const Beam& beam, const Vector3& point, float softness) {
  const ShadowMap& map = beam.shadow;
  if (map.texels == nullptr) return 1.F;
  const Projected place = project(beam, map.projection, point);
  const Texel centre = texel_at(map, place.x, place.y);
  return visibility_through(beam, place, [&](Float nearness) TYNDALL_LAMBDA {
    if (softness < 1e-3F)
      return where(nearness >= gather(map.texels, to_int(centre.y) * map.stride + to_int(centre.x)), 1.F);
    Float lit = 0.F;
    for_each_box_tap(map, softness, static_cast<int>(2 * softness + 1.999F), centre,
                     [&](Float share, Float blocker) TYNDALL_LAMBDA { lit += where(nearness >= blocker, share); });
    return lit;
  });
}

TYNDALL_KERNELS_END

#endif
