#include "io/camera/pose.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace tyndall::io {

bool needs_order(const Vector& degrees) { return std::ranges::count(degrees, 0.) < 2; }

Matrix matrix_from_rotation(const Vector& position, const Vector& degrees, RotationOrder order) {
  constexpr auto kAxes = std::to_array<std::string_view>({"xyz", "xyz", "xzy", "yxz", "yzx", "zxy", "zyx"});
  const auto [x, y, z] = turned_axes(degrees, kAxes.at(static_cast<std::size_t>(order)));
  return matrix_from(to_double3(position), x, y, z * -1);
}

Matrix matrix_from_target(const Vector& position, const Vector& target, UpAxis up, bool mirrored) {
  const Double3 forward = unit(to_double3(target) - to_double3(position));
  const Double3 level = cross(forward, up == UpAxis::z ? Double3{0, 0, 1} : Double3{0, 1, 0});
  const Double3 right = length(level) > 1e-9 ? unit(level) : Double3{1, 0, 0};
  return matrix_from(to_double3(position), right * (mirrored ? -1 : 1), cross(right, forward), forward);
}

bool is_mirrored(const Matrix& matrix) {
  const Pose pose(matrix);
  return dot(cross(pose.right, pose.up), pose.forward) > 0;
}

}  // namespace tyndall::io
