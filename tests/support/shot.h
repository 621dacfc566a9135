#pragma once

#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "support/picture.h"
#include "tyndall/renderer.h"

namespace tyndall::test {

// A scene with the pixels that it points to.
struct Shot {
  std::string name{};
  Scene scene;
  std::deque<Picture> pictures{};
  std::vector<Triangle> triangles{};

  ImageView keep(Picture picture) { return pictures.emplace_back(std::move(picture)).view(); }
};

inline Picture render_light(const Scene& scene, const Settings& settings = {}, Job job = {}) {
  Picture light(scene.plate.depth.image.width, scene.plate.depth.image.height, 3, -1);
  job.pass = Pass::light;
  if (job.device == Device::automatic) job.device = Device::cpu;
  Renderer().render(scene, settings, light.mutable_view(), job);
  return light;
}

// The reference for thinned(picture, stride).
inline Picture render_reference(Scene scene, int stride = 1) {
  scene.plate.depth.image = thinned(scene.plate.depth.image, stride);
  return render_light(scene, {.quality = Quality::reference});
}

}  // namespace tyndall::test
