#include "io/shot/shutter.h"

#include <algorithm>
#include <map>

#include "io/camera/pose.h"
#include "io/limits.h"
#include "io/shot/document.h"
#include "scene/limits.h"

namespace tyndall::io {
namespace {

// In pixels. Air blurs an edge, so copies this far apart do not show as steps.
constexpr double kSpacing = 3;
constexpr int kProbes = 4;

// The most pixels by which a corner of the beam moves, at the lamp or as far from it as the camera is.
double pixels_between(const Scene& scene, const Light& a, const Light& b) {
  const Camera& camera = scene.camera;
  const Double3 eye = Pose(camera.matrix).position;
  const double reach = std::max(length(Pose(a.matrix).position - eye), a.type == LightType::sun ? a.width : 1e-3);
  const auto corner = [&](const Light& light, double along, double x, double y) {
    const Pose pose(light.matrix);
    const double width = light.type == LightType::sun ? light.width : along * width_of(light.fov);
    return pose.position + pose.forward * along + pose.across({x * width, y * width, 0});
  };
  double moved = 0;
  for (const double along : {0., reach}) {
    for (const double x : {-0.5, 0.5}) {
      for (const double y : {-0.5, 0.5})
        moved = std::max(moved, length(corner(a, along, x, y) - corner(b, along, x, y)));
    }
  }
  const double seen = camera.type == CameraType::orthographic ? camera.width : reach * camera.aperture / camera.focal;
  return moved / seen * scene.plate.depth.image.width;
}

}  // namespace

std::vector<std::size_t> blur_lights(Scene& scene, const LightsAt& lights_at, int most) {
  std::vector<std::vector<Light>> probes;
  for (int k = 0; k <= kProbes; ++k) probes.push_back(lights_at(static_cast<double>(k) / kProbes - 0.5));

  std::vector<std::size_t> origins;
  std::map<int, std::vector<std::size_t>> firsts;  // of each light's copies, by how many it has
  for (std::size_t i = 0; i < scene.lights.size(); ++i) {
    double pixels = 0;
    for (int k = 0; k < kProbes; ++k) pixels += pixels_between(scene, probes[k][i], probes[k + 1][i]);
    const int count = pixels > kSpacing ? static_cast<int>(std::min<double>(std::ceil(pixels / kSpacing), most)) : 1;
    if (count > 1) firsts[count].push_back(origins.size());
    origins.insert(origins.end(), count, i);
  }
  on_behalf_of("sequence.shutter_samples",
               [&] { check_count(origins.size(), kMaxLights, "copies of lights in the blur", "lower it"); });

  std::vector<Light> lights(origins.size());
  std::ranges::transform(origins, lights.begin(), [&](std::size_t i) { return scene.lights[i]; });
  // Each moment costs a reading of the whole shot, so lights with as many copies share it.
  for (const auto& [count, places] : firsts) {
    for (int k = 0; k < count; ++k) {
      const std::vector<Light> moved = lights_at((k + 0.5) / count - 0.5);
      for (const std::size_t first : places) {
        Light& copy = lights[first + k];
        copy.matrix = moved[origins[first]].matrix;
        copy.fov = moved[origins[first]].fov;
        copy.width = moved[origins[first]].width;
        copy.intensity /= count;
      }
    }
  }
  scene.lights = lights;
  return origins;
}

}  // namespace tyndall::io
