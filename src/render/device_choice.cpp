#include "render/device_choice.h"

#include <cmath>

#include "render/images.h"

namespace tyndall {
namespace {

// Round figures from docs/performance.md, in seconds.
constexpr double kStartUp = 0.5;
constexpr double kGpuPerLight = 5e-4;
constexpr double kGpuPerByte = 1e-10;  // copied either way
constexpr double kCorePerRay = 5e-8;   // for each light, by slices
constexpr double kGpuInCores = 100;

double cost_beside_slices(const Scene& scene, const Settings& settings) {
  if (settings.method == Method::billboard) return 0.2 + 0.003 * scene.billboards.count;
  if (settings.method == Method::radial)
    return settings.quality == Quality::reference ? scene.radial.samples / 10. : 0.5;
  const Medium& medium = scene.medium;
  const bool uneven = medium.noise.low.strength + medium.noise.high.strength > 0 || !scene.volumes.empty() ||
                      std::isfinite(medium.height.falloff);
  double cost = uneven ? 4 : 1;
  if (settings.method == Method::shadow_volume) return 20 * cost;
  if (settings.quality == Quality::reference) return 500 * cost;
  if (settings.quality == Quality::preview) cost /= 3;
  return settings.method == Method::march || scene.camera.type == CameraType::orthographic ? 50 * cost : cost;
}

}  // namespace

bool gpu_is_sooner(const Scene& scene, const Settings& settings, const Job& job, int threads, bool gpu_started) {
  const bool radial = settings.method == Method::radial;
  const ImageView& frame = radial ? scene.plate.image : scene.plate.depth.image;
  const double pixels = 1. * frame.width * frame.height;
  double lights = 0;
  for (const Light& light : scene.lights) lights += static_cast<double>(std::max<std::size_t>(light.zones.size(), 1));
  if (radial) lights = 1;
  const double core = kCorePerRay * pixels * lights * cost_beside_slices(scene, settings);
  double floats = 3 * pixels;
  for_each_input(scene, settings.method, job.pass, [&](const ImageView& image) {
    if (image.version == 0) floats += 1. * image.width * image.height * image.channels;
  });
  const double gpu = core / kGpuInCores + kGpuPerLight * lights + kGpuPerByte * sizeof(float) * floats;
  return job.renders * (core / threads - gpu) > (gpu_started ? 0 : kStartUp);
}

}  // namespace tyndall
