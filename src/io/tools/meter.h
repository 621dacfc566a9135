#pragma once

#include <vector>

#include "io/shot.h"

namespace tyndall::io {

// A threshold, an exposure and a shimmer that suit the first frame of a radial shot, where it leaves them out.
std::vector<Override> meter_rays(const ShotSource& source, Job job);

}  // namespace tyndall::io
