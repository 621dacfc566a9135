// Depth from triangles, a row of texels at a time.
#pragma once

#include <span>

#include "optics/ray_grid.h"
#include "shadows/mesh.h"

namespace tyndall {

// Lowers each texel's depth to that of the first triangle that its ray meets inside `start`. It takes time for every
// triangle and every layer, as tracing does not, so where they are too many it does nothing, and returns false.
bool rasterize(std::span<const Instance> instances, const RayGrid& grid, const HalfSpace& start,
               const MutableImageView& depth);

}  // namespace tyndall
