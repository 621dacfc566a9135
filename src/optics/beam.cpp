#include "optics/beam.h"

#include <algorithm>
#include <cmath>

#include "optics/air.h"
#include "optics/geometry.h"

namespace tyndall {
namespace {

constexpr int kNominalMapSize = 2048;
constexpr double kLeastSoftness = 0.05;

// The point (u, v) of a picture, each -1 to 1, lies at centre + u right + v up: at depth 1, unless rays are parallel.
struct Window {
  Double3 centre, right, up;

  Window(double half_width, double aspect, const FilmBack& film)
      : centre(Double3{film.shift[0], film.shift[1], 0} * (2 * half_width)),
        right(Double3{std::cos(film.roll * kRadians), std::sin(film.roll * kRadians), 0}),
        up(Double3{-right.y, right.x, 0} * (half_width / aspect * film.scale[1])) {
    right = right * (half_width * film.scale[0]);
  }
};

Window window_of(const Light& light) {
  const ImageView& map = light.shadow.image;
  return {light.type == LightType::sun ? light.width / 2 : std::tan(light.fov / 2 * kRadians),
          map.empty() ? 1 : 1. * map.width / map.height, light.film};
}

// Where the centres of an image's pixels lie, when `covered` of them fill a window.
struct Raster {
  Double3 per_x, per_y, corner;

  Raster(const Window& window, Rect covered)
      : per_x(window.right * (2. / covered.width)),
        per_y(window.up * (-2. / covered.height)),
        corner(window.centre - window.right + window.up + per_x * (0.5 - covered.x) + per_y * (0.5 - covered.y)) {}
};

Raster camera_raster(const Scene& scene) {
  const Plate& plate = scene.plate;
  const Camera& camera = scene.camera;
  const Rect whole{0, 0, plate.depth.image.width, plate.depth.image.height};
  const Rect covered = plate.display_window.empty() ? whole : plate.display_window;
  const double width = camera.type == CameraType::orthographic ? camera.width : camera.aperture / camera.focal;
  return {{width / 2, covered.width * plate.pixel_aspect / covered.height, camera.film}, covered};
}

DepthDecoder make_decoder(const DepthMap& map, const Raster& raster, const Pose& pose, bool parallel) {
  DepthDecoder decoder;
  decoder.kind = parallel && map.kind == DepthKind::distance ? DepthKind::z : map.kind;
  decoder.slopes[0] = {{single(raster.per_x.x), single(raster.per_y.x)}, single(raster.corner.x)};
  decoder.slopes[1] = {{single(raster.per_x.y), single(raster.per_y.y)}, single(raster.corner.y)};
  decoder.origin = single(pose.position);
  decoder.forward = single(pose.forward);
  if (map.range == Pair{}) return decoder;

  const bool inverse = map.kind == DepthKind::inverse;
  const auto stored = [&](double depth) { return inverse ? 1 / depth : depth; };
  decoder.offset = single(stored(map.range[0]));
  decoder.gain = single(stored(map.range[1]) - stored(map.range[0]));
  // A hair short of the far end, which rounding must not turn into a surface. Nothing is sky for being too near.
  const double sky = std::lerp(stored(std::ranges::max(map.range)), stored(std::ranges::min(map.range)), 3e-7);
  decoder.least = inverse ? single(sky) : -kSkyDepth;
  decoder.most = inverse ? kSkyDepth : single(sky);
  return decoder;
}

View make_view(const Scene& scene, const Pose& eye, const BeamSpace& space) {
  const Raster raster = camera_raster(scene);
  const bool parallel = scene.camera.type == CameraType::orthographic;
  return {space.direction(eye.across(raster.corner) + eye.forward * (parallel ? 0 : 1)),
          space.direction(eye.across(raster.per_x)),
          space.direction(eye.across(raster.per_y)),
          space.direction(eye.forward),
          parallel,
          single(std::min(length(raster.per_x), length(raster.per_y)) / (parallel ? scene.camera.width : 1))};
}

// Sends the picture's centre to `centre`, and its top right corner to centre + extent.
Projection make_projection(const Light& light, const Pose& pose, const BeamSpace& space, Pair centre, Pair extent) {
  const Window window = window_of(light);
  const auto row = [&](Double3 gradient, double shift) -> Affine {
    if (light.type == LightType::spot) return {space.direction(gradient + pose.forward * shift), 0};
    return {space.direction(gradient), single(dot(space.origin - pose.position, gradient) + shift)};
  };
  const auto along = [&](Double3 side, int axis) {
    const Double3 gradient = side * (extent[axis] / dot(side, side));
    return row(pose.across(gradient), centre[axis] - dot(gradient, window.centre));
  };
  return {along(window.right, 0), along(window.up, 1), row(pose.forward, 0)};
}

ShadowMap make_shadow(const Light& light, const Pose& pose, const BeamSpace& space) {
  const ImageView& image = light.shadow.image;
  ShadowMap map;
  map.width = image.empty() ? kNominalMapSize : image.width;
  map.height = image.empty() ? kNominalMapSize : image.height;
  const Pair middle{map.width / 2., map.height / 2.};
  map.projection = make_projection(light, pose, space, middle, {middle[0], -middle[1]});
  if (image.empty()) return map;
  const Window window = window_of(light);
  map.axis_x = single(middle[0] * (1 - dot(window.centre, window.right) / dot(window.right, window.right)));
  map.axis_y = single(middle[1] * (1 + dot(window.centre, window.up) / dot(window.up, window.up)));
  map.softness = single(light.softness);
  map.taps = map.softness < kLeastSoftness ? 0 : static_cast<int>(std::ceil(2 * map.softness)) + 1;

  const bool sun = light.type == LightType::sun;
  const double source = sun ? std::tan(light.angle / 2 * kRadians) : light.radius;
  map.penumbra.per_nearness = single(source * middle[0] / length(window.right));
  map.penumbra.per_depth = single(light.soften);
  map.penumbra.most_per_gap = single(std::max(0.15, source) * middle[0] / length(window.right));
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
  const double half_width = length(window_of(light).right);
  beam.half_width = single(half_width);
  const double outline = 1 + light.area_size;
  beam.edge_fade = beam.bounded ? single((light.edge_fade + 2 * light.area_size) / outline) : 0;
  beam.cookie.zoom = single(outline);
  beam.holdout_softness = scene.holdout.enabled ? single(std::min(scene.holdout.softness, 1e15)) : 0;

  // A beam as wide as its lens is one from a point behind the lens, so it stays as sharp as any other.
  const double setback = beam.sun ? 0 : light.lens / half_width;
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

DepthDecoder camera_depth_decoder(const Scene& scene) {
  return make_decoder(scene.plate.depth, camera_raster(scene), Pose(scene.camera.matrix),
                      scene.camera.type == CameraType::orthographic);
}

DepthDecoder shadow_depth_decoder(const Light& light) {
  const ImageView& map = light.shadow.image;
  return make_decoder(light.shadow, {window_of(light), {0, 0, map.width, map.height}}, Pose(light.matrix),
                      light.type == LightType::sun);
}

}  // namespace tyndall
