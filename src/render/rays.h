#pragma once

#include "backends/backend.h"

namespace tyndall {

// Prepares the rays of a depth pass in one of the back end's stores. No surface beyond `far`
// changes the light.
Rays load_rays(Backend& backend, Store store, const DepthImage& depth, std::span<const DepthSample> samples, float far);

}  // namespace tyndall
