#include "io/color.h"

#include <algorithm>
#include <cmath>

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

}  // namespace

void decode_color(Image& image) {
  const Encoding& encoding = image.encoding;
  if (encoding.transfer.curve == Curve::linear && !encoding.straight_alpha) return;
  for (std::size_t i = 0; i < image.pixels.size(); i += image.channels) {
    float* pixel = &image.pixels[i];
    const float alpha = image.has_alpha() ? pixel[3] : 1;
    const float before = encoding.straight_alpha ? 1 : divisor(alpha);
    const float after = encoding.straight_alpha ? alpha : divisor(alpha);
    for (int c = 0; c < 3; ++c) pixel[c] = encoding.transfer.decode(pixel[c] / before) * after;
  }
}

void encode_color(Image& image, const Encoding& encoding) {
  const bool keeps_alpha = image.has_alpha() && holds_alpha(encoding.format);
  const auto max_code = static_cast<float>((1 << encoding.bits) - 1);
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      float* pixel = image.mutable_view().at(x, y);
      float alpha = 1;
      if (keeps_alpha) {
        alpha = saturate(pixel[3]);
        // Straight alpha can hold no colour brighter than itself, so it grows to hold light over a clear sky.
        for (int c = 0; encoding.straight_alpha && c < 3; ++c) alpha = std::max(alpha, saturate(pixel[c]));
        alpha = pixel[3] = std::floor(alpha * max_code + (1 - kCodeTolerance)) / max_code;
      }
      const float after = encoding.straight_alpha ? 1 : divisor(alpha);
      const float rounding = encoding.bits == 8 ? dither(x, y) : 0.5F;
      for (int c = 0; c < 3; ++c) {
        const float signal = saturate(encoding.transfer.encode(pixel[c] / divisor(alpha)) * after);
        pixel[c] = std::floor(signal * max_code + rounding) / max_code;
      }
    }
  }
}

}  // namespace tyndall::io
