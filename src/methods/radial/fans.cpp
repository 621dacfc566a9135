#include "methods/radial/fans.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "optics/geometry.h"

namespace tyndall {
namespace {

constexpr int kTerms = RaySum::kTerms;
using Terms = std::array<double, kTerms>;

double geometric_sum(double ratio, int count) { return ratio < 1 ? (1 - std::pow(ratio, count)) / (1 - ratio) : count; }

// The least-squares mixes of the terms (1 - density t) ^ (rate / density) that make exp(-falloff t) and t times that,
// for t in 0..1. Errors are relative, as a faint weight may fall on the sun.
std::array<Terms, 2> fit_terms(const Terms& rates, double falloff, double density) {
  constexpr int kPoints = 32;
  std::array<std::array<double, kTerms + 2>, kTerms> rows{};
  for (int point = 0; point < kPoints; ++point) {
    const double t = (1 - std::cos(std::numbers::pi * (point + 0.5) / kPoints)) / 2;
    const double wanted = std::exp(-falloff * t);
    std::array<double, kTerms + 2> values{};
    for (int m = 0; m < kTerms; ++m) values[m] = std::exp(std::log1p(-density * t) * rates[m] / density);
    values[kTerms] = wanted;
    values[kTerms + 1] = t * wanted;
    for (int m = 0; m < kTerms; ++m) {
      for (int n = 0; n < kTerms + 2; ++n) rows[m][n] += values[m] * values[n] / std::pow(wanted + 0.003, 2);
    }
  }
  // A ridge keeps the mixes small enough for single precision, and the elimination free of pivots.
  for (int m = 0; m < kTerms; ++m) rows[m][m] += 1e-6;
  for (int m = 0; m < kTerms; ++m) {
    for (int other = 0; other < kTerms; ++other) {
      const double factor = other == m ? 0 : rows[other][m] / rows[m][m];
      for (int n = 0; n < kTerms + 2; ++n) rows[other][n] -= factor * rows[m][n];
    }
  }
  std::array<Terms, 2> mixes{};
  for (int m = 0; m < kTerms; ++m) {
    for (int i = 0; i < 2; ++i) mixes[i][m] = rows[m][kTerms + i] / rows[m][m];
  }
  return mixes;
}

void weigh_terms(double falloff, double density, RaySum& sum) {
  // Rates of 0 and 1 make the weight's value and slope at the centre.
  Terms rates{};
  for (int m = 1; m < kTerms; ++m) rates[m] = m + 1.1 * falloff * std::pow((m - 1.) / (kTerms - 2), 1.8);
  const auto [plain, ramp] = fit_terms(rates, falloff, density);
  const double scale = (1 - sum.own_weight) * (falloff > 0 ? falloff / -std::expm1(-falloff) : 1);
  for (int m = 0; m < kTerms; ++m) {
    const double power = rates[m] / density + 1;
    sum.powers[m] = single(power);
    for (int c = 0; c < 4; ++c) {
      const double weight = scale * (plain[m] + (sum.far_tint[c] - 1) * ramp[m]) / (power * density);
      sum.head_weights[m][c] = single(weight);
      sum.tail_weights[m][c] = single(weight * std::exp(power * std::log1p(-density)));
    }
  }
}

// Adds nothing if no pixel would use it.
void add_fan(const Focus& focus, bool vertical, int sign, RaySum& sum) {
  const int length = vertical ? sum.picture.height : sum.picture.width;
  const int breadth = vertical ? sum.picture.width : sum.picture.height;
  const double aside = focus.center[vertical ? 0 : 1];
  const int entry = sign > 0 ? 0 : length - 1;
  const double entry_radius = sign * (entry - focus.center[vertical ? 1 : 0]);
  const double far = entry_radius + length - 1;
  if (far * focus.density < RaySum::kShort - 1) return;

  // Pixels on a diagonal go to the level fan, so that parallel rays never need two.
  const double near = std::max(entry_radius, 1.);
  const double steepest = vertical ? 0.995 : 1.01;
  const double low = std::max(std::min(-aside / near, -aside / far), -steepest);
  const double high = std::min(std::max((breadth - 1 - aside) / near, (breadth - 1 - aside) / far), steepest);
  if (low > high) return;

  // It starts at the centre, or on the canvas's border.
  const int skipped = static_cast<int>(std::floor(std::max(-entry_radius, -1.)));
  Fan& fan = sum.fans[sum.fan_count++];
  fan = {vertical, sign, entry + sign * skipped, single(entry_radius + skipped), length - 1 - skipped};
  fan.blocks = fan.last / Fan::kBlock + 1;
  fan.tail_steps = static_cast<int>(std::clamp(fan.last - far * focus.density + 3, 0., fan.last + 1.));
  // Rays crowd toward the centre, which keeps them sharp. Those that stop well short of it must be closer to begin
  // with.
  fan.spacing = single(std::clamp(std::min(1 - near / far, (1 + focus.density) / 2), 0.5, 1.));
  fan.across = single(std::floor(aside + low * far) - 1);
  fan.rays = (static_cast<int>((aside + high * far - fan.across) / fan.spacing + 2) / Fan::kBundle + 1) * Fan::kBundle;
  fan.slope = single((fan.across - aside) / far);
  fan.spread = single(fan.spacing / far);
  // No pixel's ray crosses an edge that the centre is within, so the rays beside it must not see the border there.
  fan.least = aside < 0 ? -1.F : 0.F;
  fan.most = single(aside > breadth - 1 ? breadth : breadth - 1);
}

}  // namespace

double total_weight(const Radial& radial) { return 1 + radial.weight * geometric_sum(radial.decay, radial.samples); }

RaySum plan_sum(const Radial& radial, Focus focus, const Canvas& picture, bool literal) {
  // The weight falls as exp(-falloff t) over the ray. What is left after this much is not worth the terms to fit it.
  constexpr double kMostFalloff = 12;
  const double whole_falloff = -radial.samples * std::log(std::max(radial.decay, 1e-6));
  const double kept = literal || whole_falloff < kMostFalloff ? 1 : kMostFalloff / whole_falloff;
  const double falloff = whole_falloff * kept;
  focus.density *= kept;

  RaySum sum{picture,
             {single(focus.center[0] * focus.density), single(focus.center[1] * focus.density)},
             single(focus.density),
             single(1 / total_weight(radial))};
  for (int c = 0; c < 4; ++c) sum.far_tint[c] = c < 3 ? single(1 + (radial.far_tint[c] - 1) * kept) : 1;

  // A ray that passes the centre leaves its fan.
  const bool overshoots = focus.density > 1;
  constexpr int kOvershootTaps = 1024;
  const int count = literal ? radial.samples : (overshoots ? kOvershootTaps : RaySum::kShort);
  const double decay = literal ? radial.decay : std::exp(-falloff / count);
  sum.taps = {count, single((literal ? 1 : 0.5) / count), single(1. / count),
              (1 - 1 / total_weight(radial)) / geometric_sum(decay, count), decay};
  if (literal || overshoots) return sum;

  for (const bool vertical : {false, true}) {
    for (const int sign : {1, -1}) add_fan(focus, vertical, sign, sum);
  }
  if (sum.fan_count > 0) weigh_terms(falloff, focus.density, sum);
  return sum;
}

}  // namespace tyndall
