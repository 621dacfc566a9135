// Triangles that block light.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "optics/geometry.h"

namespace tyndall {

// Where a surface is solid, as a leaf's alpha tells. It repeats, and v runs up from its last row.
struct Cutout {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> solid;  // 1 or 0, in rows from the top
};

// In its own space. Points are finite, and indices in range.
struct Mesh {
  std::vector<std::array<float, 3>> points;
  std::vector<std::array<std::uint32_t, 3>> triangles;
  std::shared_ptr<const Cutout> cutout;   // null if it is all solid
  std::vector<std::array<float, 2>> uvs;  // for each point, if there is a cutout

  // For a mesh with a cutout: at the point of a triangle where its second and third corners have these shares.
  [[nodiscard]] bool is_solid(std::uint32_t triangle, float b, float c) const {
    const auto texel = [&](int axis, int size) {
      const auto at = [&](int corner) { return uvs[triangles[triangle][corner]][axis]; };
      const float place = (1 - b - c) * at(0) + b * at(1) + c * at(2);
      const float within = place - std::floor(place);
      return within > 0 ? std::min(static_cast<int>(within * static_cast<float>(size)), size - 1) : 0;
    };
    const std::size_t row = cutout->height - 1 - texel(1, cutout->height);
    return cutout->solid[row * cutout->width + texel(0, cutout->width)] != 0;
  }
};

// Meshes are known by their addresses: one that has not changed shape is the same object on every frame.
struct Instance {
  std::shared_ptr<const Mesh> mesh;
  Matrix matrix = kIdentity;  // to the world, scale included

  [[nodiscard]] Double3 in_world(const std::array<float, 3>& point) const {
    const auto axis = [&](int i) { return Pose::column(matrix, i); };
    return axis(3) + axis(0) * point[0] + axis(1) * point[1] + axis(2) * point[2];
  }
  bool operator==(const Instance&) const = default;
};

}  // namespace tyndall
