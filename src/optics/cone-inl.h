// The outline of a light's picture.
#if defined(TYNDALL_OPTICS_CONE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_OPTICS_CONE_INL_H
#undef TYNDALL_OPTICS_CONE_INL_H
#else
#define TYNDALL_OPTICS_CONE_INL_H
#endif

#include "optics/projection-inl.h"

TYNDALL_KERNELS_BEGIN

TYNDALL_FN Float smoothstep(Float x) {
  const Float t = saturate(x);
  return t * t * (3.F - 2.F * t);
}

// Rays are clipped to the outline (ray-inl.h), so a hard edge needs no test here: it is 1 on both sides.
TYNDALL_FN Float cone(const Beam& beam, const Projected& place) {
  if (beam.edge_fade <= 0) return 1.F;
  const float sharpness = 1 / beam.edge_fade;
  if (beam.round) return smoothstep((1.F - sqrt(min(square(place.x) + square(place.y), 1.F))) * sharpness);
  return smoothstep((1.F - abs(place.x)) * sharpness) * smoothstep((1.F - abs(place.y)) * sharpness);
}

TYNDALL_KERNELS_END

#endif
