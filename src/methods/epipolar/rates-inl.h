// How finely a set of samples needs its cells and strips. These work on one value, not on lanes.
#if defined(TYNDALL_METHODS_EPIPOLAR_RATES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_EPIPOLAR_RATES_INL_H
#undef TYNDALL_METHODS_EPIPOLAR_RATES_INL_H
#else
#define TYNDALL_METHODS_EPIPOLAR_RATES_INL_H
#endif

#include <algorithm>
#include <cmath>

#include "lanes/lanes-inl.h"
#include "methods/epipolar/wedge.h"

TYNDALL_KERNELS_BEGIN

// The unit direction at an angle from +x whose half has this tangent.
template <class Real>
struct Direction {
  Real x, y;
  TYNDALL_FN explicit Direction(Real half_tangent)
      : x((1 - half_tangent * half_tangent) / (1 + half_tangent * half_tangent)),
        y(2 * half_tangent / (1 + half_tangent * half_tangent)) {}
};

// How fast the logarithm of a cell's weight changes.
struct Rates {
  float per_log_elevation = 0;
  float per_light_ray = 0;  // for a spot, per radian at the lamp; for a sun, per unit of distance from the axis
};

TYNDALL_FN float lamp_distance(const Beam& beam, Direction<float> view, float t) {
  const float ahead = beam.distance * view.x - t;
  const float miss = beam.distance * view.y;
  return beam.sun ? 0 : std::sqrt(ahead * ahead + miss * miss);
}

// At a point t along the view ray `view`.
TYNDALL_FN Rates rates_at(const Beam& beam, Direction<float> view, float t) {
  const float extinction = beam.air.even_extinction + beam.detail.variation;
  const float g = std::abs(beam.air.anisotropy);
  // The phase function's logarithm changes by at most 3 g over the angle from its peak, or over the peak's width.
  const auto phase_rate = [&](float cosine) TYNDALL_LAMBDA {
    const float toward_peak = std::min(beam.air.anisotropy < 0 ? -cosine : cosine, 1.F);
    return 3 * g / std::sqrt((1 - g) * (1 - g) + 2 * g * (1 - toward_peak));
  };
  if (beam.sun) return {1 + extinction * t + phase_rate(view.x) * view.y, extinction / view.y};

  const float r = lamp_distance(beam, view, t);
  const float phase = phase_rate((beam.distance * view.x - t) / r);
  const float core =
      2 * beam.core * beam.core / (r * r + beam.core * beam.core) + 2 * std::abs(beam.shaping.spread_power);
  // Raising a view ray slides its crossing along a light ray: r / D times as fast, when the two are nearly parallel.
  // Past a point, that is only in a ray's last few cells, which hold as small a share of its light.
  constexpr float kMostSlide = 24;
  const float slide = std::min(r / beam.distance, float{kMostSlide});
  return {(1 + slide) * (1 + extinction * (t + r) + core) + phase * view.y,
          (2 * extinction * r + core) * slide / view.y + phase};
}

// The worst over the samples. Far points change fastest but add least, so each counts by a root of the light left.
TYNDALL_FN Rates worst_rates(const Beam& beam, const Extent& extent) {
  Rates worst;
  for (int side = 0; side < 2; ++side) {
    const Direction view(side == 0 ? extent.elevation.low : extent.elevation.high);
    const float start = extent.start.high;
    const float at_start = lamp_distance(beam, view, start);
    const float nearest = std::max(std::max(at_start, beam.core), beam.distance * view.y);
    const auto count = [&](float t, float relevance) TYNDALL_LAMBDA {
      const Rates rates = rates_at(beam, view, t);
      worst.per_log_elevation = std::max(worst.per_log_elevation, relevance * rates.per_log_elevation);
      worst.per_light_ray = std::max(worst.per_light_ray, relevance * rates.per_light_ray);
    };
    count(extent.start.low, 1);
    if (!beam.sun) count(std::min(std::max(beam.distance * view.x, extent.start.low), extent.end), 1);
    float length = extent.end - start;
    for (int i = 0; i < 6; ++i, length /= 3) {
      const float r = lamp_distance(beam, view, start + length);
      const float thickness = beam.air.even_extinction * (length + r - at_start);
      const float spreading = r > nearest ? std::log(r / nearest) * std::max(0.5F - beam.shaping.spread_power, 0.F) : 0;
      count(start + length, std::exp(-thickness / 4 - spreading));
    }
  }
  return worst;
}

// Where most of a ray's light comes from.
TYNDALL_FN float typical_distance(const Beam& beam, const Extent& extent) {
  return 0.5F * (extent.start.high + std::min(extent.end, extent.start.high + 2 / beam.air.extinction));
}

// The angle between view rays that resolves the air's grain.
TYNDALL_FN float grain_angle(const Beam& beam, const Extent& extent) {
  constexpr float kFaint = 16;
  float angle = 1;
  for (const Grain& grain : beam.detail.grains) {
    if (grain.most > kFaint)
      angle = std::min(angle, std::max(0.5F * grain.size / typical_distance(beam, extent), grain.finest_angle));
  }
  return angle;
}

// The cells that resolve it along a ray, across a `width` of light rays.
TYNDALL_FN float grain_cells(const Beam& beam, const Extent& extent, float width) {
  const Direction view(std::sqrt(extent.elevation.low * extent.elevation.high));
  const float r = lamp_distance(beam, view, typical_distance(beam, extent));
  const float length = width / view.y * (beam.sun ? 1 : r * r / beam.distance);
  float cells = 0;
  for (const Grain& grain : beam.detail.grains) {
    if (grain.most > 0) cells = std::max(cells, std::min(length / grain.size, grain.most));
  }
  return cells;
}

TYNDALL_KERNELS_END

#endif
