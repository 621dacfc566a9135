// A set that casts shadows, and its light by ray tracing.
#pragma once

#include <algorithm>
#include <numbers>

#include "meshes.h"
#include "stage.h"

namespace tyndall::test {

// Even scattering from a point light or an endless sun, with a shadow ray from each of many steps.
inline Picture traced(const Scene& scene, const Set& set, int stride) {
  constexpr int kSteps = 3000;
  const Light& light = scene.lights.front();
  const ImageView& depth = scene.plate.depth.image;
  const double extinction = scene.medium.extinction;
  return paint(depth.width / stride, depth.height / stride, 3, [&](int column_index, int row) {
    const int x = column_index * stride + stride / 2;
    const int y = row * stride + stride / 2;
    const Point ray = pixel_ray(scene, x, y);
    const double end = std::min(*depth.at(x, y) * length(ray), scene.medium.far);
    const Point direction = unit(ray);
    const Point source = column(light.matrix, light.type == LightType::sun ? 2 : 3);
    double sum = 0;
    for (int i = 0; i < kSteps; ++i) {
      const double t = end * (i + 0.5) * (i + 0.5) / (kSteps * kSteps);
      const Point way = light.type == LightType::sun ? source * 1e6 : source - direction * t;
      if (set.distance(direction * t, way) < 1) continue;
      const double r = length(way);
      const double arriving =
          light.type == LightType::sun ? 1 : std::exp(-extinction * r) / (r * r + light.core * light.core);
      sum += arriving * std::exp(-extinction * t) * end * (2 * i + 1) / (kSteps * kSteps);
    }
    return light.intensity * extinction * sum / (4 * std::numbers::pi);
  });
}

// A floor, and slats at two heights.
inline Set pergola() {
  Set set{{{{-9, -3, -14}, {9, -2, 0}}}, {}, {}};
  for (int i = 0; i < 6; ++i) {
    set.boxes.push_back({{-5 + 1.7 * i, 2, -11}, {-4.3 + 1.7 * i, 2.2, -2}});
    set.boxes.push_back({{-6, 3, -11 + 1.5 * i}, {6, 3.1, -10.6 + 1.5 * i}});
  }
  return set;
}

}  // namespace tyndall::test
