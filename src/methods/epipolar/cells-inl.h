// Samples the shadow map, cone and cookie into a wedge's cells. Lanes are slices.
#if defined(TYNDALL_METHODS_EPIPOLAR_CELLS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_EPIPOLAR_CELLS_INL_H
#undef TYNDALL_METHODS_EPIPOLAR_CELLS_INL_H
#else
#define TYNDALL_METHODS_EPIPOLAR_CELLS_INL_H
#endif

#include "methods/epipolar/coordinates-inl.h"
#include "methods/epipolar/visibility-inl.h"
#include "optics/cone-inl.h"
#include "optics/cookie-inl.h"

TYNDALL_KERNELS_BEGIN

// The blocker of a step that carries no light.
inline constexpr float kNoLight = 1e36F;

// The light rays of the slices from `slice` on, in a picture or a map. Before the perspective they are linear in j.
struct Fan {
  Vector3 at_first, per_cell;

  TYNDALL_FN Fan(const Projection& projection, const Wedge& wedge, int slice) {
    const auto in_space = [&](const Float2& a) TYNDALL_LAMBDA {
      return Vector3{a.x, a.y * load(wedge.slice_y + slice), a.y * load(wedge.slice_z + slice)};
    };
    at_first = value(projection, in_space(wedge.first));
    per_cell = slope(projection, in_space(wedge.per_cell));
  }

  // Of the point first + j per_cell.
  [[nodiscard]] TYNDALL_FN Projected at(const Beam& beam, float j) const {
    return in_perspective(beam, at_first + per_cell * j);
  }
};

// The most texels that any slice crosses.
TYNDALL_FN float texels_crossed(const Beam& beam, const Wedge& wedge) {
  Float most = 0.F;
  for (int slice = 0; slice < kSlices; slice += kLanes) {
    const Fan texels(beam.shadow.projection, wedge, slice);
    most = max(most, texels_between(texels.at(beam, 0), texels.at(beam, static_cast<float>(wedge.cells))));
  }
  return highest(most);
}

// Between the wedge's nearness and the map's, on the light ray whose Fan::at() is `texel`.
TYNDALL_FN Float to_map_nearness(const Beam& beam, const Projected& texel, Float nearness) {
  return beam.sun ? nearness + texel.nearness : nearness * texel.nearness;
}

TYNDALL_FN Float to_wedge_nearness(const Beam& beam, const Projected& texel, Float nearness) {
  return beam.sun ? nearness - texel.nearness : nearness * texel.depth;
}

// The lowest and highest view rays of a wedge.
struct Sweep {
  Crossings lowest, highest;
};

TYNDALL_FN Sweep sweep_of(const Beam& beam, const Wedge& wedge) {
  return {crossings(beam, wedge, ray_at(strip_edge(wedge, 0))),
          crossings(beam, wedge, ray_at(strip_edge(wedge, wedge.strips)))};
}

// A blocker nearer than `nearest` hides light ray j from every view ray, and one beyond `farthest` from none.
TYNDALL_FN Blockers blockers_in_view(const Beam& beam, const Sweep& sweep, const Projected& texel, float j) {
  const Float farthest = to_map_nearness(beam, texel, sweep.highest.nearness(j) - abs(sweep.highest.per_cell));
  const Float nearest = to_map_nearness(beam, texel, sweep.lowest.nearness(j) + abs(sweep.lowest.per_cell));
  const Float rounding = 1e-5F * (abs(farthest) + abs(nearest) + abs(texel.nearness) * (beam.sun ? 1.F : 0.F));
  return {farthest - rounding, nearest + rounding};
}

// The part of light ray j that is no farther from the eye than the wedge's spans go.
TYNDALL_FN Blockers stretch_in_reach(const Beam& beam, const Wedge& wedge, const Projected& texel, float j) {
  const float x = wedge.first.x + j * wedge.per_cell.x;
  const float y = wedge.first.y + j * wedge.per_cell.y;
  const Float end = wedge.end;
  if (beam.sun) {
    const Float half = sqrt(max(square(end) - y * y, 0.F));
    return {to_map_nearness(beam, texel, -half), to_map_nearness(beam, texel, half)};
  }
  const float length2 = x * x + y * y;
  const Float half = sqrt(max(square(end) * length2 - square(beam.distance * y), 0.F));
  const auto nearness = [&](Float root) TYNDALL_LAMBDA {
    return to_map_nearness(beam, texel, length2 / max(root - beam.distance * x, beam.least_miss));
  };
  return {nearness(half), nearness(-half)};
}

// What the shadow map's pyramid tells of a block of cells.
struct BlockShadow {
  bool shadowed;
  bool hidden;
  Blockers blockers;
};

TYNDALL_FN BlockShadow block_shadow(const Beam& beam, const Fan& texels, const Sweep& sweep, int block) {
  if (beam.shadow.texels == nullptr) return {false, false, {0.F, 0.F}};
  const auto first = static_cast<float>(block * kBlockCells);
  const Projected from = texels.at(beam, first);
  const Projected to = texels.at(beam, first + kBlockCells);
  const Blockers a = blockers_in_view(beam, sweep, from, first);
  const Blockers b = blockers_in_view(beam, sweep, to, first + kBlockCells);
  const Float farthest = min(a.farthest, b.farthest);
  const Blockers map = blockers_around(
      beam, from, to, beam.shadow.penumbra.layers != nullptr ? max(farthest, beam.shadow.penumbra.deepest) : farthest);
  return {!all(map.nearest <= farthest), all(map.farthest >= max(a.nearest, b.nearest)), map};
}

// Returns whether a step carries light.
template <int Channels>
TYNDALL_FN bool store_step(LightStep<Channels>& step, int slice, const Spectrum<Channels>& light, Float share,
                           Float blocker) {
  Float brightness = 0.F;
  for (int c = 0; c < Channels; ++c) {
    brightness += light[c];
    store(step.light[c] + slice, light[c] * share);
  }
  const Mask carries = abs(share * brightness) > 0.F;
  store(step.blocker + slice, select(carries, blocker, kNoLight));
  return any(carries);
}

template <int Channels>
TYNDALL_FN void leave_dark(LightStep<Channels>* steps, int count, int slice) {
  for (int k = 0; k < count; ++k) store_step(steps[k], slice, grey<Channels>(0.F), 0.F, 0.F);
}

// A cell's light before any shadow, at its `place` in the light's picture.
template <int Channels>
TYNDALL_FN Spectrum<Channels> cell_light(const Beam& beam, const Projected& place) {
  return cookie<Channels>(beam, place) * cone(beam, place);
}

// Fills `count` steps of a cell that has no shadow, for the slices from `slice` on. Returns whether any carries light.
template <int Channels>
TYNDALL_FN bool unshadowed_cell(const Spectrum<Channels>& light, int count, int slice, LightStep<Channels>* steps) {
  leave_dark(steps + 1, count - 1, slice);
  return store_step(steps[0], slice, light, 1.F, -kNoLight);
}

// The same for a cell that may be in shadow.
template <int Channels>
TYNDALL_FN bool shadow_cell(const Beam& beam, const Wedge& wedge, const Fan& texels, const Sweep& sweep,
                            const BlockShadow& shadow, int cell, int slice, const Spectrum<Channels>& light,
                            LightStep<Channels>* steps) {
  if (shadow.hidden || !any(light[0] + light[Channels / 2] + light[Channels - 1] > 0.F)) {
    leave_dark(steps, wedge.steps, slice);
    return false;
  }
  const float j = static_cast<float>(cell) + 0.5F;
  const Projected texel = texels.at(beam, j);
  Float dx = 0.F;
  Float dy = 0.F;
  if (beam.shadow.taps == 0) {
    const Projected from = texels.at(beam, j - 0.5F);
    dx = 2.F * (texel.x - from.x);
    dy = 2.F * (texel.y - from.y);
  }
  const auto store_all = [&](const auto& visibility, int count) TYNDALL_LAMBDA {
    bool carries = false;
    for (int k = 0; k < count; ++k) {
      carries |= store_step(steps[k], slice, light, visibility.share[k],
                            to_wedge_nearness(beam, texel, visibility.blocker[k]));
    }
    return carries;
  };
  const Blockers view = blockers_in_view(beam, sweep, texel, j);
  const bool soft = beam.shadow.penumbra.layers != nullptr;
  if (beam.shadow.layered && !soft) {
    // A cell's width past the spans' ends, since its middle stands for all of it.
    const Blockers reach = stretch_in_reach(beam, wedge, texel, j);
    const Float margin = abs(to_map_nearness(beam, texel, sweep.lowest.per_cell) - to_map_nearness(beam, texel, 0.F));
    return store_all(layered_steps(beam, texel, view, {reach.farthest - margin, reach.nearest + margin}),
                     kLayeredSteps);
  }
  const Float nearest = max(view.nearest, shadow.blockers.nearest);
  const Visibility<kHardSteps> hard = hard_steps(
      beam, texel, dx, dy, {view.farthest, soft ? nearest + 0.01F * (nearest - view.farthest) : view.nearest});
  if (!soft) return store_all(hard, kHardSteps);
  const float phase = static_cast<float>(cell * 5 % 8) / 8 + 1.F / 16;
  constexpr int kSoftSteps = soft_step_count(Channels);
  return store_all(
      soft_steps<kSoftSteps>(beam, texel, hard, view, stretch_in_reach(beam, wedge, texel, j), shadow.blockers, phase),
      kSoftSteps);
}

TYNDALL_KERNELS_END

#endif
