#include "optics/beam.h"

#include <algorithm>
#include <cmath>

#include "optics/air.h"
#include "optics/frustum.h"

namespace tyndall {
namespace {

constexpr double kLeastSoftness = 0.05;
constexpr double kMostSoftness = 64;

// Where the centres of an image's pixels lie, when `covered` of them fill a window.
struct Raster {
  Double3 per_x, per_y, corner;

  Raster(const Window& window, Rect covered)
      : per_x(window.right * (2. / covered.width)),
        per_y(window.up * (-2. / covered.height)),
        corner(window.centre - window.right + window.up + per_x * (0.5 - covered.x) + per_y * (0.5 - covered.y)) {}
};

Raster camera_raster(const Scene& scene) { return {Frustum(scene).window, display_window_of(scene.plate)}; }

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
Projection make_projection(const Frustum& frustum, const BeamSpace& space, Pair centre, Pair extent) {
  const Pose& pose = frustum.pose;
  const Window& window = frustum.window;
  const auto row = [&](Double3 gradient, double shift) -> Affine {
    if (!frustum.parallel) return {space.direction(gradient + pose.forward * shift), 0};
    return {space.direction(gradient), single(dot(space.origin - pose.position, gradient) + shift)};
  };
  const auto along = [&](Double3 side, int axis) {
    const Double3 gradient = side * (extent[axis] / dot(side, side));
    return row(pose.across(gradient), centre[axis] - dot(gradient, window.centre));
  };
  return {along(window.right, 0), along(window.up, 1), row(pose.forward, 0)};
}

ShadowMap make_shadow(const Light& light, Frustum frustum, const BeamSpace& space) {
  const ImageView& image = shadow_image_of(light);
  const Window picture = frustum.window;
  if (!light.zones.empty() && !image.empty()) {
    const Zone& zone = light.zones.front();
    frustum.window = picture.part(zone.low, zone.high);
    if (frustum.parallel) frustum.pose.position = frustum.pose.position - frustum.pose.forward * zone.setback;
  }
  const Window& window = frustum.window;
  ShadowMap map;
  map.width = image.empty() ? kNominalMapSize : image.width;
  map.height = image.empty() ? kNominalMapSize : image.height;
  const Pair middle{map.width / 2., map.height / 2.};
  map.projection = make_projection(frustum, space, middle, {middle[0], -middle[1]});
  const double texel = length(window.right) / middle[0];
  const double picture_width = 2 * length(picture.right) / texel;
  map.texel = single(texel);
  map.picture_width = single(is_bounded(light) ? picture_width : map.width);
  map.picture_height = single(is_bounded(light) ? map.height * length(picture.up) / length(window.up) : map.height);
  if (image.empty()) return map;

  map.axis_x = single(middle[0] * (1 - dot(window.centre, window.right) / dot(window.right, window.right)));
  map.axis_y = single(middle[1] * (1 + dot(window.centre, window.up) / dot(window.up, window.up)));
  // The controls count texels of the light's own map, or of a nominal one.
  const double zoom = picture_width / (light.shadow.image.empty() ? kNominalMapSize : light.shadow.image.width);
  map.softness = single(std::min(light.softness * zoom, kMostSoftness));
  map.taps = map.softness < kLeastSoftness ? 0 : static_cast<int>(std::ceil(2 * map.softness)) + 1;

  const double source = source_radius(light);
  map.penumbra.per_nearness = single(source / texel);
  map.penumbra.per_depth = single(light.soften * zoom);
  map.penumbra.most_per_gap = single(std::max(0.15, source) / texel);
  // Beyond any shaft, but near enough that means of depths keep their precision.
  map.penumbra.deepest =
      frustum.parallel ? -single(std::max(map.projection.z.offset, 0.F) + 200 * texel * map.width) : 0;
  return map;
}

// `outline` is the outline's width over the picture's.
void aim_cookies(const Light& light, const Window& picture, double outline, Beam& beam) {
  const double cosine = outline * std::cos(light.cookie.rotation * kRadians);
  const double sine = outline * std::sin(light.cookie.rotation * kRadians);
  const double aspect = length(picture.right) / length(picture.up);
  beam.cookie.x.gradient = {single(cosine), single(sine / aspect)};
  beam.cookie.y.gradient = {single(-sine * aspect), single(cosine)};
  if (light.zones.empty()) return;
  const Zone& zone = light.zones.front();
  const Pair size{zone.high[0] - zone.low[0], zone.high[1] - zone.low[1]};
  beam.filter.x = {{single(2 * outline / size[0])}, single(-(zone.low[0] + zone.high[0]) / size[0])};
  beam.filter.y = {{0, single(2 * outline / size[1])}, single(-(zone.low[1] + zone.high[1]) / size[1])};
}

void add_fences(const Zone& zone, const BeamSpace& space, Beam& beam) {
  for (const HalfSpace& fence : zone.fences) {
    beam.fences[beam.fence_count++] = {space.direction(to_double3(fence.normal)),
                                       single(height_in(fence, space.origin))};
  }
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
  Frustum frustum(light);
  Pose& pose = frustum.pose;

  Beam beam;
  beam.sun = light.type == LightType::sun;
  beam.bounded = is_bounded(light);
  beam.occluded = !light.occluders.empty();
  beam.round = light.shape == Shape::automatic ? !beam.sun : light.shape == Shape::round;

  beam.half_width = single(length(frustum.window.right));
  const double outline = 1 + light.area_size;
  beam.edge_fade = beam.bounded ? single((light.edge_fade + 2 * light.area_size) / outline) : 0;
  aim_cookies(light, frustum.window, outline, beam);
  beam.holdout_softness = scene.holdout.enabled ? single(std::min(scene.holdout.softness, 1e15)) : 0;

  const double setback = setback_of(light);
  pose.position = pose.position - pose.forward * setback;
  beam.setback = single(setback);
  if (light.near + setback > 0) beam.clip_near = single(std::min(light.near + setback, 1e15));
  if (const double far = std::min(light.far, light.reach) + setback; far < 1e15) beam.clip_far = single(far);

  const BeamSpace space = space_of(scene, light);
  beam.view = make_view(scene, eye, space);
  beam.air = make_air(scene, space);
  if (beam.sun && light.air_depth > 0) {
    // Only air that varies is followed toward the light.
    beam.air_depth = single(light.air_depth);
    beam.air.varies = true;
    beam.air.even_extinction = 0;
  }
  if (light.anisotropy) beam.air.anisotropy = single(*light.anisotropy);
  beam.shaping = make_shaping(light);
  beam.picture = make_projection(frustum, space, {0, 0}, {1 / outline, 1 / outline});
  beam.shadow = make_shadow(light, frustum, space);
  if (!light.zones.empty()) add_fences(light.zones.front(), space, beam);
  if (!beam.sun) {
    const double distance = length(pose.position - eye.position);
    beam.distance = single(distance);
    beam.core = single(light.core);
    beam.least_miss =
        single(1e-4 * (distance > 0 ? distance : std::min<double>(beam.air.far, 1. / beam.air.extinction)));
  }

  const auto colored = [&](const Color& filter, double scale) -> Float3 {
    const auto channel = [&](int c) {
      return single(filter[c] * scale * light.intensity * light.dimmer * light.color[c]);
    };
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
  return make_decoder(light.shadow, {Frustum(light).window, {0, 0, map.width, map.height}}, Pose(light.matrix),
                      light.type == LightType::sun);
}

const ImageView& shadow_image_of(const Light& light) {
  return light.zones.empty() ? light.shadow.image : light.zones.front().depth;
}

bool is_bounded(const Light& light) {
  return light.type != LightType::sun || !light.shadow.image.empty() || !light.cookie.image.empty() ||
         (light.zones.size() + light.occluders.size() > 0 && light.outside == Outside::dark);
}

}  // namespace tyndall
