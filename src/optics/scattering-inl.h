// The share of a light that turns toward the eye at a point on a view ray.
#if defined(TYNDALL_OPTICS_SCATTERING_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_OPTICS_SCATTERING_INL_H
#undef TYNDALL_OPTICS_SCATTERING_INL_H
#else
#define TYNDALL_OPTICS_SCATTERING_INL_H
#endif

#include "optics/phase-inl.h"
#include "optics/ray-inl.h"

TYNDALL_KERNELS_BEGIN

// The artistic falloff, reach and tint, at t along a ray. `lamp_distance` is 0 for a sun, which goes by planar depth.
TYNDALL_FN Float shaping_at(const Beam& beam, const Ray& ray, const Passage& lamp, Float t, Float lamp_distance) {
  const Shaping& shaping = beam.shaping;
  const Float travelled =
      max(beam.sun ? beam.picture.z.offset - point_at(beam, ray, t).x : lamp_distance - beam.setback, 0.F);
  Float factor = square(1.F - square(min(travelled * shaping.per_reach, 1.F))) *
                 (shaping.tint_start + shaping.tint_rise * min(travelled * shaping.per_tint, 1.F));
  if (shaping.spread_power != 0) {
    factor *= exp(shaping.spread_power * log(clamp(spread(lamp, t) * shaping.per_pivot2, 1e-15F, 1e15F)));
  }
  return shaping.by_distance ? factor * t : factor;
}

struct Scattering {
  Float share;          // the phase function, and any shaping
  Float lamp_distance;  // 0 for a sun, whose light the air does not dim on its way in
};

TYNDALL_FN Scattering scattering_at(const Beam& beam, const Ray& ray, const Passage& lamp, Float t) {
  Scattering result{0.F, 0.F};
  if (beam.sun) {
    result.share = phase(beam.air, ray.direction.x, ray.sine);
  } else {
    result.lamp_distance = lamp_distance(lamp, t);
    const Float inverse = 1.F / max(result.lamp_distance, 1e-18F);
    result.share = phase(beam.air, (lamp.foot - t) * inverse, lamp.miss * inverse);
  }
  if (beam.shaping.active) result.share *= shaping_at(beam, ray, lamp, t, result.lamp_distance);
  return result;
}

// The column of air between a point and a spot's lens, or toward a sun.
TYNDALL_FN Float lamp_column(const Beam& beam, const Vector3& point) {
  if (beam.sun) return beam.air_depth > 0 ? column(beam.air, point, {1.F, 0.F, 0.F}, beam.air_depth) : 0.F;
  const Float distance = max(sqrt(dot(point, point)), 1e-18F);
  const Vector3 direction = point * (1.F / distance);
  return column(beam.air, direction * beam.setback, direction, max(distance - beam.setback, 0.F));
}

// The column along a view ray from distance a to b.
TYNDALL_FN Float view_column(const Beam& beam, const Ray& ray, Float a, Float b) {
  return column(beam.air, point_at(beam, ray, a), ray.direction, max(b - a, 0.F));
}

// Through air that varies, from the lamp to t along a ray and on to the eye.
TYNDALL_FN Float varying_transmittance(const Beam& beam, const Ray& ray, Float t) {
  return transmittance(beam.air.extinction *
                       (view_column(beam, ray, beam.air.near, t) + lamp_column(beam, point_at(beam, ray, t))));
}

TYNDALL_KERNELS_END

#endif
