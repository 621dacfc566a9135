// Simple solids, ray cast into exact depth passes and shadow maps. Y is up.
#pragma once

#include <cmath>
#include <vector>

#include "support/picture.h"
#include "tyndall/scene.h"

namespace tyndall::test {

struct Point {
  double x = 0;
  double y = 0;
  double z = 0;
};

inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Point operator*(Point a, double s) { return {a.x * s, a.y * s, a.z * s}; }
inline double dot(Point a, Point b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double length(Point a) { return std::sqrt(dot(a, a)); }
Point unit(Point a);

// `roll` is in degrees.
Matrix look_at(Point from, Point to, double roll = 0);
Point column(const Matrix& matrix, int index);

struct Box {
  Point low, high;
};

struct Ball {
  Point centre;
  double radius = 1;
};

// A rectangle of bars with gaps between them: a fence, a blind, a roof of slits.
struct Grille {
  Matrix matrix = kIdentity;  // it lies in its own XY plane, with bars along Y
  double half_size = 1;
  double period = 1;
  double gap = 0.5;  // as a share of the period
};

struct Set {
  std::vector<Box> boxes;
  std::vector<Ball> balls;
  std::vector<Grille> grilles;

  // In units of `direction`; infinity for a miss.
  [[nodiscard]] double distance(Point origin, Point direction) const;
  [[nodiscard]] Picture depth_pass(const Camera& camera, int width, int height) const;
  [[nodiscard]] Picture shadow_map(const Light& light, int width, int height) const;
};

}  // namespace tyndall::test
