// Samples the shadow map, cone and cookie into a wedge's cells. Lanes are slices.
#if defined(TYNDALL_METHODS_EPIPOLAR_CELLS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_EPIPOLAR_CELLS_INL_H
#undef TYNDALL_METHODS_EPIPOLAR_CELLS_INL_H
#else
#define TYNDALL_METHODS_EPIPOLAR_CELLS_INL_H
#endif

#include "methods/epipolar/coordinates-inl.h"
#include "optics/cone-inl.h"
#include "optics/cookie-inl.h"
#include "optics/shadow-inl.h"

TYNDALL_KERNELS_BEGIN

// The blocker of a step that carries no light.
inline constexpr float kNoLight = 1e36F;

// A point on light ray j of the slices from `slice` on.
TYNDALL_FN Vector3 light_ray_point(const Wedge& wedge, int slice, float j) {
  const float y = wedge.first.y + j * wedge.per_cell.y;
  return {wedge.first.x + j * wedge.per_cell.x, y * load(wedge.slice_y + slice), y * load(wedge.slice_z + slice)};
}

TYNDALL_FN Projected light_ray_texel(const Beam& beam, const Wedge& wedge, int slice, float j) {
  return project(beam, beam.shadow.projection, light_ray_point(wedge, slice, j));
}

// The most texels that any slice crosses.
TYNDALL_FN float texels_crossed(const Beam& beam, const Wedge& wedge) {
  Float most = 0.F;
  for (int slice = 0; slice < kSlices; slice += kLanes) {
    const auto cells = static_cast<float>(wedge.cells);
    most =
        max(most, texels_between(light_ray_texel(beam, wedge, slice, 0), light_ray_texel(beam, wedge, slice, cells)));
  }
  return highest(most);
}

// Between the wedge's nearness and the map's, on the light ray whose light_ray_point() projects to `texel`.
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

struct Visibility {
  Float blocker[kStepsPerCell];
  Float share[kStepsPerCell];
};

// Reduces a cell's taps to two steps: those beyond their mean and those before it. This is exact at a silhouette, and
// on a slope it keeps both the mean and the light lost at the surface.
TYNDALL_FN Visibility visibility_steps(const Beam& beam, const Projected& texel, Float dx, Float dy,
                                       const Blockers& view) {
  const auto in_view = [&](Float blocker) TYNDALL_LAMBDA { return min(max(blocker, view.farthest), view.nearest); };
  // A small filter's taps are kept for the second pass.
  constexpr int kKeptSide = 4;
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
  Visibility steps{{0.F, 0.F}, {0.F, 0.F}};
  if (!any(mean < 0.F)) return steps;
  const auto divide = [&](Float tap, Float nearness) TYNDALL_LAMBDA {
    const Float far = where(nearness <= mean, tap);
    steps.share[0] += far;
    steps.blocker[0] += far * nearness;
    steps.share[1] += tap - far;
    steps.blocker[1] += (tap - far) * nearness;
  };
  if (beam.shadow.taps <= kKeptSide) {
    for (int i = 0; i < taps; ++i) divide(kept[i][0], kept[i][1]);
  } else {
    for_each_tap(beam.shadow, texel, dx, dy,
                 [&](Float tap, Float blocker) TYNDALL_LAMBDA { divide(tap, in_view(blocker) - view.nearest); });
  }
  for (int k = 0; k < kStepsPerCell; ++k) {
    steps.share[k] = where(steps.blocker[k] < 0.F, steps.share[k]);
    steps.blocker[k] = to_wedge_nearness(beam, texel, view.nearest + steps.blocker[k] / max(steps.share[k], 1e-20F));
  }
  return steps;
}

// Fills one block of cells for the slices from `slice` on. Returns whether any carries light.
template <int Channels>
TYNDALL_FN bool make_cells(const Beam& beam, const Wedge& wedge, const Sweep& sweep, int block, int slice,
                           Cell<Channels>* cells) {
  const auto first = static_cast<float>(block * kBlockCells);
  Projected from = light_ray_texel(beam, wedge, slice, first);
  bool shadowed = beam.shadow.texels != nullptr;
  bool hidden = false;
  if (shadowed) {
    const Projected to = light_ray_texel(beam, wedge, slice, first + kBlockCells);
    const Blockers map = blockers_between(beam.shadow, from, to);
    const Blockers a = blockers_in_view(beam, sweep, from, first);
    const Blockers b = blockers_in_view(beam, sweep, to, first + kBlockCells);
    hidden = all(map.farthest >= max(a.nearest, b.nearest));
    shadowed = !all(map.nearest <= min(a.farthest, b.farthest));
  }

  Float farthest = kNoLight;
  for (int i = 0; i < kBlockCells; ++i) {
    const float j = first + static_cast<float>(i) + 0.5F;
    Visibility steps{{-kNoLight, 0.F}, {0.F, 0.F}};
    Spectrum<Channels> light = grey<Channels>(0.F);
    if (!hidden) {
      const Projected place = project(beam, beam.picture, light_ray_point(wedge, slice, j));
      const Float outline = cone(beam, place);
      steps.share[0] = 1.F;
      if (shadowed && any(outline > 0.F)) {
        const Projected texel = light_ray_texel(beam, wedge, slice, j);
        Float dx = 0.F;
        Float dy = 0.F;
        if (beam.shadow.taps == 0) {
          from = light_ray_texel(beam, wedge, slice, j - 0.5F);
          dx = 2.F * (texel.x - from.x);
          dy = 2.F * (texel.y - from.y);
        }
        steps = visibility_steps(beam, texel, dx, dy, blockers_in_view(beam, sweep, texel, j));
      }
      if (any((steps.share[0] + steps.share[1]) * outline > 0.F))
        light = cookie<Channels>(beam.cookie, place) * outline;
    }

    Float brightness = 0.F;
    for (int c = 0; c < Channels; ++c) brightness += light[c];
    for (int k = 0; k < kStepsPerCell; ++k) {
      LightStep<Channels>& step = cells[i].steps[k];
      const Mask carries = steps.share[k] * brightness > 0.F;
      const Float blocker = select(carries, steps.blocker[k], kNoLight);
      store(step.blocker + slice, blocker);
      for (int c = 0; c < Channels; ++c) store(step.light[c] + slice, light[c] * steps.share[k]);
      farthest = min(farthest, blocker);
    }
  }
  return any(farthest < kNoLight);
}

TYNDALL_KERNELS_END

#endif
