#include "io/camera/pose.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace tyndall::io {

Matrix matrix_from(Double3 position, Double3 right, Double3 up, Double3 forward) {
  return {{{right.x, up.x, -forward.x, position.x},
           {right.y, up.y, -forward.y, position.y},
           {right.z, up.z, -forward.z, position.z},
           {0, 0, 0, 1}}};
}

bool needs_order(const Vector& degrees) { return std::ranges::count(degrees, 0.) < 2; }

Matrix matrix_from_rotation(const Vector& position, const Vector& degrees, RotationOrder order) {
  constexpr auto kAxes = std::to_array<std::string_view>({"xyz", "xyz", "xzy", "yxz", "yzx", "zxy", "zyx"});
  Matrix matrix = kIdentity;
  for (const char letter : kAxes.at(static_cast<std::size_t>(order))) {
    const int axis = letter - 'x';
    const double sine = std::sin(degrees[axis] * kRadians);
    const double cosine = std::cos(degrees[axis] * kRadians);
    for (int column = 0; column < 3; ++column) {
      double& a = matrix[(axis + 1) % 3][column];
      double& b = matrix[(axis + 2) % 3][column];
      const double turned = cosine * a - sine * b;
      b = sine * a + cosine * b;
      a = turned;
    }
  }
  for (int row = 0; row < 3; ++row) matrix[row][3] = position[row];
  return matrix;
}

Matrix matrix_from_target(const Vector& position, const Vector& target, UpAxis up, bool mirrored) {
  const Double3 forward = unit(to_double3(target) - to_double3(position));
  const Double3 level = cross(forward, up == UpAxis::z ? Double3{0, 0, 1} : Double3{0, 1, 0});
  const Double3 right = length(level) > 1e-9 ? unit(level) : Double3{1, 0, 0};
  return matrix_from(to_double3(position), right * (mirrored ? -1 : 1), cross(right, forward), forward);
}

UpAxis likely_up(const Scene& scene) {
  if (scene.medium.height.up != UpAxis::none) return scene.medium.height.up;
  const Double3 up = Pose(scene.camera.matrix).up;
  return std::abs(up.z) > std::abs(up.y) ? UpAxis::z : UpAxis::y;
}

bool is_mirrored(const Matrix& matrix) {
  const Pose pose(matrix);
  return dot(cross(pose.right, pose.up), pose.forward) > 0;
}

}  // namespace tyndall::io
