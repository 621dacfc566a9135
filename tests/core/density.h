// Air that varies, in double precision and in the world's own space, sharing no code with the renderer.
#pragma once

#include <array>
#include <vector>

#include "support/set.h"
#include "tyndall/scene.h"

namespace tyndall::test {

// Rises from 0 at x = 0 to 1 at x = width.
inline double smoothstep(double x, double width) {
  if (x <= 0) return 0;
  const double way = x < width ? x / width : 1;
  return way * way * (3 - 2 * way);
}

inline double extinction(const Medium& medium) {
  return medium.visibility ? 3.912 / *medium.visibility : medium.extinction;
}

// About the world's X, then Y, then Z.
Point turned_in_order(Point point, const Vector& degrees);

// As a multiple of the medium's extinction.
class Density {
 public:
  explicit Density(const Scene& scene);

  [[nodiscard]] bool varies() const { return varies_; }
  [[nodiscard]] double at(Point point) const;
  // Its integral along a line, by the midpoint rule.
  [[nodiscard]] double column(Point from, Point to, int steps = 2000) const;

 private:
  const Scene& scene_;
  bool varies_;
  std::vector<std::array<Point, 3>> axes_;  // of each volume, over its half-widths
};

}  // namespace tyndall::test
