// Sums a wedge's cells for one strip of view rays.
//
// A step whose light reaches every ray of the strip is settled, and goes into prefix sums. One that reaches none is
// dropped. The few whose blockers lie inside the strip are left open, for each ray to test. So only the smooth weight
// is interpolated across a strip, never a shadow.
#if defined(TYNDALL_METHODS_EPIPOLAR_STRIP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_EPIPOLAR_STRIP_INL_H
#undef TYNDALL_METHODS_EPIPOLAR_STRIP_INL_H
#else
#define TYNDALL_METHODS_EPIPOLAR_STRIP_INL_H
#endif

#include "methods/epipolar/coordinates-inl.h"
#include "optics/attenuation-inl.h"
#include "optics/scattering-inl.h"

TYNDALL_KERNELS_BEGIN

// For each cell.
struct StripTables {
  float* weight[2];  // for the strip's lower and upper edges
  float* settled;    // a blocker at or beyond this is settled
  float* dropped;    // one at or before this is dropped
};

// The integral of phase, attenuation and 1 / r^2 over cell j, times the view ray's sine. Along the ray, a sun's
// dt = dy / sine, and a spot's dt / r^2 = d(angle at the lamp) / (distance sine).
TYNDALL_FN Float cell_weight(const Beam& beam, const Wedge& wedge, const Ray& ray, const Crossings& line, Float j) {
  const Passage lamp = passage(beam, ray);
  const Float t = crossing_distance(beam, wedge, ray, line, j);
  const Scattering scattering = scattering_at(beam, ray, lamp, t);
  const Float weight = scattering.phase * transmittance(optical_depth(beam.air, t, scattering.lamp_distance));
  if (beam.sun) return weight * wedge.per_cell.y;
  const Float length2 = square(wedge.first.x + j * wedge.per_cell.x) + square(wedge.first.y + j * wedge.per_cell.y);
  const float width = wedge.per_cell.x * wedge.aim.y - wedge.per_cell.y * wedge.aim.x;
  return weight * (width / beam.distance) * (square(scattering.lamp_distance) / spread(lamp, t)) / length2;
}

struct Strip {
  Float elevation[2];
  Ray edge[2];
  Crossings line[2];
};

TYNDALL_FN Strip strip_of(const Beam& beam, const Wedge& wedge, int index) {
  Strip strip;
  for (int side = 0; side < 2; ++side) {
    strip.elevation[side] = strip_edge(wedge, index + side);
    strip.edge[side] = ray_at(strip.elevation[side]);
    strip.line[side] = crossings(beam, wedge, strip.edge[side]);
  }
  return strip;
}

// At the middle of cell j.
TYNDALL_FN Float settled_limit(const Strip& strip, Float j) {
  return strip.line[1].nearness(j) - 0.5F * abs(strip.line[1].per_cell);
}

TYNDALL_FN Float dropped_limit(const Strip& strip, Float j) {
  return strip.line[0].nearness(j) + 0.5F * abs(strip.line[0].per_cell);
}

// Lanes are cells.
TYNDALL_FN void fill_tables(const Beam& beam, const Wedge& wedge, const Strip& strip, int cell,
                            const StripTables& tables) {
  const Float j = to_float(lane_index() + cell) + 0.5F;
  for (int side = 0; side < 2; ++side) {
    store(tables.weight[side] + cell, cell_weight(beam, wedge, strip.edge[side], strip.line[side], j));
  }
  store(tables.settled + cell, settled_limit(strip, j));
  store(tables.dropped + cell, dropped_limit(strip, j));
}

// Lanes are slices.
template <int Channels>
struct RunningSum {
  Spectrum<Channels> light[2];
};

template <int Channels>
TYNDALL_FN void store_prefix(Prefix<Channels>& prefix, int slice, const RunningSum<Channels>& sum) {
  for (int side = 0; side < 2; ++side) {
    for (int c = 0; c < Channels; ++c) store(prefix.light[side][c] + slice, sum.light[side][c]);
  }
}

// Adds the settled steps of cell j. Returns a bit for each step that is open in one of these slices.
template <int Channels, bool AllSettled>
TYNDALL_FN unsigned add_cell(const Cell<Channels>& cell, const StripTables& tables, int j, int slice,
                             RunningSum<Channels>& sum) {
  unsigned open = 0;
  Spectrum<Channels> light;
  for (int k = 0; k < kStepsPerCell; ++k) {
    const LightStep<Channels>& step = cell.steps[k];
    Spectrum<Channels> part;
    for (int c = 0; c < Channels; ++c) part[c] = load(step.light[c] + slice);
    if constexpr (!AllSettled) {
      const Float blocker = load(step.blocker + slice);
      const Mask settled = blocker <= tables.settled[j];
      for (int c = 0; c < Channels; ++c) part[c] = where(settled, part[c]);
      open |= (any((blocker > tables.settled[j]) & (blocker < tables.dropped[j])) ? 1U : 0U) << k;
    }
    for (int c = 0; c < Channels; ++c) light[c] = k == 0 ? part[c] : light[c] + part[c];
  }
  for (int side = 0; side < 2; ++side) sum.light[side] += light * tables.weight[side][j];
  return open;
}

TYNDALL_KERNELS_END

#endif
