// What screen-space rays take from a scene.
#pragma once

#include <algorithm>

#include "tyndall/error.h"
#include "tyndall/scene.h"

namespace tyndall {

// Never `automatic`.
inline RaySource source_of_rays(const Scene& scene) {
  if (scene.radial.source != RaySource::automatic) return scene.radial.source;
  if (!scene.radial.matte.empty()) return RaySource::matte;
  return scene.plate.depth.image.empty() ? RaySource::luminance : RaySource::sky;
}

// Null if there is no such light.
inline const Light* light_of_rays(const Scene& scene) {
  const std::string& name = scene.radial.light;
  const auto found = name.empty() ? scene.lights.begin() : std::ranges::find(scene.lights, name, &Light::name);
  return found == scene.lights.end() ? nullptr : &*found;
}

// Throws InvalidParameter unless the scene has all that its rays use.
inline void check_radial_inputs(const Scene& scene) {
  const ImageView& plate = scene.plate.image;
  const ImageView& matte = scene.radial.matte;
  if (plate.empty()) throw InvalidParameter("plate.image", "is missing; screen-space rays are made from the picture");
  const RaySource source = source_of_rays(scene);
  if (source == RaySource::sky && scene.plate.depth.image.empty())
    throw InvalidParameter("rays.source", "the sky is found in a depth pass; give plate.depth");
  if ((source == RaySource::alpha || source == RaySource::edges) && plate.channels < 4)
    throw InvalidParameter("rays.source", "the picture has no alpha; choose another source, or give rays.matte");
  if (source == RaySource::matte && matte.empty())
    throw InvalidParameter("rays.source", "there is no matte; give rays.matte");
  if (!matte.empty() && (matte.width != plate.width || matte.height != plate.height || matte.channels < 1)) {
    throw InvalidParameter("rays.matte", "must be the size of the picture, " + std::to_string(plate.width) + "x" +
                                             std::to_string(plate.height));
  }
  if (scene.radial.origin == RayOrigin::light && light_of_rays(scene) == nullptr) {
    throw InvalidParameter("rays.light", scene.lights.empty() ? "the shot has no light; add one, or give rays.center"
                                                              : "no light is named \"" + scene.radial.light + "\"");
  }
}

}  // namespace tyndall
