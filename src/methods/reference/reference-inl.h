// The reference: the midpoint rule on thousands of pieces, with nothing skipped, shared or approximated.
#if defined(TYNDALL_METHODS_REFERENCE_REFERENCE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_REFERENCE_REFERENCE_INL_H
#undef TYNDALL_METHODS_REFERENCE_REFERENCE_INL_H
#else
#define TYNDALL_METHODS_REFERENCE_REFERENCE_INL_H
#endif

#include "optics/cone-inl.h"
#include "optics/cookie-inl.h"
#include "optics/holdout-inl.h"
#include "optics/noise-inl.h"
#include "optics/penumbra-inl.h"
#include "optics/scattering-inl.h"

TYNDALL_KERNELS_BEGIN

template <int Channels>
TYNDALL_FN Spectrum<Channels> integrand(const Beam& beam, const Ray& ray, const Passage& lamp, Float t) {
  const Vector3 point = point_at(beam, ray, t);
  const Projected place = project(beam, beam.picture, point);
  const Float share = cone(beam, place) * visibility(beam, point, beam.shadow.softness);
  if (!any(share > 0.F)) return grey<Channels>(0.F);
  const Scattering scattering = scattering_at(beam, ray, lamp, t);
  const Air& air = beam.air;
  const Float through = air.varies ? density_at(air, point, air.volume_count) * varying_transmittance(beam, ray, t)
                                   : transmittance(optical_depth(beam, t, scattering.lamp_distance));
  const Float weight = scattering.share * through * noise_factor(air, point, 0.F) * holdout_fade(beam, ray, t, t);
  return cookie<Channels>(beam, place) * (share * (beam.sun ? weight : weight / spread(lamp, t)));
}

// Follows a ray over the lines between a map's columns, or its rows. Its coordinate is (at + t rate) / (w + t w_rate).
struct TexelLines {
  Float at, rate, w, w_rate;
  Float next, last, stride;

  [[nodiscard]] TYNDALL_FN Float next_crossing() const {
    const Float t = (next * w - at) / (rate - next * w_rate);
    return select(((last - next) * stride > 0.F) & !is_nan(t), t, kSkyDepth);
  }
};

TYNDALL_FN TexelLines texel_lines(const Beam& beam, const Ray& ray, const Affine& row, int size, Float from, Float to) {
  const Vector3 eye = start_of(beam, ray);
  const Affine& z = beam.shadow.projection.z;
  const Float first = clamp(from, 0.F, static_cast<float>(size));
  const Float last = clamp(to, 0.F, static_cast<float>(size));
  const Mask rising = last > first;
  return {value(row, eye),
          slope(row, ray.direction),
          beam.sun ? Float(1.F) : value(z, eye),
          beam.sun ? Float(0.F) : slope(z, ray.direction),
          select(rising, floor(first) + 1.F, ceil(first) - 1.F),
          last,
          select(rising, Float(1.F), Float(-1.F))};
}

// A piece ends wherever the ray enters another texel, so a hard shadow's edges are exact. It is also at most one of
// `kPieces` equal angles as seen from a lamp, and one of as many equal lengths.
template <int Channels>
TYNDALL_BIG_FN Spectrum<Channels> reference(const Beam& beam, const Ray& ray, const Span& span) {
  constexpr float kPieces = 2048;
  const Passage lamp = passage(beam, ray);
  const ShadowMap& map = beam.shadow;
  const Projected from = project(beam, map.projection, point_at(beam, ray, span.start));
  const Projected to = project(beam, map.projection, point_at(beam, ray, span.end));
  const int width = beam.has_texels() ? map.width : 0;
  const int height = beam.has_texels() ? map.height : 0;
  TexelLines columns = texel_lines(beam, ray, map.projection.x, width, from.x, to.x);
  TexelLines rows = texel_lines(beam, ray, map.projection.y, height, from.y, to.y);

  const Float texels = min(max(abs(to.x - from.x), abs(to.y - from.y)), static_cast<float>(width + height));
  Float pieces = max(texels * (2 / beam.detail.step), kPieces);
  for (const Grain& grain : beam.detail.grains) {
    if (grain.most > 0) pieces = max(pieces, min((span.end - span.start) * (3 / grain.size), 32 * kPieces));
  }
  const Float longest = (span.end - span.start) / pieces;
  const Float radius = sqrt(lamp.floor2);
  Float turn = 0.F;
  if (!beam.sun) turn = (atan((span.end - lamp.foot) / radius) - atan((span.start - lamp.foot) / radius)) / pieces;

  Spectrum<Channels> light = grey<Channels>(0.F);
  for (Float t = span.start; any(t < span.end);) {
    Spectrum<Channels> part = grey<Channels>(0.F);  // Summing in parts keeps the rounding small.
    for (int i = 0; i < 64; ++i) {
      // An angle of `turn` at the lamp takes in r^2 / radius of ray.
      const Float piece = beam.sun ? longest : min(longest, max(turn, 1e-6F) * spread(lamp, t) / radius);
      const Float column = columns.next_crossing();
      const Float row = rows.next_crossing();
      const Float least = t * 2.4e-7F + 1e-30F;  // always moves t
      const Float next = clamp(min(min(column, row), t + max(piece, least)), t, span.end);
      columns.next += where(column <= next, columns.stride);
      rows.next += where(row <= next, rows.stride);
      part += integrand<Channels>(beam, ray, lamp, 0.5F * (t + next)) * (next - t);
      t = next;
    }
    light += part;
  }
  return light;
}

TYNDALL_KERNELS_END

#endif
