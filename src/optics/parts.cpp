#include "optics/parts.h"

#include <algorithm>
#include <utility>

#include "optics/geometry.h"

namespace tyndall {
namespace {

Beam filtered(Beam beam, const Color& filter) {
  for (Float3* color : {&beam.power, &beam.splash}) {
    *color = {single(color->x * filter[0]), single(color->y * filter[1]), single(color->z * filter[2])};
  }
  return beam;
}

// The bare cone.
Beam without_maps(Beam beam) {
  beam.shadow.texels = nullptr;
  beam.shadow.penumbra = {};
  beam.shadow.softness = 0;
  beam.shadow.taps = 0;
  beam.shadow.layered = false;
  beam.cookie = {};
  beam.occluded = false;
  return beam;
}

// The sun of all space, less the bare cone. Taken in pieces, since a difference would leave its error in the shadows.
void add_outside(const Beam& whole, std::vector<Beam>& parts) {
  Beam outside = without_maps(whole);
  if (whole.edge_fade > 0) parts.emplace_back(outside).inverted = true;
  outside.bounded = false;
  outside.edge_fade = 0;
  outside.portion = Portion::before;
  parts.push_back(outside);
  outside.portion = Portion::after;
  outside.splash = {};
  parts.push_back(outside);
}

Beam ambient_of(const Beam& whole, double share) {
  Beam ambient = filtered(without_maps(whole), {share, share, share});
  ambient.air.anisotropy = 0;
  ambient.splash = {};
  return ambient;
}

Beam ramped(Beam beam, float start, double distance) {
  beam.shaping.active = true;
  beam.shaping.tint_start = start;
  beam.shaping.tint_rise = 1 - 2 * start;
  beam.shaping.per_tint = single(1 / distance);
  // Planar depth is never more than distance, so nothing is lost beyond this.
  if (start > 0) beam.clip_far = std::min(beam.clip_far, beam.setback + single(distance));
  return beam;
}

}  // namespace

std::vector<Light> faces_of(const Light& light) {
  if (light.type != LightType::point) return {light};
  const Pose pose(light.matrix);
  const Axes axes = {pose.right, pose.up, pose.forward * -1};
  Light spot = light;
  spot.type = LightType::spot;
  spot.shape = Shape::square;
  spot.fov = 90;
  spot.film = {};
  spot.edge_fade = spot.area_size = spot.lens = 0;
  std::vector<Light> faces(6, spot);
  for (int i = 0; i < 6; ++i) {
    // As a camera that turns from looking down -Z: level, or straight up or down.
    const double sign = i % 2 == 0 ? 1 : -1;
    const Double3 forward = axes[i / 2] * sign;
    const Double3 up = i / 2 == 1 ? axes[2] * sign : axes[1];
    const Double3 right = i / 2 == 0 ? axes[2] * sign : axes[0] * (i == 4 ? -1 : 1);
    faces[i].matrix = matrix_from(pose.position, right, up, forward);
    const ImageView& cube = light.shadow.image;
    if (!cube.empty()) faces[i].shadow.image = cube.crop({i * cube.height, 0, cube.height, cube.height});
    std::erase_if(faces[i].zones, [&](const Zone& zone) { return zone.face != i; });
  }
  return faces;
}

std::vector<Source> sources_of(const Light& light) {
  std::vector<Source> sources;
  for (Light& face : faces_of(light)) {
    if (light.zones.empty()) {
      sources.push_back({face});
      continue;
    }
    for (const Zone& zone : std::exchange(face.zones, {Zone{}})) {
      sources.push_back({.light = face, .stray = false});
      sources.back().light.zones = {zone};
    }
    if (light.ambient > 0 || light.outside == Outside::lit) sources.push_back({.light = face, .direct = false});
  }
  return sources;
}

std::vector<Beam> parts_of(const Beam& whole, const Source& source) {
  const Light& light = source.light;
  std::vector<Beam> shapes;
  if (source.direct) shapes.push_back(whole);
  if (source.stray && whole.sun && whole.bounded && light.outside == Outside::lit) add_outside(whole, shapes);
  if (source.stray && light.ambient > 0) shapes.push_back(ambient_of(whole, light.ambient));

  const Tint& tint = light.tint;
  std::vector<Beam> parts;
  for (const Beam& shape : shapes) {
    if (tint.near == tint.far) {
      parts.push_back(filtered(shape, tint.near));
    } else {
      parts.push_back(filtered(ramped(shape, 1, tint.distance), tint.near));
      parts.push_back(filtered(ramped(shape, 0, tint.distance), tint.far));
    }
  }
  return parts;
}

}  // namespace tyndall
