#pragma once

#include "render/viewpoint.h"
#include "shadows/mesh.h"

namespace tyndall {

// The surfaces in a depth image, on a grid of at most `columns`. Each is taken to go on for `thickness` behind its
// silhouette; if that is 0, for a twentieth of the width of the picture there.
Instance relief_of(const Viewpoint& view, int columns, double thickness);

}  // namespace tyndall
