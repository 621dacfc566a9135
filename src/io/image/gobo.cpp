#include "io/image/gobo.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "shadows/bitmap.h"

namespace tyndall::io {
namespace {

// Each pattern gives the distance from a place in -1..1 to its nearest hole, which is negative inside one.
using Place = std::complex<double>;

constexpr int kSide = 256;
constexpr double kTurn = 2 * std::numbers::pi;
constexpr double kGoldenTurn = kTurn / (std::numbers::phi * std::numbers::phi);

double blinds(Place place) { return std::abs(std::remainder(place.imag(), 0.25)) - 0.065; }

// One in the middle, and rings of six and twelve.
double dots(Place place) {
  double nearest = std::abs(place);
  for (const int ring : {1, 2}) {
    const double angle = std::remainder(std::arg(place), kTurn / (6 * ring));
    nearest = std::min(nearest, std::abs(std::polar(std::abs(place), angle) - 0.39 * ring));
  }
  return nearest - 0.115;
}

double spokes(Place place) {
  const double angle = std::abs(std::remainder(std::arg(place), kTurn / 8)) - kTurn / 40;
  return std::max(std::abs(place) * std::sin(angle), 0.2 - std::abs(place));
}

// Pointed holes, each where two discs overlap, strewn on a sunflower's spiral.
double leaves(Place place) {
  constexpr int kLeaves = 64;
  static const auto kMiddles = [] {
    std::array<Place, kLeaves> middles;
    for (int i = 0; i < kLeaves; ++i)
      middles.at(i) = std::polar(1.4 * std::sqrt((i + 0.5) / kLeaves), i * kGoldenTurn) + std::polar(0.06, 1.7 * i * i);
    return middles;
  }();
  double nearest = 1;
  for (int i = 0; i < kLeaves; ++i) {
    if (std::norm(place - kMiddles.at(i)) > 0.09) continue;
    const double size = 0.2 + 0.07 * std::sin(2.3 * i * i);
    const Place own = (place - kMiddles.at(i)) * std::polar(1., 0.9 * i * i);
    nearest = std::min(nearest, std::hypot(own.real(), std::abs(own.imag()) + 0.66 * size) - size);
  }
  return nearest;
}

template <double (*Pattern)(Place)>
ImageView painted() {
  static const Bitmap kPicture = [] {
    Bitmap picture(kSide, kSide, 3, 0);
    for (int y = 0; y < kSide; ++y) {
      for (int x = 0; x < kSide; ++x) {
        const double texels = Pattern({(2 * x + 1.) / kSide - 1, 1 - (2 * y + 1.) / kSide}) * kSide / 2;
        std::fill_n(picture.pixels().at(x, y), 3, static_cast<float>(std::clamp(0.5 - texels / 2, 0., 1.)));
      }
    }
    return picture;
  }();
  return kPicture.view();
}

}  // namespace

ImageView gobo_image(Gobo gobo) {
  constexpr std::array kPainters = {painted<leaves>, painted<blinds>, painted<dots>, painted<spokes>};
  return gobo == Gobo::none ? ImageView() : kPainters.at(static_cast<std::size_t>(gobo) - 1)();
}

}  // namespace tyndall::io
