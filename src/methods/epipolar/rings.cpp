#include "methods/epipolar/rings.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tyndall {

Rings::Rings(const View& view) {
  constexpr double kDiscPixels = 16;    // the most that a disc's radius may be
  constexpr double kSectorPixels = 56;  // across a sector's wider end
  constexpr double kMostSectors = 16384;
  // Ring n from the middle has elevations up to 2 / 4^n, and the angle is twice the elevation.
  const auto outer_sine = [](int n) { return std::min(1., 4 / std::pow(4, n)); };
  while (each_side < 7 && outer_sine(each_side) > kDiscPixels * view.pixel_angle) ++each_side;
  for (int ring = 0; ring <= 2 * each_side; ++ring) {
    const double around = 2 * std::numbers::pi * outer_sine(std::abs(ring - each_side)) / view.pixel_angle;
    // An odd number keeps a narrow beam, at azimuth 0, in the middle of a sector.
    const int count = static_cast<int>(std::min(around / kSectorPixels, kMostSectors)) | 1;
    sectors[ring] = static_cast<float>(count);
    first_patch[ring] = static_cast<float>(patches);
    patches += count;
  }
}

}  // namespace tyndall
