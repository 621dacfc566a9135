// The shadows of a soft source, from one shadow map.
//
// Each blocker is blurred by its own distance from the point. The hard shadow is corrected a level of a pyramid at a
// time: blockers far enough in front to need that level have their finer outline swapped for the level's own.
#if defined(TYNDALL_OPTICS_PENUMBRA_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_OPTICS_PENUMBRA_INL_H
#undef TYNDALL_OPTICS_PENUMBRA_INL_H
#else
#define TYNDALL_OPTICS_PENUMBRA_INL_H
#endif

#include "optics/shadow-inl.h"

TYNDALL_KERNELS_BEGIN

// The blockers under a filter, as two layers.
struct Depths {
  Float near_share, near, far;

  [[nodiscard]] TYNDALL_FN Float beyond(Float nearness) const {
    return select(near <= nearness, 1.F, where(far <= nearness, 1.F - near_share));
  }
};

// Divides blockers halfway between the nearest and the farthest. About their mean, a surface that most of them show
// would be cut in two, and the rest lost in its farther half. for_each(tap) calls tap(share, nearness) for each, and
// the shares sum to 1.
template <class ForEach>
TYNDALL_FN Depths two_layers(ForEach for_each) {
  Float mean = 0.F;
  Float least = kSkyDepth;
  Float most = -kSkyDepth;
  for_each([&](Float share, Float nearness) TYNDALL_LAMBDA {
    mean += share * nearness;
    least = min(least, select(share > 1e-3F, nearness, kSkyDepth));
    most = max(most, select(share > 1e-3F, nearness, -kSkyDepth));
  });
  const Float middle = 0.5F * (least + most);
  Float near_share = 0.F;
  Float above = 0.F;
  for_each([&](Float share, Float nearness) TYNDALL_LAMBDA {
    const Float part = where(nearness > middle, share);
    near_share += part;
    above += part * (nearness - mean);
  });
  near_share = min(near_share, 1.F);
  return {near_share, mean + above / max(near_share, 1e-3F), mean - above / max(1.F - near_share, 1e-3F)};
}

// The texel in a whole column and row, which are held to the level.
TYNDALL_FN Float4 level_texel(const ShadowMap& map, int level, Int column, Int row) {
  const int width = Penumbra::level_size(map.width, level);
  const Int x = min(max(column, Int(0)), Int(width - 1));
  const Int y = min(max(row, Int(0)), Int(Penumbra::level_size(map.height, level) - 1));
  return gather4(map.penumbra.layers + 4 * map.penumbra.level_start[level], (y * width + x) << 2);
}

TYNDALL_FN Depths layers_at(const ShadowMap& map, int level, const Projected& place) {
  const float per_texel = 1 / static_cast<float>(1 << level);
  // Counted from a texel before the first, so as not to be negative.
  const Float x = clamp(place.x, 0.F, static_cast<float>(map.width)) * per_texel + 0.5F;
  const Float y = clamp(place.y, 0.F, static_cast<float>(map.height)) * per_texel + 0.5F;
  const Float across = x - floor(x);
  const Float down = y - floor(y);
  Float4 texels[4];
  for (int k = 0; k < 4; ++k) {
    Float4& texel = texels[k] = level_texel(map, level, to_int(x) + (k % 2 - 1), to_int(y) + (k / 2 - 1));
    const Float share = (k % 2 == 0 ? 1.F - across : across) * (k < 2 ? 1.F - down : down);
    texel.v[0] *= share;
    texel.v[3] = share - texel.v[0];
  }
  return two_layers([&](auto tap) TYNDALL_LAMBDA {
    for (const Float4& texel : texels) {
      tap(texel.v[0], texel.v[1]);
      tap(texel.v[3], texel.v[2]);
    }
  });
}

// How the blur at a point grows with the gap in nearness to a blocker: as the lesser of two lines.
struct Blur {
  Float at_contact;  // in texels
  Float most_per_nearness;

  Blur() = default;
  // `rise` is the change of nearness for each texel of a surface that the point is on, which must not shade itself.
  TYNDALL_FN Blur(const Beam& beam, Float nearness, Float rise = 0.F) {
    const Float depth = beam.sun ? max(-nearness, 0.F) : 1.F / max(nearness, 1e-15F);
    at_contact = beam.shadow.penumbra.per_depth * depth;
    most_per_nearness = beam.sun ? Float(beam.shadow.penumbra.most_per_gap)
                                 : max(beam.shadow.penumbra.most_per_gap * depth, beam.shadow.penumbra.per_nearness);
    most_per_nearness = most_per_nearness / max(5.F * rise * most_per_nearness, 1.F);
  }
  [[nodiscard]] TYNDALL_FN Float radius(const Penumbra& penumbra, Float gap) const {
    return min(at_contact + penumbra.per_nearness * gap, most_per_nearness * gap);
  }
};

TYNDALL_FN float nearest_blocker(const ShadowMap& map) {
  return map.pyramid[static_cast<int>(map.level_row[map.levels - 1]) * map.pyramid_stride + 1];
}

// Bounds on every blocker that can shade the stretch from `a` to `b`, as far as `farthest` from the light.
TYNDALL_FN Blockers blockers_around(const Beam& beam, const Projected& a, const Projected& b, Float farthest) {
  const ShadowMap& map = beam.shadow;
  if (map.penumbra.layers == nullptr) return blockers_between(map, a, b);
  const Blur blur(beam, farthest);
  Blockers bounds{0.F, nearest_blocker(map)};
  for (int i = 0; i < 2; ++i) {
    const Float radius =
        clamp(blur.radius(map.penumbra, bounds.nearest - farthest), 0.F, 2.F * (1 << Penumbra::kTopLevel));
    bounds = blockers_between(map, a, b, 2.5F * radius + 3.F);
  }
  return bounds;
}

// Turns `lit`, a small source's visibility at `Count` points along a light ray, into the soft source's. `finest` is
// what lies under the shadow map's own filter, and no blocker that matters is nearer than `nearest`.
template <int Count>
TYNDALL_FN void soften(const Beam& beam, const Projected& place, Depths finest, Float nearest,
                       const Float (&nearness)[Count], Float (&lit)[Count], Float rise = 0.F) {
  constexpr float kDoubt = 0.03F;
  const Penumbra& penumbra = beam.shadow.penumbra;
  Blur blurs[Count];
  Float widest = 0.F;
  for (int i = 0; i < Count; ++i) {
    blurs[i] = Blur(beam, nearness[i], rise);
    widest = max(widest, blurs[i].radius(penumbra, nearest - nearness[i]));
  }
  // Widths go by variance: a disc's is R^2 / 4, a box's s^2 / 3, and level l's, read bilinearly, 4^l 5 / 12.
  const float own = 0.8F * beam.shadow.softness * beam.shadow.softness + 0.2F;
  float finer_radius = 0;
  for (int level = 1; level <= Penumbra::kTopLevel && any(widest > finer_radius); ++level) {
    const float added = static_cast<float>(1 << 2 * level) - own;
    if (added < 1) continue;
    const float radius = sqrtf(added / 0.57F);
    const Depths coarse = layers_at(beam.shadow, level, place);
    for (int i = 0; i < Count; ++i) {
      const auto need = [&](Float blocker) TYNDALL_LAMBDA {
        return saturate((blurs[i].radius(penumbra, blocker - nearness[i]) - finer_radius) *
                        (1 / (radius - finer_radius)));
      };
      const Float needs[4] = {need(finest.far), need(finest.near), need(coarse.far), need(coarse.near)};
      const Float change = lerp(needs[0], needs[1], finest.near_share) - lerp(needs[2], needs[3], coarse.near_share);
      if (!any(abs(change) > 0.F)) continue;
      const auto unaffected = [](const Depths& layers, const Float* need_of) TYNDALL_LAMBDA {
        return lerp(where(need_of[0] <= 0.F, 1.F), where(need_of[1] <= 0.F, 1.F), layers.near_share);
      };
      // What gets past the other blockers. Where these hide them, it is judged from what shows around.
      // The margin keeps a sloping surface from hiding its own points.
      const Float open = coarse.beyond(nearness[i] + 0.4F * radius / blurs[i].most_per_nearness);
      const Float around = (open + 1e-3F) / (unaffected(coarse, needs + 2) + 1e-3F);
      const Float past = min((lit[i] + kDoubt * around) / (unaffected(finest, needs) + kDoubt), 1.F);
      // A blend of two widths lies between them. Without that, blockers that hide each other would let light through.
      lit[i] = select(
          widest > finer_radius,
          clamp(lit[i] + past * change, min(lit[i], open), max(lit[i], max(open, unaffected(coarse, needs + 2)))),
          lit[i]);
    }
    finest = coarse;
    finer_radius = radius;
  }
}

TYNDALL_BIG_FN Float soften_point(const Beam& beam, const Projected& place, const Depths& finest, Float lit,
                                  Float rise) {
  const Float nearness[1] = {place.nearness};
  Float result[1] = {lit};
  soften(beam, place, finest, nearest_blocker(beam.shadow), nearness, result, rise);
  return result[0];
}

// The share of the light that reaches a point, given `lit` for a small source and the taps that gave it.
template <class ForEach>
TYNDALL_FN Float softened(const Beam& beam, const Projected& place, Float lit, ForEach for_each, Float rise = 0.F) {
  const Penumbra& penumbra = beam.shadow.penumbra;
  if (penumbra.layers == nullptr) return lit;
  const Depths finest = two_layers([&](auto tap) TYNDALL_LAMBDA {
    for_each([&](Float share, Float blocker) TYNDALL_LAMBDA { tap(share, max(blocker, penumbra.deepest)); });
  });
  return soften_point(beam, place, finest, lit, rise);
}

// With the depth test averaged over a square of half-width `softness`.
TYNDALL_FN Float visibility(const Beam& beam, const Vector3& point, float softness, Float rise = 0.F) {
  const ShadowMap& map = beam.shadow;
  if (map.texels == nullptr) return 1.F;
  const Projected place = project(beam, map.projection, point);
  const Texel centre = texel_at(map, place.x, place.y);
  const auto for_each = [&](auto tap) TYNDALL_LAMBDA {
    if (softness < 1e-3F) return tap(1.F, gather(map.texels, to_int(centre.y) * map.stride + to_int(centre.x)));
    for_each_box_tap(map, softness, static_cast<int>(2 * softness + 1.999F), centre, tap);
  };
  Float lit = 0.F;
  for_each([&](Float share, Float blocker) TYNDALL_LAMBDA { lit += where(place.nearness >= blocker, share); });
  return softened(beam, place, lit, for_each, rise);
}

TYNDALL_KERNELS_END

#endif
