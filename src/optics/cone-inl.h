// The outline of a light's picture.
#if defined(TYNDALL_OPTICS_CONE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_OPTICS_CONE_INL_H
#undef TYNDALL_OPTICS_CONE_INL_H
#else
#define TYNDALL_OPTICS_CONE_INL_H
#endif

#include "optics/projection-inl.h"

TYNDALL_KERNELS_BEGIN

// Rays are clipped to the outline (ray-inl.h), so a hard edge needs no test here: it is 1 on both sides.
TYNDALL_FN Float cone(const Beam& beam, const Projected& place) {
  if (beam.edge_fade <= 0) return 1.F;
  const float sharpness = 1 / beam.edge_fade;
  const Float fade = beam.round
                         ? smoothstep((1.F - sqrt(min(square(place.x) + square(place.y), 1.F))) * sharpness)
                         : smoothstep((1.F - abs(place.x)) * sharpness) * smoothstep((1.F - abs(place.y)) * sharpness);
  return beam.inverted ? 1.F - fade : fade;
}

TYNDALL_KERNELS_END

#endif
