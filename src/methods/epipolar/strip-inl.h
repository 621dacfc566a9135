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
#include "optics/scattering-inl.h"

TYNDALL_KERNELS_BEGIN

// The integral of phase, attenuation and 1 / r^2 over cell j, times the view ray's sine. Along the ray, a sun's
// dt = dy / sine, and a spot's dt / r^2 = d(angle at the lamp) / (distance sine).
TYNDALL_FN Float cell_weight(const Beam& beam, const Wedge& wedge, const Ray& ray, const Crossings& line, Float j) {
  const Passage lamp = passage(beam, ray);
  const Float t = crossing_distance(beam, wedge, ray, line, j);
  const Scattering scattering = scattering_at(beam, ray, lamp, t);
  const Float weight = scattering.share * transmittance(optical_depth(beam, t, scattering.lamp_distance));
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

// The light of a cell's settled steps.
template <int Channels>
TYNDALL_FN Spectrum<Channels> settled_steps(const LightStep<Channels>* steps, int count, float settled, int slice) {
  Spectrum<Channels> light = grey<Channels>(0.F);
  for (int k = 0; k < count; ++k) {
    const LightStep<Channels>& step = steps[k];
    const Mask reaches = load(step.blocker + slice) <= settled;
    for (int c = 0; c < Channels; ++c) light[c] += where(reaches, load(step.light[c] + slice));
  }
  return light;
}

inline constexpr float kBlockMiddle = 0.5F * (kBlockCells - 1);

// Across a block the weight is nearly always a parabola in u, the cells from its middle.
struct Parabola {
  Float coefficient[3];

  [[nodiscard]] TYNDALL_FN Float at(Float u) const {
    return coefficient[0] + u * (coefficient[1] + u * coefficient[2]);
  }
};

TYNDALL_FN Parabola parabola_through(Float start, Float middle, Float end) {
  return {{middle, (end - start) * (1.F / kBlockCells),
           (start - 2.F * middle + end) * (2.F / (kBlockCells * kBlockCells))}};
}

// An exponential that passes this test is within 0.15 % of its parabola, and the error has no mean.
TYNDALL_FN Mask is_smooth(Float start, Float middle, Float end) {
  return (abs(end - start) <= 0.55F * middle) & (abs(start - 2.F * middle + end) <= 0.06F * middle);
}

// Sums of light times 1, u and u^2 over a block's settled steps. With a parabola they give the block's whole sum.
template <int Channels>
struct Moments {
  SliceRow light[3][Channels];
};

template <int Channels>
struct MomentSums {
  Spectrum<Channels> light[3];

  TYNDALL_FN MomentSums() { light[0] = light[1] = light[2] = grey<Channels>(0.F); }

  // Of cell i in the block.
  TYNDALL_FN void add(int i, const Spectrum<Channels>& settled) {
    const float u = static_cast<float>(i) - kBlockMiddle;
    light[0] += settled;
    light[1] += settled * u;
    light[2] += settled * (u * u);
  }

  TYNDALL_FN void store_in(Moments<Channels>& moments, int slice) const {
    for (int power = 0; power < 3; ++power) {
      for (int c = 0; c < Channels; ++c) store(moments.light[power][c] + slice, light[power][c]);
    }
  }
};

template <int Channels>
TYNDALL_FN void add_moments(const Moments<Channels>& moments, const Parabola& weight, int slice,
                            Spectrum<Channels>& sum) {
  for (int c = 0; c < Channels; ++c) {
    for (int power = 0; power < 3; ++power) sum[c] += load(moments.light[power][c] + slice) * weight.coefficient[power];
  }
}

TYNDALL_KERNELS_END

#endif
