#pragma once

#include "backends/backend.h"

namespace tyndall {

// The region with `margin` pixels around it, as far as they are in the image.
Rect grown(const Rect& region, int margin, const ImageView& image);

// Finds the silhouettes in a region of the plate, and how much of each pixel their two sides cover: of each of
// its colours too, if asked. It takes SurveyDepth::counts counters at 0.
EdgeMaps find_edges(Backend& backend, const ImageView& plate, const DepthImage& depth, const DepthScale& scale,
                    const Rect& region, bool by_color, int* counters);

}  // namespace tyndall
