#include "io/image/color.h"

#include <algorithm>
#include <cmath>

#include "io/threads.h"

namespace tyndall::io {
namespace {

// In codes. Round-off must not carry a value that is already a whole code to the next one.
constexpr float kCodeTolerance = 0.02F;

// NaN becomes 0.
float saturate(float x) { return x > 0 ? std::min(x, 1.0F) : 0; }

// Added before rounding down, an even spread over 0 to 1 keeps the mean, and leaves black and every other whole code
// alone. This one is the R2 sequence, whose fine grain shows less than white noise.
float dither(int x, int y) {
  const double phase = 0.7548776662466927 * x + 0.5698402909980532 * y;
  return std::clamp(static_cast<float>(phase - std::floor(phase)), kCodeTolerance, 1 - kCodeTolerance);
}

// A transfer function applies to a surface's own colour, so premultiplied colour is divided by its alpha first.
float divisor(float alpha) { return alpha > 0 ? alpha : 1; }

template <class Visit>
void for_each_pixel(const MutableImageView& image, Visit visit) {
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) visit(image.at(x, y), x, y);
  }
}

void scale(float* pixel, float factor) {
  for (int c = 0; c < 3; ++c) pixel[c] *= factor;
}

// The result is premultiplied.
void convert_own_color(Image& image, const Conversion& convert, bool straight) {
  for_each_band(image.height(), [&](int first, int last) {
    const MutableImageView band = rows_of(image.mutable_view(), first, last);
    if (!image.has_alpha()) return convert(band);
    if (!straight) for_each_pixel(band, [](float* pixel, int, int) { scale(pixel, 1 / divisor(pixel[3])); });
    convert(band);
    for_each_pixel(band, [&](float* pixel, int, int) { scale(pixel, straight ? pixel[3] : divisor(pixel[3])); });
  });
}

}  // namespace

void decode_color(Image& image) {
  const bool straight = image.encoding.straight_alpha;
  if (image.encoding.transfer.curve == Curve::linear && !straight) return;
  convert_own_color(image, decoder_for(image.encoding.transfer), straight);
}

void change_primaries(Image& image, const Primaries& primaries) {
  const Conversion convert = convert_primaries(image.primaries ? *image.primaries : default_primaries(), primaries);
  for_each_band(image.height(), [&](int first, int last) { convert(rows_of(image.mutable_view(), first, last)); });
  image.primaries = primaries;
}

void encode_color(Image& image, const Encoding& encoding) {
  if (encoding.floating) {
    if (encoding.transfer.curve != Curve::linear) convert_own_color(image, encoder_for(encoding.transfer), false);
    return;
  }
  const Rect picture = image.frame.picture();
  const bool keeps_alpha = image.has_alpha() && holds_alpha(encoding.format);
  const auto max_code = static_cast<float>((1 << encoding.bits) - 1);
  const auto unpremultiply = [&](float* pixel, int, int) {
    float alpha = saturate(pixel[3]);
    // Straight alpha can hold no colour brighter than itself, so it grows to hold light over a clear sky.
    for (int c = 0; encoding.straight_alpha && c < 3; ++c) alpha = std::max(alpha, saturate(pixel[c]));
    pixel[3] = std::floor(alpha * max_code + (1 - kCodeTolerance)) / max_code;
    scale(pixel, 1 / divisor(pixel[3]));
  };
  const Conversion encode = encoder_for(encoding.transfer);
  for_each_band(image.height(), [&](int first, int last) {
    const MutableImageView band = rows_of(image.mutable_view(), first, last);
    if (keeps_alpha) for_each_pixel(band, unpremultiply);
    // A conversion may mix channels, and so spread an infinity as NaN.
    for_each_pixel(band, [](float* pixel, int, int) {
      for (int c = 0; c < 3; ++c) pixel[c] = std::isnan(pixel[c]) ? 0 : std::clamp(pixel[c], -1e30F, 1e30F);
    });
    encode(band);
    for_each_pixel(band, [&](float* pixel, int x, int y) {
      const float after = keeps_alpha && !encoding.straight_alpha ? divisor(pixel[3]) : 1;
      const float rounding = encoding.bits == 8 ? dither(x - picture.x, first + y - picture.y) : 0.5F;
      for (int c = 0; c < 3; ++c) pixel[c] = std::floor(saturate(pixel[c] * after) * max_code + rounding) / max_code;
    });
  });
}

}  // namespace tyndall::io
