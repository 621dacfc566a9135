// A set's boxes and balls as triangles.
#pragma once

#include "shadows/casters.h"
#include "support/set.h"

namespace tyndall::test {

// From 0 to 1.
inline std::shared_ptr<const Mesh> make_cube() {
  auto cube = std::make_shared<Mesh>();
  for (unsigned k = 0; k < 8; ++k) cube->points.push_back({single(k & 1U), single(k >> 1U & 1U), single(k >> 2U)});
  for (const auto& [a, b, c] : {std::array{1U, 2U, 4U}, {2U, 4U, 1U}, {4U, 1U, 2U}}) {
    for (const unsigned side : {0U, c}) {
      cube->triangles.insert(cube->triangles.end(), {{side, side + a, side + a + b}, {side, side + a + b, side + b}});
    }
  }
  return cube;
}

// Of radius 1.
inline std::shared_ptr<const Mesh> make_ball() {
  constexpr unsigned kSteps = 64;
  auto ball = std::make_shared<Mesh>();
  for (unsigned row = 0; row <= kSteps; ++row) {
    for (unsigned i = 0; i < kSteps; ++i) {
      const Float3 point =
          single(turned(turned({0, 1, 0}, {1, 0, 0}, 180. * row / kSteps), {0, 1, 0}, 360. * i / kSteps));
      ball->points.push_back({point.x, point.y, point.z});
      const unsigned own = row * kSteps + i;
      const unsigned next = row * kSteps + (i + 1) % kSteps;
      if (row > 0)
        ball->triangles.insert(ball->triangles.end(), {{own, next, own - kSteps}, {next, next - kSteps, own - kSteps}});
    }
  }
  return ball;
}

inline Casters casters_of(const Set& set) {
  const auto placed = [](Point at, Point size) -> Matrix {
    return {{{size.x, 0, 0, at.x}, {0, size.y, 0, at.y}, {0, 0, size.z, at.z}, {0, 0, 0, 1}}};
  };
  const auto cube = make_cube();
  Casters casters;
  for (const auto& [low, high] : set.boxes) casters.meshes.push_back({cube, placed(low, high - low)});
  for (const auto& [centre, radius] : set.balls)
    casters.meshes.push_back({make_ball(), placed(centre, {radius, radius, radius})});
  return casters;
}

}  // namespace tyndall::test
