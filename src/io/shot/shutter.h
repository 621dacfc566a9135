#pragma once

#include <functional>
#include <vector>

#include "tyndall/scene.h"

namespace tyndall::io {

// The shot's lights at a moment of the exposure, from -0.5 as the shutter opens to 0.5 as it closes.
using LightsAt = std::function<std::vector<Light>(double moment)>;

// Replaces each light that moves with up to `most` copies along its path, which share its intensity. Returns, for each
// light of the scene as it then is, the one that it came from.
std::vector<std::size_t> blur_lights(Scene& scene, const LightsAt& lights_at, int most);

}  // namespace tyndall::io
