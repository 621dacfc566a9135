#pragma once

#include "backends/backend.h"

namespace tyndall {

// Prepares the rays of a depth pass in the back end's memory, which ends the use of the last. No surface beyond `far`
// changes the light.
Rays load_rays(Backend& backend, const DepthImage& depth, std::span<const DepthSample> samples, float far);

}  // namespace tyndall
