// The light gathered over one step of a view ray.
#if defined(TYNDALL_METHODS_MARCH_STEP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_MARCH_STEP_INL_H
#undef TYNDALL_METHODS_MARCH_STEP_INL_H
#else
#define TYNDALL_METHODS_MARCH_STEP_INL_H
#endif

#include "optics/cone-inl.h"
#include "optics/cookie-inl.h"
#include "optics/holdout-inl.h"
#include "optics/noise-inl.h"
#include "optics/penumbra-inl.h"
#include "optics/scattering-inl.h"

TYNDALL_KERNELS_BEGIN

// One end of a step.
struct Station {
  Float t;
  Projected place;  // in the shadow map
  Float optical_depth;
};

TYNDALL_FN Station station_at(const Beam& beam, const Ray& ray, const Passage& lamp, Float t) {
  const Float distance = beam.sun ? Float(0.F) : lamp_distance(lamp, t);
  return {t, project(beam, beam.shadow.projection, point_at(beam, ray, t)), optical_depth(beam, t, distance)};
}

// Divides a stretch of ray evenly as the light sees it: evenly across the shadow map, and so, for a spot, nearly evenly
// in angle, which suits 1 / r^2. Inside the lamp's core the division turns even in distance, as the light does.
struct Divider {
  Float start, length;
  Float start_depth, end_depth;

  [[nodiscard]] TYNDALL_FN Float at(Float fraction) const {
    const Float part = fraction * start_depth;
    return start + length * (part / (part + (1.F - fraction) * end_depth));
  }
  // The rate of `at` in the middle, over its mean rate.
  [[nodiscard]] TYNDALL_FN Float pace() const {
    return 4.F * start_depth * end_depth / square(start_depth + end_depth);
  }
};

TYNDALL_FN Divider divide(const Beam& beam, const Station& a, const Station& b) {
  if (beam.sun) return {a.t, b.t - a.t, 1.F, 1.F};
  const float core = beam.core + beam.least_miss;
  return {a.t, b.t - a.t, a.place.depth + core, b.place.depth + core};
}

// The integral over a step of everything smooth: phase, attenuation and 1 / r^2. It is exact for a sun.
TYNDALL_FN Float step_weight(const Beam& beam, const Ray& ray, const Passage& lamp, const Station& a,
                             const Station& b) {
  const Divider divider = divide(beam, a, b);
  const Float middle = divider.at(0.5F);
  const Scattering scattering = scattering_at(beam, ray, lamp, middle);
  Float thickness = max(b.optical_depth - a.optical_depth, 0.F);
  if (beam.sun)
    return scattering.share * divider.length * transmittance(a.optical_depth) * mean_transmittance(thickness);

  // Optical depth is taken to rise evenly with the light gathered, at the rate that it has in the middle.
  thickness *= divider.pace();
  const Float first = max(optical_depth(beam, middle, scattering.lamp_distance) - 0.5F * thickness, a.optical_depth);
  // The integral of dt / r^2 is the angle at the lamp over the miss, and dt / (r0 r1) is that angle's sine over it.
  const Float inverse_square = ((middle - a.t) / sqrt(spread(lamp, a.t)) + (b.t - middle) / sqrt(spread(lamp, b.t))) /
                               sqrt(spread(lamp, middle));
  return scattering.share * inverse_square * transmittance(first) * mean_transmittance(thickness);
}

// What varying air, noise and a soft holdout multiply a step's weight by.
TYNDALL_BIG_FN Float step_variation(const Beam& beam, const Ray& ray, Float a, Float b, const Vector3& point) {
  const Air& air = beam.air;
  const Float factor = noise_factor(air, point, b - a) * holdout_fade(beam, ray, a, b);
  if (!air.varies) return factor;
  const Float within = view_column(beam, ray, a, b);
  const Float before = view_column(beam, ray, air.near, a) + lamp_column(beam, point);
  return factor * within / max(b - a, 1e-30F) * transmittance(air.extinction * before) *
         mean_transmittance(air.extinction * within);
}

// `shift`, in -0.5..0.5, moves the sample of cone, cookie and shadow along a step too long for one sample to cover.
// With `shadowed` false the caller knows that the step is lit. Where it is `slight`, a soft source is taken as small.
// `rows` is as for_each_box_tap() takes it.
template <int Channels>
TYNDALL_FN Spectrum<Channels> step_light(const Beam& beam, const Ray& ray, const Passage& lamp, const Station& a,
                                         const Station& b, Float shift, bool shadowed, Mask slight, int rows = 0) {
  const Float uncovered = saturate(1.F - beam.detail.long_step / max(texels_between(a.place, b.place), 1e-6F));
  const Vector3 point = point_at(beam, ray, divide(beam, a, b).at(0.5F + shift * uncovered));
  const Projected place = project(beam, beam.picture, point);
  Float share = cone(beam, place);

  if (shadowed) {
    const Projected texel = project(beam, beam.shadow.projection, point);
    const Float covered = 1.F - uncovered;
    const Float steepness = steepness_of((b.place.nearness - a.place.nearness) * covered);
    const auto for_each = [&](auto tap) TYNDALL_LAMBDA {
      for_each_tap(beam.shadow, texel, (b.place.x - a.place.x) * covered, (b.place.y - a.place.y) * covered, tap, rows);
    };
    Float lit = 0.F;
    for_each([&](Float tap, Float blocker)
                 TYNDALL_LAMBDA { lit += tap * lit_share(texel.nearness, steepness, blocker); });
    share *= all(slight) ? lit : select(slight, lit, softened(beam, texel, lit, for_each));
  }
  const Mask gathers = (share > 0.F) & (a.t < b.t);
  if (!any(gathers)) return grey<Channels>(0.F);
  if (beam.air.varies || beam.air.noise_count > 0 || beam.holdout_softness > 0)
    share *= step_variation(beam, ray, a.t, b.t, point);
  return cookie<Channels>(beam, place) * where(gathers, share * step_weight(beam, ray, lamp, a, b));
}

TYNDALL_KERNELS_END

#endif
