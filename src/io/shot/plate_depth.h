// A depth pass that does not suit its plate as it is.
#pragma once

#include <string>
#include <vector>

#include "io/shot/shot_images.h"

namespace tyndall::io {

// The decoded depth pass, fitted to any anchors and laid over the plate's windows. The shot's camera is placed. Throws
// InvalidParameter.
SharedImage adapt_depth(const ShotImages& images, const ShotSource& source, const ShotFile& file, ShotCache& cache,
                        std::vector<std::string>& notes);

}  // namespace tyndall::io
