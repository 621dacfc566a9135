// Shadow volumes. docs/shadow-volumes.md has the method.
#pragma once

#include <variant>

#include "methods/rays.h"
#include "optics/beam.h"

namespace tyndall {

// A triangle's shadow is a prism, with the triangle for its cap. Across the frame, the nearness at which a ray meets a
// plane is linear: 1 / depth, or for parallel rays the negated depth.
struct PrismFace {
  float per_x, per_y, at_corner;
  float entering;  // 1 if rays enter the prism here, and -1 if they leave
};

struct Prism {
  PrismFace faces[4];
};

// For each tile of the frame, the prisms that may cross it.
struct PrismLists {
  static constexpr int kSide = 16;  // of a tile

  const Prism* prisms = nullptr;  // null for none
  // A tile's are from its start to the next tile's. Each is the bits of a prism's index, and then a nearness before
  // which no ray of the tile enters that prism or any later one.
  const float* entries = nullptr;
  const float* starts = nullptr;  // the bits of places in those
  Rect tiles;                     // that are listed
};

// Over whole tiles.
struct ShadeVolumes {
  Beam beam;
  PrismLists lists;
  Rays rays;
  MutableImageView target;
  Rect region;
};

// Over the plate's extra samples, in one row.
struct ShadeSampledVolumes {
  ShadeVolumes shade;
};

struct VolumePass {
  std::variant<ShadeVolumes, ShadeSampledVolumes> step;
};

}  // namespace tyndall
