#pragma once

#include "optics/beam.h"

namespace tyndall {

// How finely a beam, with its maps filled in, must be sampled to meet the accuracy bar at a coarseness of 1.
Detail make_detail(const Beam& beam, double coarseness);

}  // namespace tyndall
