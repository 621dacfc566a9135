#include "io/image/color.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "io/threads.h"

namespace tyndall::io {
namespace {

// In codes. Round-off must not carry a value that is already a whole code to the next one.
constexpr float kCodeTolerance = 0.02F;
// A conversion may mix channels, and so spread an infinity as NaN.
constexpr float kBrightest = 1e30F;

// NaN becomes 0.
float saturate(float x) { return std::min(std::max(0.F, x), 1.F); }

// Added before rounding down, an even spread over 0 to 1 keeps the mean, and leaves black and every other whole code
// alone. This one is the R2 sequence, in units of 2^-32, whose fine grain shows less than white noise.
float dither(int x, int y) {
  const auto phase = static_cast<int>((3242174889U * x + 2447445414U * y) >> 8U);
  return std::min(std::max(static_cast<float>(phase) * 0x1p-24F, kCodeTolerance), 1 - kCodeTolerance);
}

// A transfer function applies to a surface's own colour, so premultiplied colour is divided by its alpha first.
float divisor(float alpha) { return alpha > 0 ? alpha : 1; }

template <class Visit>
void for_each_pixel(const MutableImageView image, Visit visit) {
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) visit(image.at(x, y));
  }
}

void scale(float* pixel, float factor) {
  for (int c = 0; c < 3; ++c) pixel[c] *= factor;
}

// The result is premultiplied.
Conversion of_own_color(const Conversion& convert, bool straight) {
  return [=](const MutableImageView& rows) {
    if (rows.channels < 4) return convert(rows);
    if (!straight) for_each_pixel(rows, [](float* pixel) { scale(pixel, 1 / divisor(pixel[3])); });
    convert(rows);
    for_each_pixel(rows, [&](float* pixel) { scale(pixel, straight ? pixel[3] : divisor(pixel[3])); });
  };
}

Conversion of_finite_color(const Conversion& convert) {
  return [=](const MutableImageView& rows) {
    for_each_pixel(rows, [](float* pixel) {
      for (int c = 0; c < 3; ++c) pixel[c] = std::isnan(pixel[c]) ? 0 : std::clamp(pixel[c], -kBrightest, kBrightest);
    });
    convert(rows);
  };
}

// A curve through 0, as 32 lines for each stop, which a float's high bits choose among. They miss a power below 1 by
// (1/32)^2 / 32 of its value at most, which is 0.008 of an 8-bit code.
Conversion tabulated(const Conversion& curve) {
  constexpr unsigned kShift = 18;
  std::vector<std::array<float, 3>> nodes((std::bit_cast<std::uint32_t>(kBrightest) >> kShift) + 2);
  const auto level = [](std::uint32_t node) { return std::bit_cast<float>(node << kShift); };
  for (std::uint32_t i = 0; i < nodes.size(); ++i) nodes[i].fill(level(i));
  curve({nodes.data()->data(), static_cast<int>(nodes.size()), 1, 3});
  std::vector<std::array<float, 2>> lines(nodes.size() - 1);
  for (std::uint32_t i = 0; i < lines.size(); ++i) {
    const double slope = (double{nodes[i + 1][0]} - nodes[i][0]) / (double{level(i + 1)} - level(i));
    lines[i] = {static_cast<float>(nodes[i][0] - slope * level(i)), static_cast<float>(slope)};
  }
  return [lines](const MutableImageView& rows) {
    for_each_pixel(rows, [table = lines.data()](float* pixel) {
      for (int c = 0; c < 3; ++c) {
        const float held = std::min(std::max(0.F, pixel[c]), kBrightest);
        const auto [offset, slope] = table[std::bit_cast<std::uint32_t>(held) >> kShift];
        pixel[c] = offset + slope * held;
      }
    });
  };
}

// Leaves alpha a whole code.
void unpremultiply(float* pixel, bool straight, float max_code) {
  if (pixel[3] == 1) return;
  float alpha = saturate(pixel[3]);
  // Straight alpha can hold no colour brighter than itself, so it grows to hold light over a clear sky.
  for (int c = 0; straight && c < 3; ++c) alpha = std::max(alpha, saturate(pixel[c]));
  pixel[3] = std::floor(alpha * max_code + (1 - kCodeTolerance)) / max_code;
  scale(pixel, 1 / divisor(pixel[3]));
}

// The channels are a constant, so that the loop is vectorised. Alpha is a whole code already, and stays so.
template <int Channels>
void round_row(float* row, int count, int x, int y, float max_code) {
  const bool dithers = max_code == 255;
  for (int i = 0; i < count; ++i, row += Channels) {
    const float rounding = dithers ? dither(x + i, y) : 0.5F;
    for (int c = 0; c < Channels; ++c)
      row[c] = static_cast<float>(static_cast<int>(saturate(row[c]) * max_code + rounding)) / max_code;
  }
}

template <class Convert>
void convert_bands(Image& image, Convert convert) {
  for_each_band(image.height(),
                [&](int first, int last) { convert(rows_of(image.mutable_view(), first, last), first); });
}

}  // namespace

Conversion color_decoder(const Encoding& encoding) {
  if (encoding.transfer.curve == Curve::linear && !encoding.straight_alpha) return [](const MutableImageView&) {};
  return of_own_color(decoder_for(encoding.transfer), encoding.straight_alpha);
}

ColorEncoder color_encoder(const Encoding& encoding) {
  const Curve curve = encoding.transfer.curve;
  const Conversion exact = encoder_for(encoding.transfer);
  if (encoding.floating) {
    return [encode = curve == Curve::linear ? exact : of_own_color(exact, false)](const MutableImageView& rows, int,
                                                                                  int) { encode(rows); };
  }
  const bool by_table = encoding.bits == 8 && (curve == Curve::srgb || curve == Curve::rec709);
  return [encoding, encode = by_table ? tabulated(exact) : of_finite_color(exact)](const MutableImageView& rows, int x,
                                                                                   int y) {
    const bool keeps_alpha = rows.channels == 4 && holds_alpha(encoding.format);
    const bool straight = encoding.straight_alpha;
    const auto max_code = static_cast<float>((1 << encoding.bits) - 1);
    if (keeps_alpha) for_each_pixel(rows, [=](float* pixel) { unpremultiply(pixel, straight, max_code); });
    encode(rows);
    if (keeps_alpha && !straight) {
      for_each_pixel(rows, [](float* pixel) {
        if (pixel[3] != 1) scale(pixel, divisor(pixel[3]));
      });
    }
    for (int row = 0; row < rows.height; ++row)
      (rows.channels == 4 ? round_row<4> : round_row<3>)(rows.at(0, row), rows.width, x, y + row, max_code);
  };
}

void decode_color(Image& image) {
  convert_bands(image, [decode = color_decoder(image.encoding)](const MutableImageView& rows, int) { decode(rows); });
}

void encode_color(Image& image, const Encoding& encoding) {
  const Rect picture = image.frame.picture();
  convert_bands(image, [&, encode = color_encoder(encoding)](const MutableImageView& rows, int first) {
    encode(rows, -picture.x, first - picture.y);
  });
}

void change_primaries(Image& image, const Primaries& primaries) {
  const Conversion convert = convert_primaries(image.primaries ? *image.primaries : default_primaries(), primaries);
  convert_bands(image, [&](const MutableImageView& rows, int) { convert(rows); });
  image.primaries = primaries;
}

}  // namespace tyndall::io
