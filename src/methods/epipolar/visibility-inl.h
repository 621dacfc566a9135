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

// Makes a step of the taps between each two of `Layers` + 1 falling bounds, and divides each at its mean, up to `Most`.
// Returns whether any tap lies between the outer bounds.
template <int Layers, int Most>
TYNDALL_FN bool measure_layers(const Beam& beam, const Projected& texel, int rows, Float (&bounds)[Most + 1],
                               Visibility<Most + 1>& steps) {
  constexpr int kStride = Most / Layers;
  Float shares[Layers + 1];  // of the taps that are beyond each bound
  Float moments[Layers + 1];
  for (int k = 0; k <= Layers; ++k) shares[k] = moments[k] = 0.F;
  for_each_tap(
      beam.shadow, texel, 0.F, 0.F,
      [&](Float tap, Float blocker) TYNDALL_LAMBDA {
        const Float moment = tap * (max(blocker, bounds[Most]) - bounds[Most]);
        for (int k = 0; k <= Layers; ++k) {
          shares[k] += where(blocker < bounds[k * kStride], tap);
          moments[k] += where(blocker < bounds[k * kStride], moment);
        }
      },
      rows);
  for (int k = 0; k < Layers; ++k) {
    steps.share[k] = where(shares[k] - shares[k + 1] > 1e-6F, shares[k] - shares[k + 1]);
    steps.blocker[k] = clamp(bounds[Most] + (moments[k] - moments[k + 1]) / max(steps.share[k], 1e-6F),
                             bounds[(k + 1) * kStride], bounds[k * kStride]);
    if (kStride > 1) bounds[k * kStride + kStride / 2] = steps.blocker[k];
  }
  steps.share[Most] = shares[Layers];
  return any(shares[0] > shares[Layers]);
}

// For a filter over many surfaces. Blockers that are too near to be in view make no step, those that are too far make
// the last, and the rest are halved until there is a step for each layer.
TYNDALL_BIG_FN Visibility<kLayeredSteps> layered_steps(const Beam& beam, const Projected& texel, const Blockers& view,
                                                       const Blockers& reach) {
  constexpr int kLayers = kLayeredSteps - 1;
  Float bounds[kLayers + 1];
  bounds[kLayers] = max(view.farthest, reach.farthest);
  bounds[0] = max(min(view.nearest, reach.nearest), bounds[kLayers]);
  Visibility<kLayeredSteps> steps;
  steps.blocker[kLayers] = view.farthest;
  // An estimate is enough to place the bounds, but not to show that there is no layer at all.
  const int estimate = rows_for_an_estimate(beam.shadow);
  for (int rows = estimate; !measure_layers<1, kLayers>(beam, texel, rows, bounds, steps); rows = 0) {
    if (rows > 0) continue;
    for (int k = 0; k < kLayers; ++k) steps.share[k] = steps.blocker[k] = 0.F;
    return steps;
  }
  measure_layers<2, kLayers>(beam, texel, estimate, bounds, steps);
  measure_layers<4, kLayers>(beam, texel, estimate, bounds, steps);
  measure_layers<kLayers, kLayers>(beam, texel, 0, bounds, steps);
  return steps;
}

// From the nearest of the blockers `around` to the farthest, as far as they are in view and in reach, a penumbra's
// smooth change becomes a stair. `phase`, in 0..1, moves the risers from cell to cell, so that their sum is smooth
// again. `hard` must hold the blockers that are too near to be in view, as those cast penumbrae too.
template <int Steps>
TYNDALL_BIG_FN Visibility<Steps> soft_steps(const Beam& beam, const Projected& texel,
                                            const Visibility<kHardSteps>& hard, const Blockers& view,
                                            const Blockers& reach, const Blockers& around, float phase) {
  constexpr int kTreads = Steps - 1;
  constexpr int kFree = kTreads - 1;
  const Float floor_of_view = max(max(view.farthest, reach.farthest), beam.shadow.penumbra.deepest);
  const Float ceiling = max(min(view.nearest, reach.nearest), floor_of_view);
  const auto in_range = [&](Float blocker) TYNDALL_LAMBDA {
    return select(blocker > view.farthest + 1e-4F * (view.nearest - view.farthest), blocker,
                  beam.shadow.penumbra.deepest);
  };
  const Float near = select(hard.share[1] > 1e-3F, hard.blocker[1], hard.blocker[0]);
  const Depths finest{hard.share[1], in_range(near), in_range(select(hard.share[0] > 1e-3F, hard.blocker[0], near))};
  const Float top = min(around.nearest, ceiling);
  const Float range = max(top - max(around.farthest, floor_of_view), 1e-3F * (ceiling - floor_of_view));

  // The light ray's own blocker starts a shadow at once, so it takes the nearest riser. If it slopes, its nearer layer
  // takes the one before.
  const Mask level = finest.near - finest.far < 0.01F * range;
  const Mask slopes = (!level) & (finest.near - finest.far < range * (1.F / kFree));
  const Float own = select(level, lerp(finest.far, finest.near, finest.near_share),
                           select(slopes | (finest.near_share <= 0.5F), finest.far, finest.near));
  const Float onset = (top - own) / max(range, 1e-30F);
  const Float taken =
      select((onset > 0.F) & (own > floor_of_view), clamp(floor(onset * kFree - phase + 0.5F), 0.F, kFree - 1.F), -1.F);
  Visibility<Steps> steps;
  steps.blocker[0] = top;
  for (int k = 0; k < kFree; ++k) {
    const Float before = taken - static_cast<float>(k);
    const Float even = top - range * ((static_cast<float>(k) + phase) / kFree);
    steps.blocker[k + 1] =
        select(abs(before) < 0.5F, own, select(slopes & (abs(before - 1.F) < 0.5F), finest.near, even));
  }
  Float nearness[kTreads];
  Float treads[kTreads];
  for (int k = 0; k < kTreads; ++k) {
    // Light returns fastest just behind a blocker, so a tread has its mean a little past its middle.
    nearness[k] = k < kFree ? lerp(steps.blocker[k], steps.blocker[k + 1], 0.55F)
                            : steps.blocker[k] - range * ((1.1F - phase) / (2 * kFree));
    nearness[k] = max(nearness[k], floor_of_view + 1e-4F * range);
    treads[k] = select(level, where(own <= nearness[k], 1.F), finest.beyond(nearness[k]));
  }
  soften(beam, texel, finest, around.nearest, nearness, treads);

  steps.blocker[0] = select(top < ceiling, top, view.nearest);
  Float lit = 1.F;
  for (int k = 0; k < kTreads; ++k) {
    // Tiny steps are left to the next, as each one that is open costs every ray of its strip.
    const Float fall = where(abs(lit - treads[k]) > 4e-3F * (lit + treads[k]), lit - treads[k]);
    lit = lit - fall;
    steps.share[k] = where(steps.blocker[k] < view.nearest, fall);
  }
  steps.blocker[kTreads] = view.farthest;
  steps.share[kTreads] = lit;
  return steps;
}

TYNDALL_KERNELS_END

#endif
