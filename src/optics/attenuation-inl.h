// Beer-Lambert attenuation.
#if defined(TYNDALL_OPTICS_ATTENUATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_OPTICS_ATTENUATION_INL_H
#undef TYNDALL_OPTICS_ATTENUATION_INL_H
#else
#define TYNDALL_OPTICS_ATTENUATION_INL_H
#endif

#include "lanes/math-inl.h"
#include "optics/beam.h"

TYNDALL_KERNELS_BEGIN

// Of the path from the lamp, `lamp_distance` away (0 for a sun), to the point t along a view ray, and on to the eye.
// It is 0 in air that varies, which has density-inl.h instead.
TYNDALL_FN Float optical_depth(const Beam& beam, Float t, Float lamp_distance) {
  return beam.air.even_extinction * (t + lamp_distance - (beam.air.near + beam.setback));
}

// Cut to 0 well before the denormal numbers, which are slow.
TYNDALL_FN Float transmittance(Float depth) { return where(depth < 60.F, exp(-clamp(depth, -20.F, 60.F))); }

// The mean of the transmittance as optical depth rises evenly from 0 to `thickness`.
TYNDALL_FN Float mean_transmittance(Float thickness) {
  const Mask thin = thickness < 0.125F;
  const Float series = 1.F - thickness * (1.F / 2 - thickness * (1.F / 6 - thickness * (1.F / 24)));
  if (all(thin)) return series;
  return select(thin, series, (1.F - transmittance(thickness)) / thickness);
}

TYNDALL_KERNELS_END

#endif
