// The world in double precision, and the way from it into a beam's space.
#pragma once

#include <cmath>
#include <numbers>
#include <string_view>

#include "optics/beam.h"

namespace tyndall {

inline constexpr double kRadians = std::numbers::pi / 180;

struct Double3 {
  double x, y, z;
};

inline Double3 operator+(Double3 a, Double3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Double3 operator*(Double3 a, double s) { return {a.x * s, a.y * s, a.z * s}; }
inline Double3 operator-(Double3 a, Double3 b) { return a + b * -1; }
inline Double3 to_double3(const Vector& v) { return {v[0], v[1], v[2]}; }
inline double dot(Double3 a, Double3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double length(Double3 a) { return std::hypot(a.x, a.y, a.z); }
inline Double3 unit(Double3 a) { return a * (1 / length(a)); }
inline Double3 cross(Double3 a, Double3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
inline float single(double value) { return static_cast<float>(value); }
inline Float3 single(Double3 a) { return {single(a.x), single(a.y), single(a.z)}; }

inline Vector to_vector(Double3 a) { return {a.x, a.y, a.z}; }

inline double smoothstep(double t) { return t * t * (3 - 2 * t); }

// The full angle in degrees of a picture this wide at depth 1, and back.
inline double fov_of(double width) { return 2 * std::atan(width / 2) / kRadians; }
inline double width_of(double fov) { return 2 * std::tan(fov / 2 * kRadians); }

// About a unit axis, anticlockwise as seen from its tip.
inline Double3 turned(Double3 a, Double3 axis, double degrees) {
  const Double3 along = axis * dot(a, axis);
  return along + (a - along) * std::cos(degrees * kRadians) + cross(axis, a) * std::sin(degrees * kRadians);
}

inline Matrix matrix_from(Double3 position, Double3 right, Double3 up, Double3 forward) {
  return {{{right.x, up.x, -forward.x, position.x},
           {right.y, up.y, -forward.y, position.y},
           {right.z, up.z, -forward.z, position.z},
           {0, 0, 0, 1}}};
}

using Axes = std::array<Double3, 3>;
inline constexpr Axes kWorldAxes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

// The world's axes, turned about each of them in the order of three letters.
inline Axes turned_axes(const Vector& degrees, std::string_view order = "xyz") {
  Axes axes = kWorldAxes;
  for (const char letter : order) {
    for (Double3& axis : axes) axis = turned(axis, kWorldAxes[letter - 'x'], degrees[letter - 'x']);
  }
  return axes;
}

// The side that `normal` points to, of a plane through a point.
inline HalfSpace half_space(Double3 normal, Double3 through) {
  return {to_vector(unit(normal)), -dot(unit(normal), through)};
}
inline HalfSpace opposite(const HalfSpace& side) { return {to_vector(to_double3(side.normal) * -1), -side.offset}; }
inline double height_in(const HalfSpace& side, Double3 point) {
  return dot(to_double3(side.normal), point) + side.offset;
}

struct Pose {
  Double3 position, right, up, forward;

  explicit Pose(const Matrix& m)
      : position(column(m, 3)), right(unit(column(m, 0))), up(unit(column(m, 1))), forward(unit(column(m, 2)) * -1) {}
  // From the plane of its picture into the world.
  [[nodiscard]] Double3 across(Double3 a) const { return right * a.x + up * a.y; }

  static Double3 column(const Matrix& m, int c) { return {m[0][c], m[1][c], m[2][c]}; }
};

struct BeamSpace {
  Double3 origin, x{}, y{}, z{};

  BeamSpace(const Pose& eye, const Pose& light, bool sun) : origin(sun ? eye.position : light.position) {
    const Double3 to_lamp = light.position - eye.position;
    x = sun || length(to_lamp) == 0 ? light.forward * -1 : unit(to_lamp);
    const Double3 lean = cross(x, light.forward);
    z = unit(length(lean) > 1e-4 ? lean : cross(x, light.up));
    y = cross(z, x);
  }
  [[nodiscard]] Float3 direction(Double3 d) const { return {single(dot(d, x)), single(dot(d, y)), single(dot(d, z))}; }
  // The function gradient . (p - anchor) of a point p in the world.
  [[nodiscard]] Affine affine(Double3 gradient, Double3 anchor) const {
    return {direction(gradient), single(dot(origin - anchor, gradient))};
  }
};

}  // namespace tyndall
