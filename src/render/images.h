// Every image of a render.
#pragma once

#include "tyndall/renderer.h"

namespace tyndall {

// Calls visit(view) for each that is not empty and that the job reads.
template <class AnyScene, class Visit>
void for_each_input(AnyScene& scene, Pass pass, Visit visit) {
  const auto visit_if_present = [&](auto& image) {
    if (!image.empty()) visit(image);
  };
  if (pass == Pass::composite) visit_if_present(scene.plate.image);
  visit_if_present(scene.plate.depth.image);
  visit_if_present(scene.billboards.stripes.image);
  for (auto& light : scene.lights) {
    if (light.zones.empty()) visit_if_present(light.shadow.image);
    visit_if_present(light.cookie.image);
    for (auto& zone : light.zones) {
      visit_if_present(zone.depth);
      visit_if_present(zone.filter);
    }
  }
}

// The same for any method. Screen-space rays read the plate in either pass, and no light's maps.
template <class AnyScene, class Visit>
void for_each_input(AnyScene& scene, Method method, Pass pass, Visit visit) {
  if (method != Method::radial) return for_each_input(scene, pass, visit);
  for (auto* image : {&scene.plate.image, &scene.plate.depth.image, &scene.radial.matte}) {
    if (!image->empty()) visit(*image);
  }
}

// Calls visit(view, channels that are written) for each that is wanted.
template <class AnyLayers, class Visit>
void for_each_layer(AnyLayers& layers, Visit visit) {
  for (auto* layer : {&layers.light, &layers.haze, &layers.splash, &layers.transmittance, &layers.depth}) {
    if (!layer->empty()) visit(*layer, layer == &layers.depth ? 1 : 3);
  }
  for (auto& [name, layer] : layers.groups) visit(layer, 3);
}

}  // namespace tyndall
