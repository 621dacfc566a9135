#include "io/image/layers.h"

#include <algorithm>

namespace tyndall::io {

std::vector<Layer> make_layers(std::span<const std::string> choices, const Scene& scene, const Frame& frame,
                               Layers& views) {
  const auto chosen = [&](const char* name) {
    return std::ranges::count(choices, name) + std::ranges::count(choices, "all") > 0;
  };
  std::vector<Layer> layers;
  const auto add = [&](const std::string& name, int channels = 3) {
    layers.push_back({name, Image(frame, channels)});
    return layers.back().image.mutable_view();
  };
  if (chosen("light")) views.light = add("light");
  if (chosen("haze")) views.haze = add("haze");
  if (chosen("splash")) views.splash = add("splash");
  if (chosen("transmittance")) views.transmittance = add("transmittance");
  // Hosts take a layer named "depth" for that of the surfaces.
  if (chosen("depth") || chosen("light_depth")) views.depth = add("light_depth", 1);
  for (const Light& light : scene.lights) {
    if (chosen("groups") && !views.groups.contains(light.group))
      views.groups[light.group] = add("group_" + light.group);
  }
  return layers;
}

}  // namespace tyndall::io
