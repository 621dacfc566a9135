// How far the light of one cell reaches, as a few steps. Lanes are slices.
#if defined(TYNDALL_METHODS_EPIPOLAR_VISIBILITY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_EPIPOLAR_VISIBILITY_INL_H
#undef TYNDALL_METHODS_EPIPOLAR_VISIBILITY_INL_H
#else
#define TYNDALL_METHODS_EPIPOLAR_VISIBILITY_INL_H
#endif

#include "methods/epipolar/wedge.h"
#include "optics/penumbra-inl.h"

TYNDALL_KERNELS_BEGIN

// Each share of the light reaches as far as its blocker, a nearness in the shadow map.
template <int Steps>
struct Visibility {
  Float blocker[Steps];
  Float share[Steps];
};

// Reduces a cell's taps to two steps: those beyond their mean and those before it. This is exact at a silhouette, and
// on a slope it keeps both the mean and the light lost at the surface.
TYNDALL_FN Visibility<kHardSteps> hard_steps(const Beam& beam, const Projected& texel, Float dx, Float dy,
                                             const Blockers& view) {
  const auto in_view = [&](Float blocker) TYNDALL_LAMBDA { return min(max(blocker, view.farthest), view.nearest); };
  // On the CPU, where gathers are dear, a small filter's taps are kept for the second pass.
  constexpr int kKeptSide = kLanes > 1 ? 4 : 1;
  Float kept[kKeptSide * kKeptSide][2];
  int taps = 0;
  // Sums are taken from `nearest`, so that a step that is wholly hidden is exactly 0.
  Float mean = 0.F;
  for_each_tap(beam.shadow, texel, dx, dy, [&](Float tap, Float blocker) TYNDALL_LAMBDA {
    Float* const pair = kept[taps++ & (kKeptSide * kKeptSide - 1)];
    pair[0] = tap;
    pair[1] = in_view(blocker) - view.nearest;
    mean += tap * pair[1];
  });
  Visibility<kHardSteps> steps{{0.F, 0.F}, {0.F, 0.F}};
  if (!any(mean < 0.F)) return steps;
  const auto divide = [&](Float tap, Float nearness) TYNDALL_LAMBDA {
    const Float far = where(nearness <= mean, tap);
    steps.share[0] += far;
    steps.blocker[0] += far * nearness;
    steps.share[1] += tap - far;
    steps.blocker[1] += (tap - far) * nearness;
  };
  if (kKeptSide > 1 && beam.shadow.taps <= kKeptSide) {
    for (int i = 0; i < taps; ++i) divide(kept[i][0], kept[i][1]);
  } else {
    for_each_tap(beam.shadow, texel, dx, dy,
                 [&](Float tap, Float blocker) TYNDALL_LAMBDA { divide(tap, in_view(blocker) - view.nearest); });
  }
  for (int k = 0; k < kHardSteps; ++k) {
    steps.share[k] = where(steps.blocker[k] < 0.F, steps.share[k]);
    steps.blocker[k] = view.nearest + steps.blocker[k] / max(steps.share[k], 1e-20F);
  }
  return steps;
}

// Between the blocker and the surface that ends the light ray, a penumbra's smooth change becomes a stair of four
// treads. `phase`, in 0..1, moves the risers from cell to cell, so that their sum is smooth again. `hard` must hold the
// blockers that are too near to be in view, as those cast penumbrae too.
TYNDALL_BIG_FN Visibility<kSoftSteps> soft_steps(const Beam& beam, const Projected& texel,
                                                 const Visibility<kHardSteps>& hard, const Blockers& view,
                                                 float phase) {
  constexpr int kRisers = kSoftSteps - 2;
  const Silhouette silhouette = silhouette_at(beam.shadow, texel);
  const Float receiving =
      max(blurred_from(silhouette, silhouette.back), view.farthest + 1e-3F * (view.nearest - view.farthest));
  Float entry = silhouette.front;
  Float receives = 0.F;
  Float exit = 0.F;
  Float casts[kHardSteps];
  for (int k = 0; k < kHardSteps; ++k) {
    casts[k] = where(hard.blocker[k] > receiving, hard.share[k]);
    entry = select(casts[k] > 1e-3F, max(entry, hard.blocker[k]), entry);
    receives += hard.share[k] - casts[k];
    exit += (hard.share[k] - casts[k]) * hard.blocker[k];
  }
  const Mask ends = receives > 1e-3F;
  exit = select(ends, exit / max(receives, 1e-3F), view.farthest);
  entry = max(entry, exit);
  const Float top = min(entry, view.nearest);
  const Float beyond = silhouette.back - 0.25F * (silhouette.front - silhouette.back);
  const Float bottom = min(max(select(ends, max(exit, beyond), beyond), view.farthest), top);
  const auto lit_before = [&](Float nearness) TYNDALL_LAMBDA {
    Float lit = receives;
    for (int k = 0; k < kHardSteps; ++k) lit += where(hard.blocker[k] < nearness, casts[k]);
    return lit;
  };

  // A blocker part of the way down starts a shadow of its own, so it takes the nearest riser.
  const Float onset = (top - select(casts[0] > 1e-3F, hard.blocker[0], hard.blocker[1])) / max(top - bottom, 1e-30F);
  const Mask has_onset = (receives < 0.5F) & (onset > 1e-3F) & (onset < 1.F);
  const Float taken = clamp(floor(onset * kRisers - phase + 0.5F), 0.F, kRisers - 1.F);

  Visibility<kSoftSteps> steps;
  Float lit = 1.F;
  Float from = 0.F;
  for (int k = 0; k <= kRisers; ++k) {
    const Float even = k < kRisers ? (static_cast<float>(k) + phase) / kRisers : 1;
    const Float to = select(has_onset & (abs(taken - static_cast<float>(k)) < 0.5F), onset, even);
    const Float nearness = lerp(top, bottom, 0.5F * (from + to));
    const Float tread = soft_visibility(beam, texel, silhouette, nearness, lit_before(nearness),
                                        lit_before(blurred_from(silhouette, nearness)));
    steps.blocker[k] = k == 0 ? entry : lerp(top, bottom, from);
    // Tiny steps are left to the next, as each one that is open costs every ray of its strip.
    steps.share[k] = where((abs(lit - tread) > 4e-3F * (lit + tread)), lit - tread);
    lit = lit - steps.share[k];
    from = to;
  }
  steps.blocker[kRisers + 1] = exit;
  steps.share[kRisers + 1] = lit;
  for (int k = 0; k < kSoftSteps; ++k) steps.share[k] = where(steps.blocker[k] < view.nearest, steps.share[k]);
  return steps;
}

TYNDALL_KERNELS_END

#endif
