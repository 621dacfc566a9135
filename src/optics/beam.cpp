#include "optics/beam.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tyndall {
namespace {

constexpr int kNominalMapSize = 2048;
constexpr double kLeastSoftness = 0.05;

struct Double3 {
  double x, y, z;
};

Double3 operator+(Double3 a, Double3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Double3 operator*(Double3 a, double s) { return {a.x * s, a.y * s, a.z * s}; }
Double3 operator-(Double3 a, Double3 b) { return a + b * -1; }
double dot(Double3 a, Double3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
double length(Double3 a) { return std::hypot(a.x, a.y, a.z); }
Double3 unit(Double3 a) { return a * (1 / length(a)); }
Double3 cross(Double3 a, Double3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
float single(double value) { return static_cast<float>(value); }

struct Pose {
  Double3 position, right, up, forward;

  explicit Pose(const Matrix& m)
      : position(column(m, 3)), right(unit(column(m, 0))), up(unit(column(m, 1))), forward(unit(column(m, 2)) * -1) {}
  static Double3 column(const Matrix& m, int c) { return {m[0][c], m[1][c], m[2][c]}; }
};

struct BeamSpace {
  Double3 x{}, y{}, z{};

  BeamSpace(const Pose& eye, const Pose& light, bool sun) {
    const Double3 to_lamp = light.position - eye.position;
    x = sun || length(to_lamp) == 0 ? light.forward * -1 : unit(to_lamp);
    const Double3 lean = cross(x, light.forward);
    z = unit(length(lean) > 1e-4 ? lean : cross(x, light.up));
    y = cross(z, x);
  }
  [[nodiscard]] Float3 direction(Double3 d) const { return {single(dot(d, x)), single(dot(d, y)), single(dot(d, z))}; }
};

// Half the width and height of a picture, at depth 1 unless it is a sun's.
struct HalfSize {
  double x, y;
};

HalfSize picture_size(const Light& light) {
  const double half = light.type == LightType::sun ? light.width / 2 : std::tan(light.fov * std::numbers::pi / 360);
  const ImageView& map = light.shadow.image;
  return {half, map.empty() ? half : half * map.height / map.width};
}

// Slopes of the rays through the centres of an image's pixels, when `window` covers the picture.
struct Slopes {
  double left, top, per_x, per_y;

  Slopes(HalfSize half, Rect window)
      : left(half.x * ((1. - 2. * window.x) / window.width - 1)),
        top(half.y * (1 - (1. - 2. * window.y) / window.height)),
        per_x(2 * half.x / window.width),
        per_y(-2 * half.y / window.height) {}
  [[nodiscard]] DepthDecoder decoder(DepthKind kind) const {
    return {kind, single(left), single(top), single(per_x), single(per_y)};
  }
};

Slopes camera_slopes(const Scene& scene) {
  const Plate& plate = scene.plate;
  const Rect whole{0, 0, plate.depth.image.width, plate.depth.image.height};
  const Rect window = plate.display_window.empty() ? whole : plate.display_window;
  const double half = scene.camera.aperture / 2 / scene.camera.focal;
  return {{half, half * window.height / (window.width * plate.pixel_aspect)}, window};
}

View make_view(const Scene& scene, const Pose& eye, const BeamSpace& space) {
  const Slopes slopes = camera_slopes(scene);
  return {space.direction(eye.forward + eye.right * slopes.left + eye.up * slopes.top),
          space.direction(eye.right * slopes.per_x), space.direction(eye.up * slopes.per_y),
          single(std::min(slopes.per_x, -slopes.per_y))};
}

// Sends the picture's centre to `centre`, and its top right corner to centre + extent.
Projection make_projection(const Light& light, const Pose& eye, const BeamSpace& space, HalfSize centre,
                           HalfSize extent) {
  const Pose pose(light.matrix);
  const bool sun = light.type == LightType::sun;
  const Double3 origin = sun ? eye.position - pose.position : Double3{0, 0, 0};
  const auto row = [&](Double3 gradient, double shift) -> Affine {
    if (sun) return {space.direction(gradient), single(dot(origin, gradient) + shift)};
    return {space.direction(gradient + pose.forward * shift), 0};
  };
  const HalfSize half = picture_size(light);
  return {row(pose.right * (extent.x / half.x), centre.x), row(pose.up * (extent.y / half.y), centre.y),
          row(pose.forward, 0)};
}

ShadowMap make_shadow(const Light& light, const Pose& eye, const BeamSpace& space) {
  const ImageView& image = light.shadow.image;
  ShadowMap map;
  map.width = image.empty() ? kNominalMapSize : image.width;
  map.height = image.empty() ? kNominalMapSize : image.height;
  const HalfSize middle{map.width / 2., map.height / 2.};
  map.projection = make_projection(light, eye, space, middle, {middle.x, -middle.y});
  map.softness = image.empty() ? 0 : single(light.softness);
  map.taps = map.softness < kLeastSoftness ? 0 : static_cast<int>(std::ceil(2 * map.softness)) + 1;
  return map;
}

Detail make_detail(const Beam& beam, const Light& light) {
  if (!beam.bounded) return {};  // One step is exact in even light.
  const ShadowMap& map = beam.shadow;
  const double side = std::min(map.width, map.height);
  const double fade = light.edge_fade > 0 ? light.edge_fade : 1;
  double step = side * std::clamp(fade / 8, 1. / 1024, 1. / 64);
  double spacing = step;

  // Samples of a filter that are a whole fraction of its width apart give every texel the same weight.
  double filter_width = 0;
  if (const ImageView& cookie = light.cookie.image; !cookie.empty()) {
    filter_width = std::min(1. * map.width / cookie.width, 1. * map.height / cookie.height);
    step = std::min(step, filter_width);
    spacing = std::min(spacing, 1.5 * filter_width);
  }
  if (!light.shadow.image.empty()) {
    step = std::min(step, std::max(1., 2 * light.softness));
    spacing = std::min(spacing, 1 + light.softness);
    if (map.taps > 0) filter_width = 2. * map.softness;
  }
  const auto tiled = [&](double most) {
    return filter_width > 0 ? filter_width / std::ceil(filter_width / most - 1e-6) : most;
  };
  const double short_step = light.shadow.image.empty() ? step : std::min(step, std::max(1., light.softness));

  const double half = picture_size(light).x;
  const double texels_per_unit = map.width / (2 * half) * (beam.sun ? 1 : std::hypot(1, half));
  // A spot's rays also turn through the phase function's peak, and through 1 / r^2 across a wide picture.
  const double turning = beam.sun ? 0 : std::max(6 / (1 - std::abs(double{beam.air.anisotropy})), 16 * half);
  return {single(tiled(short_step)), single(tiled(step)), single(spacing), single(texels_per_unit),
          static_cast<int>(std::max(64., turning))};
}

}  // namespace

Beam make_beam(const Scene& scene, const Light& light) {
  const Pose eye(scene.camera.matrix);
  const Pose pose(light.matrix);
  const Medium& medium = scene.medium;

  Beam beam;
  beam.sun = light.type == LightType::sun;
  beam.bounded = !beam.sun || !light.shadow.image.empty() || !light.cookie.image.empty();
  beam.round = light.shape == Shape::automatic ? !beam.sun : light.shape == Shape::round;
  beam.edge_fade = beam.bounded ? single(light.edge_fade) : 0;
  beam.air = {single(medium.extinction), single(medium.anisotropy), single(medium.near),
              single(std::min(medium.far, 1e15))};
  if (!beam.sun) {
    const double distance = length(pose.position - eye.position);
    beam.distance = single(distance);
    beam.core = single(light.core);
    beam.least_miss = single(1e-4 * (distance > 0 ? distance : std::min(medium.far, 1 / medium.extinction)));
  }
  const auto power = [&](int c) {
    return single(medium.extinction * medium.albedo[c] * light.intensity * light.color[c]);
  };
  beam.power = {power(0), power(1), power(2)};

  const BeamSpace space(eye, pose, beam.sun);
  beam.view = make_view(scene, eye, space);
  beam.picture = make_projection(light, eye, space, {0, 0}, {1, 1});
  beam.shadow = make_shadow(light, eye, space);
  beam.detail = make_detail(beam, light);
  return beam;
}

DepthDecoder camera_depth_decoder(const Scene& scene) { return camera_slopes(scene).decoder(scene.plate.depth.kind); }

DepthDecoder shadow_depth_decoder(const Light& light) {
  const DepthMap& map = light.shadow;
  const bool parallel = light.type == LightType::sun && map.kind == DepthKind::distance;
  return Slopes(picture_size(light), {0, 0, map.image.width, map.image.height})
      .decoder(parallel ? DepthKind::z : map.kind);
}

}  // namespace tyndall
