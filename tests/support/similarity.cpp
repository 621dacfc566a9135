#include "support/similarity.h"

#include <numbers>
#include <tuple>

#include "tyndall/parameters.h"

namespace tyndall::test {
namespace {

// Calls `change` with each point of the cameras, lights and triangles.
template <class Change>
void change_places(Shot& shot, const Change& change) {
  const auto place = [&](Matrix& matrix) { change(matrix[0][3], matrix[1][3], matrix[2][3]); };
  place(shot.scene.camera.matrix);
  for (Light& light : shot.scene.lights) place(light.matrix);
  for (Triangle& triangle : shot.triangles) {
    for (auto& [x, y, z] : triangle) change(x, y, z);
  }
}

template <class Owner>
void scale_lengths(std::span<const Parameter<Owner>> table, Owner& owner, double factor) {
  for (const auto& [member, info] : table) {
    if (!info.unit.contains("scene unit")) continue;
    const double by = info.unit.contains("per scene unit") ? 1 / factor : factor;
    Value value = member.get(owner);
    if (auto* number = std::get_if<double>(&value)) *number *= by;
    if (auto* number = std::get_if<std::optional<double>>(&value); number != nullptr && *number) **number *= by;
    if (auto* vector = std::get_if<Vector>(&value)) {
      for (double& part : *vector) part *= by;
    }
    member.set(owner, value);
  }
}

void scale_depths(Shot& shot, DepthMap& map, double factor) {
  if (map.image.empty()) return;
  Picture scaled(map.image.width, map.image.height, 1);
  for (int y = 0; y < scaled.height; ++y) {
    for (int x = 0; x < scaled.width; ++x) scaled.at(x, y) = static_cast<float>(*map.image.at(x, y) * factor);
  }
  map.image = shot.keep(std::move(scaled));
}

}  // namespace

void move_scene(Shot& shot, double degrees, Point shift) {
  const double cosine = std::cos(degrees * std::numbers::pi / 180);
  const double sine = std::sin(degrees * std::numbers::pi / 180);
  const auto turn = [&](double& x, double& z) {
    std::tie(x, z) = std::pair(cosine * x + sine * z, cosine * z - sine * x);
  };
  const auto turn_axes = [&](Matrix& matrix) {
    for (int axis = 0; axis < 3; ++axis) turn(matrix[0][axis], matrix[2][axis]);
  };
  const auto slide = [&](double& x, double& y, double& z) {
    x += shift.x;
    y += shift.y;
    z += shift.z;
  };
  Scene& scene = shot.scene;
  turn_axes(scene.camera.matrix);
  for (Light& light : scene.lights) turn_axes(light.matrix);
  change_places(shot, [&](double& x, double& y, double& z) {
    turn(x, z);
    slide(x, y, z);
  });
  for (Volume& volume : scene.volumes) std::apply(slide, volume.center);
  for (NoiseLayer* layer : {&scene.medium.noise.low, &scene.medium.noise.high}) std::apply(slide, layer->offset);
  scene.medium.height.base += shift.y;
}

void scale_scene(Shot& shot, double factor) {
  Scene& scene = shot.scene;
  change_places(shot, [&](auto&... parts) { ((parts *= factor), ...); });
  scale_lengths(scene_parameters(), scene, factor);
  scale_lengths(billboard_parameters(), scene, factor);
  scale_depths(shot, scene.plate.depth, factor);
  for (Volume& volume : scene.volumes) scale_lengths(volume_parameters(), volume, factor);
  for (Light& light : scene.lights) {
    scale_lengths(light_parameters(), light, factor);
    scale_depths(shot, light.shadow, factor);
    if (light.type != LightType::sun) light.intensity *= factor * factor;
  }
}

}  // namespace tyndall::test
