// A soft holdout: light fades out as a ray nears its surface.
#if defined(TYNDALL_OPTICS_HOLDOUT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_OPTICS_HOLDOUT_INL_H
#undef TYNDALL_OPTICS_HOLDOUT_INL_H
#else
#define TYNDALL_OPTICS_HOLDOUT_INL_H
#endif

#include "optics/ray-inl.h"

TYNDALL_KERNELS_BEGIN

// The mean of the fade from distance a to b.
TYNDALL_FN Float holdout_fade(const Beam& beam, const Ray& ray, Float a, Float b) {
  if (beam.holdout_softness == 0) return 1.F;
  const Float from = (ray.surface - a) * (1 / beam.holdout_softness);
  const Float to = (ray.surface - b) * (1 / beam.holdout_softness);
  // The integral of 1 - smoothstep from 0.
  const auto lost = [](Float x) TYNDALL_LAMBDA {
    const Float u = saturate(x);
    return u - u * u * u * (1.F - 0.5F * u);
  };
  return select((from - to > 0.02F) & (to < 1.F), 1.F - (lost(from) - lost(to)) / (from - to),
                smoothstep(0.5F * (from + to)));
}

TYNDALL_KERNELS_END

#endif
