#include "baseline.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <numbers>

#include "support/set.h"
#include "tyndall/gpu.h"

namespace tyndall::baseline {
namespace {

float single(double value) { return static_cast<float>(value); }
Triple triple(test::Point p) { return {single(p.x), single(p.y), single(p.z)}; }

Frustum frustum_of(const Matrix& matrix, double half_width, const DepthMap& depths) {
  const auto axis = [&](int index) { return triple(test::unit(test::column(matrix, index))); };
  return {triple(test::column(matrix, 3)),
          axis(0),
          axis(1),
          axis(2) * -1,
          single(half_width),
          single(half_width * depths.image.height / depths.image.width),
          depths};
}

}  // namespace

Shot plain_shot(const Scene& scene) {
  const Medium& medium = scene.medium;
  Shot shot{frustum_of(scene.camera.matrix, scene.camera.aperture / 2 / scene.camera.focal, scene.plate.depth),
            single(medium.extinction),
            single(medium.anisotropy),
            single(medium.near),
            single(std::min(medium.far, medium.near + 8 / medium.extinction)),
            medium.noise.low.strength > 0,
            0,
            {}};
  for (const Light& light : scene.lights) {
    if (shot.lamp_count == kMostLights || light.shadow.image.empty())
      throw Error("the baseline takes up to 8 lights, each with a shadow map");
    const bool sun = light.type == LightType::sun;
    shot.lamps[shot.lamp_count++] = {
        frustum_of(light.matrix, sun ? light.width / 2 : std::tan(light.fov * std::numbers::pi / 360), light.shadow),
        sun,
        light.shape == Shape::automatic ? !sun : light.shape == Shape::round,
        single(light.edge_fade),
        single(light.core),
        single(light.softness),
        triple(
            {light.color[0] * medium.albedo[0], light.color[1] * medium.albedo[1], light.color[2] * medium.albedo[2]}) *
            single(light.intensity * medium.extinction),
        light.cookie.image,
        single(light.cookie.strength),
        single(light.cookie.color_strength)};
  }
  return shot;
}

void march_on_cpu(const Shot& shot, const MutableImageView& light, int threads) {
  tbb::task_arena(threads > 0 ? threads : tbb::task_arena::automatic).execute([&] {
    tbb::parallel_for(0, light.height, [&](int y) {
      for (int x = 0; x < light.width; ++x) march_pixel(shot, x, y, light);
    });
  });
}

#ifndef TYNDALL_HAS_CUDA
void march_on_gpu(const Shot& /*shot*/, const MutableImageView& /*light*/) { throw GpuError("this build has no CUDA"); }
#endif

}  // namespace tyndall::baseline
