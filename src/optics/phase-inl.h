// The Henyey-Greenstein phase function.
#if defined(TYNDALL_OPTICS_PHASE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_OPTICS_PHASE_INL_H
#undef TYNDALL_OPTICS_PHASE_INL_H
#else
#define TYNDALL_OPTICS_PHASE_INL_H
#endif

#include "lanes/math-inl.h"
#include "optics/beam.h"

TYNDALL_KERNELS_BEGIN

inline constexpr float kFourPi = 12.566370614F;

// `cosine` and `sine` are of the angle between the view ray and the way to the light. The usual 1 + g^2 - 2 g cosine
// cancels at the peak; it equals (1 - |g|)^2 + |g| chord^2, with the chord drawn to the peak's direction.
TYNDALL_FN Float henyey_greenstein(float g, Float cosine, Float sine) {
  const float peak = g < 0 ? -1.F : 1.F;
  const float strength = g * peak;
  const Float q = (1 - strength) * (1 - strength) + strength * (square(cosine - peak) + square(sine));
  return (1 - g) * (1 + g) / kFourPi / (q * sqrt(q));
}

TYNDALL_FN Float phase(const Air& air, Float cosine, Float sine) {
  return air.anisotropy_mix * henyey_greenstein(air.anisotropy, cosine, sine) + (1 - air.anisotropy_mix) / kFourPi;
}

TYNDALL_KERNELS_END

#endif
