#include "support/set.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace tyndall::test {
namespace {

constexpr double kMiss = std::numeric_limits<double>::infinity();
constexpr double kRadians = std::numbers::pi / 180;

Point cross(Point a, Point b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }

double hit(const Box& box, Point origin, Point inverse) {
  double enter = 0;
  double leave = kMiss;
  for (const auto axis : {&Point::x, &Point::y, &Point::z}) {
    const double a = (box.low.*axis - origin.*axis) * inverse.*axis;
    const double b = (box.high.*axis - origin.*axis) * inverse.*axis;
    enter = std::max(enter, std::min(a, b));
    leave = std::min(leave, std::max(a, b));
  }
  return enter > 0 && enter <= leave ? enter : kMiss;
}

double hit(const Ball& ball, Point origin, Point direction) {
  const Point to_centre = ball.centre - origin;
  const double a = dot(direction, direction);
  const double b = dot(to_centre, direction);
  const double discriminant = b * b - a * (dot(to_centre, to_centre) - ball.radius * ball.radius);
  if (discriminant <= 0) return kMiss;
  const double t = (b - std::sqrt(discriminant)) / a;
  return t > 0 ? t : kMiss;
}

double hit(const Grille& grille, Point origin, Point direction) {
  const Point from_centre = origin - column(grille.matrix, 3);
  const double t = -dot(from_centre, column(grille.matrix, 2)) / dot(direction, column(grille.matrix, 2));
  const double x = dot(from_centre + direction * t, column(grille.matrix, 0));
  const double y = dot(from_centre + direction * t, column(grille.matrix, 1));
  const bool inside = t > 0 && std::max(std::abs(x), std::abs(y)) < grille.half_size;
  return inside && x / grille.period - std::floor(x / grille.period) > grille.gap ? t : kMiss;
}

Picture cast(const Set& set, const Matrix& matrix, bool parallel, double half_width, int width, int height) {
  Picture depths(width, height, 1);
  const Point position = column(matrix, 3);
  const Point forward = column(matrix, 2) * -1;
  tbb::parallel_for(0, height, [&](int y) {
    for (int x = 0; x < width; ++x) {
      const Point offset =
          (column(matrix, 0) * (2 * x + 1 - width) + column(matrix, 1) * (height - 2 * y - 1)) * (half_width / width);
      depths.at(x, y) = static_cast<float>(parallel ? set.distance(position + offset, forward)
                                                    : set.distance(position, forward + offset));
    }
  });
  return depths;
}

}  // namespace

Point unit(Point a) { return a * (1 / length(a)); }

Point column(const Matrix& matrix, int index) { return {matrix[0][index], matrix[1][index], matrix[2][index]}; }

Matrix look_at(Point from, Point to, double roll) {
  const Point back = unit(from - to);
  const Point level = unit(cross(std::abs(back.y) < 0.9999 ? Point{0, 1, 0} : Point{0, 0, -back.y}, back));
  const Point right = level * std::cos(roll * kRadians) + cross(back, level) * std::sin(roll * kRadians);
  const Point up = cross(back, right);
  return {{{right.x, up.x, back.x, from.x},
           {right.y, up.y, back.y, from.y},
           {right.z, up.z, back.z, from.z},
           {0, 0, 0, 1}}};
}

double Set::distance(Point origin, Point direction) const {
  double nearest = kMiss;
  const Point inverse{1 / direction.x, 1 / direction.y, 1 / direction.z};
  for (const Box& box : boxes) nearest = std::min(nearest, hit(box, origin, inverse));
  for (const Ball& ball : balls) nearest = std::min(nearest, hit(ball, origin, direction));
  for (const Grille& grille : grilles) nearest = std::min(nearest, hit(grille, origin, direction));
  return nearest;
}

Picture Set::depth_pass(const Camera& camera, int width, int height) const {
  return cast(*this, camera.matrix, false, camera.aperture / 2 / camera.focal, width, height);
}

Picture Set::shadow_map(const Light& light, int width, int height) const {
  const bool sun = light.type == LightType::sun;
  return cast(*this, light.matrix, sun, sun ? light.width / 2 : std::tan(light.fov / 2 * kRadians), width, height);
}

}  // namespace tyndall::test
