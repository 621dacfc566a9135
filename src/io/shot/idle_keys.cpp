#include "io/shot/idle_keys.h"

#include "tyndall/parameters.h"

namespace tyndall::io {

void note_idle_keys(const Document& document, const ShotFile& file, std::span<const std::size_t> origins,
                    const std::string& path, std::vector<std::string>& notes) {
  const Scene& scene = file.scene;
  if (scene.lights.empty() && scene.haze.density == 0 && scene.look.dimming == 0) {
    notes.push_back(path + " has no [[light]], so nothing is added");
  }
  for (std::size_t i = 0; i < scene.lights.size(); ++i) {
    if (i > 0 && origins[i] == origins[i - 1]) continue;
    const Light& light = scene.lights[i];
    const bool sun = light.type == LightType::sun;
    if (sun ? light.radius > 0 && light.angle == 0 : light.angle > 0 && light.radius == 0) {
      notes.push_back(light_prefix(origins[i]) + (sun ? "radius is for a spot; a sun's size is its angle"
                                                      : "angle is for a sun; a spot's size is its radius"));
    } else if (light.shadow.image.empty() && light.zones.empty() && light.occluders.empty() &&
               light.intensity * light.dimmer > 0 && light.radius + light.angle + light.soften > 0) {
      notes.push_back(item_key("light", origins[i]) + " has no shadow map to soften; for a softer cone, set area_size");
    }
  }
  for (std::size_t i = 0; i < scene.volumes.size(); ++i) {
    if (scene.volumes[i].density > 0 || scene.volumes[i].clear > 0) continue;
    notes.push_back(item_key("volume", i) + " does nothing; give it a density, or set clear");
  }
  if (!scene.beams.empty() && file.settings.method != Method::billboard)
    notes.emplace_back(R"([[beam]] does nothing unless render.method is "billboard")");
  if (document.find("billboards.target") != nullptr && scene.billboards.follow != Follow::target)
    notes.emplace_back(R"(billboards.target does nothing unless billboards.follow is "target")");
}

}  // namespace tyndall::io
