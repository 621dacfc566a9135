// What the C and Python interfaces do alike with the buffers that they are to fill.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <utility>

#include "render/images.h"

namespace tyndall {

// By the name that it has in an EXR.
inline MutableImageView& layer_named(Layers& layers, const Scene& scene, const std::string& name) {
  if (name == "light") return layers.light;
  if (name == "haze") return layers.haze;
  if (name == "splash") return layers.splash;
  if (name == "transmittance") return layers.transmittance;
  if (name == "light_depth") return layers.depth;
  for (const Light& light : scene.lights) {
    if (name == "group_" + light.group) return layers.groups[light.group];
  }
  throw Error("there is no layer \"" + name +
              "\"; choose from light, haze, splash, transmittance, light_depth, and group_NAME for a light's group");
}

// From the lowest float to just past the highest.
inline std::pair<const float*, const float*> extent_of(const ImageView& image) {
  const std::ptrdiff_t across = (image.width - 1) * image.pixel_stride;
  const std::ptrdiff_t down = (image.height - 1) * image.row_stride;
  constexpr std::ptrdiff_t kNone = 0;
  return {image.data + std::min(across, kNone) + std::min(down, kNone),
          image.data + std::max(across, kNone) + std::max(down, kNone) + image.channels};
}

// Rendering over the plate, or two layers into one buffer, is an easy slip that would give a wrong picture.
inline void check_apart(const Scene& scene, Method method, const MutableImageView& output, const Job& job) {
  std::vector<const float*> starts;
  const auto check = [&](const MutableImageView& written, int /*channels*/) {
    if (written.empty()) return;
    if (std::ranges::count(starts, written.data) > 0)
      throw Error("the output and each layer need buffers of their own");
    starts.push_back(written.data);
    const auto extent = extent_of(written.read_only());
    for_each_input(scene, method, job.pass, [&](const ImageView& input) {
      const auto [first, last] = extent_of(input);
      if (std::less()(first, extent.second) && std::less()(extent.first, last))
        throw Error("an output shares memory with an input; render into a buffer of its own");
    });
  };
  check(output, 3);
  for_each_layer(job.layers, check);
}

}  // namespace tyndall
