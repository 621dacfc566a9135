// Where the billboard beams are at a moment, in the world.
#pragma once

#include <vector>

#include "optics/geometry.h"

namespace tyndall {

// As a Sheet.
struct PlacedBeam {
  Double3 foot{}, across{}, along{};
  double taper = 0;
  Color color{};  // at the foot, with its light's
  double alpha = 0;
  double stripe_offset = 0;
  Pair dust_offset{};
};

// The scale of a scene.
struct SceneScale {
  double size = 0;
  double ahead = 0;
};

// A light's beams: those placed by hand, then those scattered. Each depends on the scene's time and on no other.
std::vector<PlacedBeam> place_beams(const Scene& scene, const Light& light, const SceneScale& extent);

}  // namespace tyndall
