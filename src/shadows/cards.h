// Cards and openings in a map.
//
// Light behind a gel is light less what the gel takes out. So the light that passes every card is one layer, and what
// each card takes out is another, which ends on that card. Each is a shadow map with a filter, which any method
// renders.
#pragma once

#include <span>
#include <vector>

#include "optics/ray_grid.h"
#include "shadows/bitmap.h"
#include "shadows/casters.h"

namespace tyndall {

struct MapLayer {
  Rect texels;  // of the grid
  Bitmap depth;
  Bitmap filter{};
};

struct Softening {
  double blur = 0;  // the reach of the shadow's filter, in texels
  bool penumbrae = false;
};

// `depth` holds the other blockers. With an `opening`, the rays that miss it are blocked, as are those that come
// through one of the other `openings` first.
std::vector<MapLayer> cast_cards(const RayGrid& grid, Bitmap depth, std::span<const Card> cards, const Card* opening,
                                 std::span<const Card> openings, const Softening& softening);

// Lowers `depth` to the cards, where they let nothing through.
void hold_out_cards(const RayGrid& grid, std::span<const Card> cards, const MutableImageView& depth);

// A planar depth pass, and the extra samples of the pixels that are partly covered.
struct SoftHoldout {
  Bitmap depth;
  std::vector<DepthSample> samples;
};

// Puts each card in front of what the camera sees behind it, by its matte's alpha. All face the camera.
SoftHoldout hold_out_softly(const Scene& scene, std::vector<Card> cards);

}  // namespace tyndall
