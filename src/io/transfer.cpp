#include "io/transfer.h"

#include <algorithm>
#include <cmath>

namespace tyndall::io {
namespace {

// A straight toe joined to an offset power.
struct ToedPower {
  float toe_end;  // in linear light
  float toe_slope;
  float offset;
  float gamma;

  [[nodiscard]] float decode(float signal) const {
    return signal < toe_end * toe_slope ? signal / toe_slope : std::pow((signal + offset) / (1 + offset), gamma);
  }
  [[nodiscard]] float encode(float light) const {
    return light < toe_end ? light * toe_slope : (1 + offset) * std::pow(light, 1 / gamma) - offset;
  }
};

constexpr ToedPower kSrgb = {0.0031308F, 12.92F, 0.055F, 2.4F};
// BT.709 rounds these to 0.018 and 0.099, which leaves a gap between the two pieces.
constexpr ToedPower kRec709 = {0.01805397F, 4.5F, 0.09929683F, 1 / 0.45F};

// Cineon printing density in 10-bit codes: 0.002 a code on a negative of gamma 0.6, black at 95 and white at 685.
constexpr float kLogMax = 1023;
constexpr float kLogWhite = 685;
constexpr float kCodesPerDecade = 300;
constexpr float kLogBlack = 0.010797752F;  // 10^((95 - 685) / 300)

float decode_log(float signal) {
  return (std::pow(10.0F, (signal * kLogMax - kLogWhite) / kCodesPerDecade) - kLogBlack) / (1 - kLogBlack);
}

float encode_log(float light) {
  const float exposure = light * (1 - kLogBlack) + kLogBlack;
  return exposure > 0 ? (kLogWhite + kCodesPerDecade * std::log10(exposure)) / kLogMax : 0;
}

}  // namespace

float Transfer::decode(float signal) const {
  switch (curve) {
    case Curve::srgb: return kSrgb.decode(signal);
    case Curve::rec709: return kRec709.decode(signal);
    case Curve::log: return decode_log(signal);
    case Curve::gamma: return std::pow(std::max(signal, 0.0F), gamma);
    case Curve::linear: break;
  }
  return signal;
}

float Transfer::encode(float light) const {
  switch (curve) {
    case Curve::srgb: return kSrgb.encode(light);
    case Curve::rec709: return kRec709.encode(light);
    case Curve::log: return encode_log(light);
    case Curve::gamma: return std::pow(std::max(light, 0.0F), 1 / gamma);
    case Curve::linear: break;
  }
  return light;
}

}  // namespace tyndall::io
