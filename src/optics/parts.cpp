#include "optics/parts.h"

#include <algorithm>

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

std::vector<Beam> parts_of(const Beam& whole, const Light& light) {
  std::vector<Beam> shapes{whole};
  if (whole.sun && whole.bounded && light.outside == Outside::lit) add_outside(whole, shapes);
  if (light.ambient > 0) shapes.push_back(ambient_of(whole, light.ambient));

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
