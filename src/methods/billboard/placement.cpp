#include "methods/billboard/placement.h"

#include <algorithm>
#include <cstdint>

#include "optics/frustum.h"

namespace tyndall {
namespace {

// Shares of the size, for lengths that are left out.
constexpr double kWidth = 0.05;
constexpr double kLength = 0.7;
constexpr double kTallness = 0.25;  // of a box whose feet have no one height

// SplitMix64, which gives the same numbers with every standard library.
class Dice {
 public:
  [[nodiscard]] Dice with(double whole) const {
    Dice other = *this;
    other.state_ = other.next() ^ static_cast<std::uint64_t>(static_cast<std::int64_t>(whole));
    return other;
  }
  double share() { return static_cast<double>(next() >> 11U) * 0x1p-53; }
  double signed_share() { return 2 * share() - 1; }

 private:
  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9E3779B97F4A7C15;
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EB;
    return z ^ (z >> 31U);
  }

  std::uint64_t state_ = 0;
};

// Of something that goes from 0 to 1, and fades for `fade` of that, half at each end.
double presence(double part, double fade) {
  return smoothstep(std::clamp(2 * std::min(part, 1 - part) / fade, 0., 1.));
}

double fraction(double x) { return x - std::floor(x); }

// Where a beam stands, with the width and length that it has unless they are given.
struct Stand {
  Double3 foot;
  double width, length;
  double presence = 1;
};

class Placer {
 public:
  Placer(const Scene& scene, const Light& light, const SceneScale& extent)
      : scene_(scene),
        all_(scene.billboards),
        light_(light),
        size_(extent.size),
        sun_(light.type == LightType::sun),
        eye_(scene.camera.matrix),
        lamp_(light.matrix),
        apex_(lamp_.position - lamp_.forward * setback_of(light)),
        seen_(eye_.position + eye_.forward * extent.ahead),
        up_(static_cast<std::size_t>(likely_up(scene))),
        dice_(Dice().with(all_.seed)) {
    // By name, so that the copies of a light that blur it share their beams.
    for (const char letter : light.name) dice_ = dice_.with(static_cast<unsigned char>(letter));
  }

  [[nodiscard]] PlacedBeam by_hand(std::size_t index) const {
    const Billboard& typed = scene_.beams[index];
    const auto [birth, death] = typed.life;
    Stand stand{to_double3(typed.position), typed.width.value_or(all_.width.value_or(kWidth * size_)),
                typed.length.value_or(all_.length.value_or(kLength * size_))};
    if (typed.life != Pair{})
      stand.presence = birth < death ? presence((scene_.time - birth) / (death - birth), all_.fade.life) : 0;
    PlacedBeam beam = raise(stand, dice_.with(-1. - static_cast<double>(index)));
    beam.stripe_offset = typed.stripe_offset.value_or(beam.stripe_offset);
    beam.alpha *= typed.alpha;
    for (int c = 0; c < 3; ++c) beam.color[c] *= typed.color[c];
    return beam;
  }

  [[nodiscard]] PlacedBeam scattered(int index) const {
    Dice dice = dice_.with(index);
    const double age = scene_.time / all_.lifetime + dice.share();
    dice = dice.with(std::floor(age));
    const bool in_light = all_.follow == Follow::light || (all_.follow == Follow::automatic && !sun_);
    Stand stand = in_light ? stand_in_light(dice) : stand_in_box(dice);
    stand.width = all_.width.value_or(stand.width) * (1 + all_.width_variation * dice.signed_share());
    stand.length = all_.length.value_or(stand.length) * (1 + all_.length_variation * dice.signed_share());
    if (std::isfinite(all_.lifetime)) stand.presence *= presence(fraction(age), all_.fade.life);
    return raise(stand, dice);
  }

 private:
  [[nodiscard]] Double3 toward_light(Double3 point) const {
    return sun_ || length(apex_ - point) == 0 ? lamp_.forward * -1 : unit(apex_ - point);
  }

  // From somewhat past what the camera looks at, to the light unless that is far off.
  Stand stand_in_light(Dice& dice) const {
    const double reach = length(seen_ - lamp_.position) + kLength * size_ / 2;
    const double depth = all_.length.value_or(std::min({reach, light_.far, light_.reach}));
    const double a = dice.signed_share();
    const double turn = std::numbers::pi * dice.signed_share();
    if (light_.type == LightType::point) {
      const double aside = std::sqrt(1 - a * a);
      return {lamp_.position + Double3{aside * std::cos(turn), aside * std::sin(turn), a} * depth, 0.3 * depth, depth};
    }
    const bool round = light_.shape == Shape::automatic ? !sun_ : light_.shape == Shape::round;
    const double radius = std::sqrt(std::abs(a));
    const Double3 place = round ? Double3{radius * std::cos(turn), radius * std::sin(turn), depth}
                                : Double3{a, turn / std::numbers::pi, depth};
    const Frustum picture(light_);
    const Double3 foot = picture.point_at(place);
    return {foot, 4 * kWidth * length(picture.window.right) * (sun_ ? 1 : depth),
            std::min(sun_ ? depth : length(foot - apex_), 2 * kLength * size_)};
  }

  // A beam stands still in a world that repeats, and the box shows one copy of it.
  Stand stand_in_box(Dice& dice) const {
    Stand stand{{}, 0, 0};
    double side = size_;
    if (const double phase = dice.share(); !all_.size) {
      // A size that follows the depth pass would drag the beams along. So each keeps to its own octaves, and fades
      // out to change from one to the next.
      const double octave = std::log2(size_) + phase;
      side = std::exp2(std::floor(octave) - phase + 0.5);
      stand.presence = presence(fraction(octave), all_.fade.wrap);
    }
    const bool targeted = all_.follow == Follow::target;
    const Vector centre =
        targeted ? all_.target : to_vector(seen_ - toward_light(seen_) * (all_.length.value_or(kLength * size_) / 2));
    Vector foot{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double period = axis == up_ ? kTallness * side : side;
      const double part = fraction(dice.share() - centre[axis] / period);
      if (axis == up_ && (targeted || all_.height)) {
        foot[axis] = all_.height.value_or(centre[axis]);
      } else {
        foot[axis] = centre[axis] + (part - 0.5) * period;
        stand.presence *= presence(part, all_.fade.wrap);
      }
    }
    return {to_double3(foot), kWidth * side, kLength * side, stand.presence};
  }

  // Unit, and toward the camera's right where it can be.
  [[nodiscard]] Double3 sideways(Double3 foot, Double3 toward) const {
    const bool upright = all_.pivot == Pivot::up || (all_.pivot == Pivot::automatic && sun_);
    const Double3 axis = upright ? kWorldAxes.at(up_) : toward;
    const Double3 sight = scene_.camera.type == CameraType::orthographic ? eye_.forward : foot - eye_.position;
    const Double3 side = upright ? eye_.right - axis * dot(axis, eye_.right) : cross(sight, axis);
    if (length(side) > 1e-9) return unit(side);
    return upright ? eye_.up : eye_.right;
  }

  [[nodiscard]] PlacedBeam raise(const Stand& stand, Dice dice) const {
    const Double3 toward = toward_light(stand.foot);
    PlacedBeam beam{stand.foot, sideways(stand.foot, toward) * (stand.width / 2), toward * stand.length};
    double brightness = scene_.look.brightness * light_.intensity * light_.dimmer / std::numbers::pi;
    if (!sun_) {
      // Each top corner moves toward the lamp, and stops there.
      const double distance = std::max(length(apex_ - stand.foot), 1e-6);
      const double pivot = light_.falloff_distance;
      beam.taper = std::min(stand.length / distance, 1.);
      beam.along = toward * (beam.taper * distance);
      brightness *= std::pow(pivot / std::hypot(distance, light_.core), light_.falloff) / (pivot * pivot);
    }
    for (int c = 0; c < 3; ++c) beam.color[c] = std::min(brightness * light_.color[c] * all_.color[c], 1e15);
    beam.alpha = all_.alpha * stand.presence;
    beam.stripe_offset = 1e4 * dice.share();
    beam.dust_offset = {100 * dice.share(), 100 * dice.share()};
    return beam;
  }

  const Scene& scene_;
  const Billboards& all_;
  const Light& light_;
  double size_;
  bool sun_;
  Pose eye_, lamp_;
  Double3 apex_;  // where a lamp's rays meet
  Double3 seen_;  // the middle of what the camera sees
  std::size_t up_;
  Dice dice_;
};

}  // namespace

std::vector<PlacedBeam> place_beams(const Scene& scene, const Light& light, const SceneScale& extent) {
  const auto is_lit_by = [&](const std::string& name) { return name.empty() || light.answers_to(name); };
  const Placer placer(scene, light, extent);
  std::vector<PlacedBeam> beams;
  for (std::size_t i = 0; i < scene.beams.size(); ++i) {
    const std::string& own = scene.beams[i].light;
    if (is_lit_by(own.empty() ? scene.billboards.light : own)) beams.push_back(placer.by_hand(i));
  }
  if (!is_lit_by(scene.billboards.light)) return beams;
  for (int i = 0; i < scene.billboards.count; ++i) beams.push_back(placer.scattered(i));
  return beams;
}

}  // namespace tyndall
