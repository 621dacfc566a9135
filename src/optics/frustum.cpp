#include "optics/frustum.h"

namespace tyndall {
namespace {

double aspect_of(const Plate& plate) {
  const Rect covered = display_window_of(plate);
  return covered.width * plate.pixel_aspect / covered.height;
}

double aspect_of(const ImageView& map) { return map.empty() ? 1 : 1. * map.width / map.height; }

}  // namespace

Window::Window(double half_width, double aspect, const FilmBack& film)
    : centre(Double3{film.shift[0], film.shift[1], 0} * (2 * half_width)),
      right(Double3{std::cos(film.roll * kRadians), std::sin(film.roll * kRadians), 0}),
      up(Double3{-right.y, right.x, 0} * (half_width / aspect * film.scale[1])) {
  right = right * (half_width * film.scale[0]);
}

Window Window::part(Pair low, Pair high) const {
  Window part = *this;
  part.centre = centre + right * ((low[0] + high[0]) / 2) + up * ((low[1] + high[1]) / 2);
  part.right = right * ((high[0] - low[0]) / 2);
  part.up = up * ((high[1] - low[1]) / 2);
  return part;
}

Frustum::Frustum(const Camera& camera, double aspect)
    : pose(camera.matrix),
      window((camera.type == CameraType::orthographic ? camera.width : camera.aperture / camera.focal) / 2, aspect,
             camera.film),
      parallel(camera.type == CameraType::orthographic) {}

Frustum::Frustum(const Scene& scene) : Frustum(scene.camera, aspect_of(scene.plate)) {}

Frustum::Frustum(const Light& light)
    : pose(light.matrix),
      window((light.type == LightType::sun ? light.width : width_of(light.fov)) / 2, aspect_of(light.shadow.image),
             light.film),
      parallel(light.type == LightType::sun) {}

Double3 Frustum::point_at(Double3 place) const {
  const Double3 aside = pose.across(window.centre + window.right * place.x + window.up * place.y);
  return pose.position + aside * (parallel ? 1 : place.z) + pose.forward * place.z;
}

Double3 Frustum::place_of(Double3 point) const {
  const Double3 away = point - pose.position;
  const double depth = dot(away, pose.forward);
  const Double3 aside =
      Double3{dot(away, pose.right), dot(away, pose.up), 0} * (parallel ? 1 : 1 / depth) - window.centre;
  return {dot(aside, window.right) / dot(window.right, window.right), dot(aside, window.up) / dot(window.up, window.up),
          depth};
}

std::array<HalfSpace, 4> Frustum::sides() const {
  const auto side = [&](Double3 outward) {
    const double reach = dot(window.centre + outward, outward);
    const Double3 inward = pose.across(outward) * -1;
    if (parallel) return half_space(inward, pose.position + pose.across(window.centre + outward));
    return half_space(inward + pose.forward * reach, pose.position);
  };
  return {side(window.right * -1), side(window.right), side(window.up * -1), side(window.up)};
}

HalfSpace Frustum::beyond(double depth) const { return half_space(pose.forward, pose.position + pose.forward * depth); }

Rect display_window_of(const Plate& plate) {
  return plate.display_window.empty() ? Rect{0, 0, plate.depth.image.width, plate.depth.image.height}
                                      : plate.display_window;
}

UpAxis likely_up(const Scene& scene) {
  if (scene.medium.height.up != UpAxis::none) return scene.medium.height.up;
  const Double3 up = Pose(scene.camera.matrix).up;
  return std::abs(up.z) > std::abs(up.y) ? UpAxis::z : UpAxis::y;
}

double setback_of(const Light& light) {
  return light.type == LightType::spot ? light.lens / length(Frustum(light).window.right) : 0;
}

Frustum frustum_of_pixels(const Scene& scene) {
  Frustum frustum(scene);
  const ImageView& all = scene.plate.depth.image;
  const Rect covered = display_window_of(scene.plate);
  const auto place = [&](int x, int y) {
    return Pair{2. * (x - covered.x) / covered.width - 1, 1 - 2. * (y - covered.y) / covered.height};
  };
  frustum.window = frustum.window.part(place(0, all.height), place(all.width, 0));
  return frustum;
}

Frustum frustum_of(const Light& light, const Zone& zone) {
  Frustum frustum(light);
  frustum.pose.position = frustum.pose.position - frustum.pose.forward * (setback_of(light) + zone.setback);
  frustum.window = frustum.window.part(zone.low, zone.high);
  return frustum;
}

BeamSpace space_of(const Scene& scene, const Light& light) {
  Pose pose(light.matrix);
  pose.position = pose.position - pose.forward * setback_of(light);
  return {Pose(scene.camera.matrix), pose, light.type == LightType::sun};
}

}  // namespace tyndall
