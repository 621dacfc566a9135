// From a light's triangles to the prisms behind them, listed by tile.
#pragma once

#include <vector>

#include "methods/shadow_volume/passes.h"
#include "tyndall/renderer.h"

namespace tyndall {

std::vector<Prism> extrude(const Scene& scene, const Light& light);

// As PrismLists has them.
struct TileLists {
  std::vector<float> entries;
  std::vector<float> starts;
};

// A tile's list is the same whichever others are asked for.
TileLists list_by_tile(const std::vector<Prism>& prisms, const Rect& tiles, bool parallel, const ParallelFor& threads);

}  // namespace tyndall
