// Rows of the caller's images, into the forms that the kernels read.
#if defined(TYNDALL_BACKENDS_CPU_DECODE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_BACKENDS_CPU_DECODE_INL_H
#undef TYNDALL_BACKENDS_CPU_DECODE_INL_H
#else
#define TYNDALL_BACKENDS_CPU_DECODE_INL_H
#endif

#include <algorithm>

#include "backends/cpu/kernels.h"
#include "optics/cookie-inl.h"
#include "optics/projection-inl.h"

TYNDALL_KERNELS_BEGIN

// One channel of the pixels from x on. Lanes past the row's end repeat its last pixel.
TYNDALL_FN Float load_pixels(const ImageView& image, int x, int y, int channel) {
  if (image.pixel_stride == 1 && x + kLanes <= image.width) return load(image.at(x, y) + channel);
  float values[kLanes];
  for (int i = 0; i < kLanes; ++i) values[i] = image.at(std::min(x + i, image.width - 1), y)[channel];
  return load(values);
}

// Calls write(place) to store a vector's worth of `Floats` each, and keeps only those of the first `count` lanes.
template <int Floats, class Write>
TYNDALL_FN void store_first(float* to, int count, Write write) {
  if (count >= kLanes) return write(to);
  float values[Floats * kLanes];
  write(values);
  std::copy_n(values, Floats * count, to);
}

// Planar depth from pixel x on, and 0 past the row's end. Counts the NaNs.
TYNDALL_FN Float load_depths(const ImageView& image, const DepthDecoder& decoder, int x, int y, std::size_t& nans) {
  const Float stored = load_pixels(image, x, y, 0);
  const Mask inside = lane_index() < image.width - x;
  nans += count(is_nan(stored) & inside);
  return where(inside, planar_depth(decoder, stored, to_float(lane_index() + x), static_cast<float>(y)));
}

inline std::size_t decode_shadow(const ImageView& image, const DepthDecoder& decoder, const Beam& beam, int y,
                                 float* to) {
  std::size_t nans = 0;
  for (int x = 0; x < image.width; x += kLanes) {
    const Float nearness = nearness_of(beam, load_depths(image, decoder, x, y, nans));
    store_first<1>(to + x, image.width - x, [&](float* place) TYNDALL_LAMBDA { store(place, nearness); });
  }
  return nans;
}

inline std::size_t decode_tiles(const ImageView& image, const DepthDecoder& decoder, int row, float* to,
                                float* deepest) {
  constexpr int kChunk = 64;
  std::size_t nans = 0;
  for (int left = 0; left < image.width; left += kChunk) {
    float lines[kTileSide][kChunk];
    float greatest[kChunk];
    for (int x = 0; x < kChunk; x += kLanes) {
      Float high = 0.F;
      for (int line = 0; line < kTileSide; ++line) {
        const int y = row * kTileSide + line;
        const Float depth = y < image.height ? load_depths(image, decoder, left + x, y, nans) : 0.F;
        store(lines[line] + x, depth);
        high = max(high, depth);
      }
      store(greatest + x, high);
    }
    for (int x = 0; x < std::min(kChunk, image.width - left); x += kTileSide) {
      for (const float* line : lines) to = std::copy_n(line + x, kTileSide, to);
      *deepest++ = std::max({greatest[x], greatest[x + 1], greatest[x + 2], greatest[x + 3]});
    }
  }
  return nans;
}

inline void bound_tiles(const ShadowMap& map, int row, float* to) {
  constexpr int kSide = 1 << ShadowMap::kTileShift;
  constexpr int kChunk = 16 * kSide;  // so that there are tiles enough for any vector
  const int rows = std::min(kSide, map.height + 2 * map.border - row * kSide);
  const float* top = map.texels + std::ptrdiff_t{row} * kSide * map.stride;
  for (int left = 0; left < map.stride; left += kChunk) {
    const int width = std::min(kChunk, map.stride - left);
    float least[kChunk];
    float greatest[kChunk];
    for (int x = 0; x < width; x += kLanes) {
      Float low = load(top + left + x);
      Float high = low;
      for (int y = 1; y < rows; ++y) {
        const Float texels = load(top + std::ptrdiff_t{y} * map.stride + left + x);
        low = min(low, texels);
        high = max(high, texels);
      }
      store(least + x, low);
      store(greatest + x, high);
    }
    for (int x = 0; x < width; x += kSide) {
      *to++ = *std::min_element(least + x, least + x + kSide);
      *to++ = *std::max_element(greatest + x, greatest + x + kSide);
    }
  }
}

inline bool decode_cookie(const Cookie& cookie, int channels, int y, float* to) {
  const ImageView& image = cookie.image;
  bool is_grey = true;
  for (int x = 0; x < image.width; x += kLanes) {
    Float4 texel;
    for (int c = 0; c < 3; ++c) texel.v[c] = load_pixels(image, x, y, c);
    texel.v[3] = image.channels > 3 ? load_pixels(image, x, y, 3) : luminance(texel.v[0], texel.v[1], texel.v[2]);
    for (int c = 0; c < 3; ++c) {
      texel.v[c] = cookie_multiplier(static_cast<float>(cookie.strength), static_cast<float>(cookie.color_strength),
                                     texel.v[c], texel.v[3]);
    }
    is_grey = is_grey && !any(abs(texel.v[0] - texel.v[1]) + abs(texel.v[0] - texel.v[2]) > 0.F);
    if (channels == 1) {
      store_first<1>(to + x, image.width - x, [&](float* place) TYNDALL_LAMBDA { store(place, texel.v[0]); });
    } else {
      store_first<4>(to + 4 * x, image.width - x, [&](float* place) TYNDALL_LAMBDA { store4(place, texel); });
    }
  }
  return is_grey;
}

TYNDALL_KERNELS_END

#endif
