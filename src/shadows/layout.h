// Which maps a light needs, and what each must cover.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "optics/ray_grid.h"
#include "shadows/casters.h"

namespace tyndall {

inline constexpr double kNominalTexel = 2. / kNominalMapSize;  // of the light's picture

inline bool is_soft(const Light& light) { return source_radius(light) + light.soften > 0; }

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

// For one face of a light. `corners` bound its casters. Windows move in steps, so that a map outlasts small moves of
// the camera, and its texels stay where they were.
std::vector<Plan> plan_zones(const Sight& sight, const Light& light, std::span<const Double3> corners,
                             std::span<const Card> openings, int resolution, int most_resolution);

}  // namespace tyndall
