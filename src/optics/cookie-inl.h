// The picture that a light projects.
#if defined(TYNDALL_OPTICS_COOKIE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_OPTICS_COOKIE_INL_H
#undef TYNDALL_OPTICS_COOKIE_INL_H
#else
#define TYNDALL_OPTICS_COOKIE_INL_H
#endif

#include "optics/projection-inl.h"

TYNDALL_KERNELS_BEGIN

// A texel's multiplier, from its premultiplied colour. Light cannot be negative, and NaN counts as black.
TYNDALL_FN Float cookie_multiplier(float strength, float color_strength, Float color, Float alpha) {
  constexpr float kBrightest = 1e9F;
  const Float texel = lerp(clamp(alpha, 0.F, kBrightest), clamp(color, 0.F, kBrightest), color_strength);
  return 1 - strength + strength * texel;
}

TYNDALL_FN Float luminance(Float red, Float green, Float blue) {
  return kRedLuminance * red + kGreenLuminance * green + kBlueLuminance * blue;
}

// Three floats in two, each rounded to its first 21 bits: within 0.013 %. Blue is in the others' last bits.
inline constexpr int kLastBits = 0x7FF;

TYNDALL_FN void pack_color(const Float4& color, Float (&packed)[2]) {
  const auto rounded = [&](int c)
                           TYNDALL_LAMBDA { return (to_bits(abs(color.v[c])) + (kLastBits + 1) / 2) & ~kLastBits; };
  packed[0] = from_bits(rounded(0) + (rounded(2) >> 21));
  packed[1] = from_bits(rounded(1) + ((rounded(2) >> 10) & kLastBits));
}

TYNDALL_FN Spectrum<3> unpack_color(Float first, Float second) {
  const Int blue = (to_bits(first) << 21) + ((to_bits(second) & kLastBits) << 10);
  return {{from_bits(to_bits(first) & ~kLastBits), from_bits(to_bits(second) & ~kLastBits), from_bits(blue)}};
}

template <int Channels>
TYNDALL_FN Spectrum<Channels> sample_cookie(const CookieMap& map, const Projected& place) {
  const auto along = [&](const Affine& axis) TYNDALL_LAMBDA {
    return clamp(place.x * axis.gradient.x + place.y * axis.gradient.y + axis.offset, -1.F, 1.F);
  };
  // Texel centres fall on whole numbers: half a texel back, and one on for the border.
  const auto width = static_cast<float>(map.width);
  const auto height = static_cast<float>(map.height);
  const Float x = along(map.x) * (0.5F * width) + (0.5F * width + 0.5F);
  const Float y = along(map.y) * (-0.5F * height) + (0.5F * height + 0.5F);
  const Float across = x - floor(x);
  const Float down = y - floor(y);
  const int stride = map.width + 2;
  const Int index = (to_int(y) * stride + to_int(x)) << 1;
  const Float4 upper = gather4(map.texels, index);
  if constexpr (Channels == 1) {
    return {{lerp(lerp(upper.v[0], upper.v[2], across), lerp(upper.v[1], upper.v[3], across), down)}};
  } else {
    const Float4 lower = gather4(map.texels + 2 * stride, index);
    const Spectrum<3> corners[4] = {unpack_color(upper.v[0], upper.v[1]), unpack_color(upper.v[2], upper.v[3]),
                                    unpack_color(lower.v[0], lower.v[1]), unpack_color(lower.v[2], lower.v[3])};
    Spectrum<3> color;
    for (int c = 0; c < 3; ++c) {
      color[c] = lerp(lerp(corners[0][c], corners[1][c], across), lerp(corners[2][c], corners[3][c], across), down);
    }
    return color;
  }
}

// With the zone's filter.
template <int Channels>
TYNDALL_FN Spectrum<Channels> cookie(const Beam& beam, const Projected& place) {
  Spectrum<Channels> light = grey<Channels>(1.F);
  if (beam.cookie.texels != nullptr) light = sample_cookie<Channels>(beam.cookie, place);
  if (beam.filter.texels == nullptr) return light;
  const Spectrum<Channels> filter = sample_cookie<Channels>(beam.filter, place);
  for (int c = 0; c < Channels; ++c) light[c] *= filter[c];
  return light;
}

TYNDALL_KERNELS_END

#endif
