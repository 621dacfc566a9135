// The world in double precision, and the way from it into a beam's space.
#pragma once

#include <cmath>
#include <numbers>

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
