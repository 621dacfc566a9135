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

struct Scattering {
  Float phase;
  Float lamp_distance;  // 0 for a sun, whose light the air does not dim on its way in
};

TYNDALL_FN Scattering scattering_at(const Beam& beam, const Ray& ray, const Passage& lamp, Float t) {
  if (beam.sun) return {henyey_greenstein(beam.air.anisotropy, ray.direction.x, ray.sine), 0.F};
  const Float distance = lamp_distance(lamp, t);
  const Float inverse = 1.F / max(distance, 1e-18F);
  return {henyey_greenstein(beam.air.anisotropy, (lamp.foot - t) * inverse, lamp.miss * inverse), distance};
}

TYNDALL_KERNELS_END

#endif
