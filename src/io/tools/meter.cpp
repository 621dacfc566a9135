#include "io/tools/meter.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "optics/beam.h"
#include "scene/radial_inputs.h"

namespace tyndall::io {
namespace {

// The luminance of some 256 by 256 pixels, spread over the image.
std::vector<double> levels_of(const ImageView& image) {
  std::vector<double> levels;
  for (int y = 0; y < image.height; y += image.height / 256 + 1) {
    for (int x = 0; x < image.width; x += image.width / 256 + 1) {
      const float* const rgb = image.at(x, y);
      const double level = kRedLuminance * rgb[0] + kGreenLuminance * rgb[1] + kBlueLuminance * rgb[2];
      levels.push_back(std::isfinite(level) ? std::max(level, 0.) : 0);
    }
  }
  return levels;
}

// Somewhat below the highlights, which glints do not set.
double threshold_for(std::vector<double> levels) {
  const auto highlights = levels.begin() + static_cast<std::ptrdiff_t>(levels.size() * 199 / 200);
  std::ranges::nth_element(levels, highlights);
  return 0.8 * std::min(*highlights, 1.);
}

// The gain at which the light lifts the picture by a set share of a display's range, on average.
double gain_for(const std::vector<double>& plate, const std::vector<double>& light) {
  constexpr double kLift = 0.06;
  const auto shown = [](double level) { return std::sqrt(std::min(level, 1.)); };
  // Faint sources are not worth more than this, and would show their noise.
  constexpr double kMostStops = 4;
  double stops = kMostStops;
  for (int halving = 0; halving < 12; ++halving) {
    double lift = 0;
    const double gain = std::exp2(stops);
    for (std::size_t i = 0; i < plate.size(); ++i) lift += shown(plate[i] + gain * light[i]) - shown(plate[i]);
    const bool over = lift > kLift * static_cast<double>(plate.size());
    stops = std::min(stops + std::ldexp(over ? -8 : 8, -halving), kMostStops);
  }
  return std::exp2(stops);
}

}  // namespace

std::vector<Override> meter_rays(const ShotSource& source, Job job) {
  const Document document = source.document_at(source.first_frame());
  // Settings that are brought from a shader keep their meaning.
  const bool exposed = std::ranges::any_of(std::array{"rays.exposure", "rays.weight", "rays.decay", "rays.samples"},
                                           [&](const char* key) { return document.find(key) != nullptr; });
  if (exposed && document.find("rays.threshold") != nullptr) return {};

  const Shot shot(source, Pass::light);
  if (shot.settings().method != Method::radial) return {};
  Scene scene = shot.scene();
  Radial& rays = scene.radial;
  const std::vector<double> plate = levels_of(scene.plate.image);
  std::vector<Override> metered;
  if (!rays.threshold && source_of_rays(scene) == RaySource::luminance) {
    rays.threshold = threshold_for(plate);
    metered.push_back({fmt::format("rays.threshold={}", *rays.threshold), "rays"});
  }
  if (exposed) return metered;
  // A broad source, such as a clipped sky, makes only a veil unless something breaks it up.
  if (!metered.empty() && document.find("rays.shimmer.strength") == nullptr)
    metered.push_back({"rays.shimmer.strength=0.5", "rays"});

  // The exposure is not to undo these controls.
  rays.brightness = rays.brightness > 0 ? 1 : 0;
  rays.disc.brightness = SunDisc().brightness;
  rays.tint = rays.far_tint = Radial().tint;
  Image light = shot.make_output();
  job.pass = Pass::light;
  job.device = Device::cpu;
  Renderer().render(scene, {Method::radial, Quality::preview}, light.mutable_view(), job);
  metered.push_back(
      {fmt::format("rays.exposure={}", rays.exposure * gain_for(plate, levels_of(light.view()))), "rays"});
  return metered;
}

}  // namespace tyndall::io
