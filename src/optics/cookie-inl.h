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
  return 0.2126F * red + 0.7152F * green + 0.0722F * blue;
}

template <int Channels>
TYNDALL_FN Spectrum<Channels> cookie(const CookieMap& map, const Projected& place) {
  if (map.texels == nullptr) return grey<Channels>(1.F);
  // Texel centres fall on whole numbers: half a texel back, and one on for the border.
  const auto width = static_cast<float>(map.width);
  const auto height = static_cast<float>(map.height);
  const Float x = clamp(place.x * map.zoom, -1.F, 1.F) * (0.5F * width) + (0.5F * width + 0.5F);
  const Float y = clamp(place.y * map.zoom, -1.F, 1.F) * (-0.5F * height) + (0.5F * height + 0.5F);
  const Float across = x - floor(x);
  const Float down = y - floor(y);
  const int stride = map.width + 2;
  const Int index = to_int(y) * stride + to_int(x);

  Spectrum<Channels> rows[2];
  for (int row = 0; row < 2; ++row) {
    if constexpr (Channels == 1) {
      const Float4 texels = gather4(map.texels + row * stride, index);
      rows[row][0] = lerp(texels.v[0], texels.v[1], across);
    } else {
      const Float4 left = gather4(map.texels + 4 * row * stride, index << 2);
      const Float4 right = gather4(map.texels + 4 * row * stride + 4, index << 2);
      for (int c = 0; c < Channels; ++c) rows[row][c] = lerp(left.v[c], right.v[c], across);
    }
  }
  for (int c = 0; c < Channels; ++c) rows[0][c] = lerp(rows[0][c], rows[1][c], down);
  return rows[0];
}

TYNDALL_KERNELS_END

#endif
