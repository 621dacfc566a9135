// Which maps a light needs, and what each must cover.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "shadows/casters.h"
#include "shadows/ray_grid.h"

namespace tyndall {

// The camera's, with any overscan.
Frustum frustum_of_pixels(const Scene& scene);

// How far the camera sees.
struct Sight {
  explicit Sight(const Scene& scene);

  Frustum frustum;
  double pixel;        // its width, at depth 1 unless rays are parallel
  double typical;      // depth of the air that matters most
  double air;          // the deepest that is seen
  double surface = 0;  // likewise
};

// A zone that has no pixels yet.
struct Plan {
  Zone zone;
  std::vector<HalfSpace> slab{};  // those of its fences that are not its window's
  int width = 0;                  // 0 if nothing in it casts a shadow
  int height = 0;
  const Card* opening = nullptr;
};

// From where a spot's or a sun's rays meet, through a zone's window.
Frustum frustum_of(const Light& light, const Zone& zone);

// For one face of a light. `corners` bound its casters. Windows move in steps, so that a map outlasts small moves of
// the camera, and its texels stay where they were.
std::vector<Plan> plan_zones(const Sight& sight, const Light& light, std::span<const Double3> corners,
                             std::span<const Card> openings, int resolution, int most_resolution);

}  // namespace tyndall
