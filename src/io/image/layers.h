// The layers that a render can add to an EXR.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/image/image.h"
#include "tyndall/renderer.h"

namespace tyndall::io {

inline const std::vector<std::string> kLayerChoices = {"light", "haze",        "splash", "transmittance",
                                                       "depth", "light_depth", "groups", "all"};

// An image for each layer among `choices`, over `frame`. Points `views` at them.
std::vector<Layer> make_layers(std::span<const std::string> choices, const Scene& scene, const Frame& frame,
                               Layers& views);

}  // namespace tyndall::io
