// Whether a shot's depth pass, camera and shadow maps describe one world.
#pragma once

#include <string>
#include <vector>

#include "render/viewpoint.h"

namespace tyndall::io {

// What one viewpoint makes of a surface that another sees.
enum class Match {
  outside,
  hidden,    // behind what it sees: in shadow
  agrees,    // it sees the same surface
  conflicts  // it sees through the surface, which cannot be
};

// `depth` is the point's from its own viewpoint, which sets how exact it is.
Match match(Double3 point, double depth, const Viewpoint& other);

// Calls visit(point, depth) for an even spread of about `count` pixels, leaving out the sky.
template <class Visit>
void for_each_surface(const Viewpoint& view, int count, Visit visit) {
  const int step = std::max(static_cast<int>(std::sqrt(1. * view.width() * view.height() / count)), 1);
  for (int y = step / 2; y < view.height(); y += step) {
    for (int x = step / 2; x < view.width(); x += step) {
      const double depth = view.depth(x, y);
      if (depth < kSkyDepth) visit(view.point_at({1. * x, 1. * y, depth}), depth);
    }
  }
}

// Its name, or else its key.
std::string light_label(const Scene& scene, std::size_t index);

// A line for the depth pass and for each light, then one for the whole.
std::vector<std::string> judge(const Scene& scene);

}  // namespace tyndall::io
