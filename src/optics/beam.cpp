#include "optics/beam.h"

#include <algorithm>
#include <cmath>

#include "optics/air.h"
#include "optics/geometry.h"

namespace tyndall {
namespace {

constexpr int kNominalMapSize = 2048;
constexpr double kLeastSoftness = 0.05;

// Half the width and height of a picture, at depth 1 unless it is a sun's.
struct HalfSize {
  double x, y;
};

HalfSize picture_size(const Light& light) {
  const double half = light.type == LightType::sun ? light.width / 2 : std::tan(light.fov / 2 * kRadians);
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
Projection make_projection(const Light& light, const Pose& pose, const BeamSpace& space, HalfSize centre,
                           HalfSize extent) {
  const auto row = [&](Double3 gradient, double shift) -> Affine {
    if (light.type == LightType::spot) return {space.direction(gradient + pose.forward * shift), 0};
    return {space.direction(gradient), single(dot(space.origin - pose.position, gradient) + shift)};
  };
  const HalfSize half = picture_size(light);
  return {row(pose.right * (extent.x / half.x), centre.x), row(pose.up * (extent.y / half.y), centre.y),
          row(pose.forward, 0)};
}

ShadowMap make_shadow(const Light& light, const Pose& pose, const BeamSpace& space) {
  const ImageView& image = light.shadow.image;
  ShadowMap map;
  map.width = image.empty() ? kNominalMapSize : image.width;
  map.height = image.empty() ? kNominalMapSize : image.height;
  const HalfSize middle{map.width / 2., map.height / 2.};
  map.projection = make_projection(light, pose, space, middle, {middle.x, -middle.y});
  if (image.empty()) return map;
  map.softness = single(light.softness);
  map.taps = map.softness < kLeastSoftness ? 0 : static_cast<int>(std::ceil(2 * map.softness)) + 1;

  const bool sun = light.type == LightType::sun;
  const double source = sun ? std::tan(light.angle / 2 * kRadians) : light.radius;
  map.penumbra.per_nearness = single(source * middle.x / picture_size(light).x);
  map.penumbra.per_depth = single(light.soften);
  map.penumbra.most_per_gap = single(std::max(0.15, source) * middle.x / picture_size(light).x);
  // Beyond any shaft, but near enough that means of depths keep their precision.
  map.penumbra.deepest = sun ? -single(std::max(map.projection.z.offset, 0.F) + 200 * light.width) : 0;
  return map;
}

Shaping make_shaping(const Light& light) {
  Shaping shaping;
  shaping.spread_power = light.type == LightType::sun ? 0 : single(1 - light.falloff / 2);
  shaping.per_pivot2 = single(1 / (light.falloff_distance * light.falloff_distance));
  shaping.per_reach = single(1 / std::max(light.reach, 1e-15));
  shaping.active = shaping.spread_power != 0 || shaping.per_reach > 0;
  return shaping;
}

}  // namespace

Beam make_beam(const Scene& scene, const Light& light) {
  const Pose eye(scene.camera.matrix);
  Pose pose(light.matrix);

  Beam beam;
  beam.sun = light.type == LightType::sun;
  beam.bounded = !beam.sun || !light.shadow.image.empty() || !light.cookie.image.empty();
  beam.round = light.shape == Shape::automatic ? !beam.sun : light.shape == Shape::round;
  beam.half_width = single(picture_size(light).x);
  const double outline = 1 + light.area_size;
  beam.edge_fade = beam.bounded ? single((light.edge_fade + 2 * light.area_size) / outline) : 0;
  beam.cookie.zoom = single(outline);
  beam.holdout_softness = scene.holdout.enabled ? single(std::min(scene.holdout.softness, 1e15)) : 0;

  // A beam as wide as its lens is one from a point behind the lens, so it stays as sharp as any other.
  const double setback = beam.sun ? 0 : light.lens / picture_size(light).x;
  pose.position = pose.position - pose.forward * setback;
  beam.setback = single(setback);
  if (light.near + setback > 0) beam.clip_near = single(std::min(light.near + setback, 1e15));
  if (const double far = std::min(light.far, light.reach) + setback; far < 1e15) beam.clip_far = single(far);

  const BeamSpace space(eye, pose, beam.sun);
  beam.view = make_view(scene, eye, space);
  beam.air = make_air(scene, space);
  if (light.anisotropy) beam.air.anisotropy = single(*light.anisotropy);
  beam.shaping = make_shaping(light);
  beam.picture = make_projection(light, pose, space, {0, 0}, {1 / outline, 1 / outline});
  beam.shadow = make_shadow(light, pose, space);
  if (!beam.sun) {
    const double distance = length(pose.position - eye.position);
    beam.distance = single(distance);
    beam.core = single(light.core);
    beam.least_miss =
        single(1e-4 * (distance > 0 ? distance : std::min<double>(beam.air.far, 1. / beam.air.extinction)));
  }

  const auto colored = [&](const Color& filter, double scale) -> Float3 {
    const auto channel = [&](int c) { return single(filter[c] * scale * light.intensity * light.color[c]); };
    return {channel(0), channel(1), channel(2)};
  };
  beam.power = colored(scene.medium.albedo, beam.air.extinction * scene.look.brightness);
  beam.splash = colored({1, 1, 1}, light.splash);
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
