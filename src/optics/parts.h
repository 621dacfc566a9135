// A light is rendered as a sum of beams, each simple enough for every method.
#pragma once

#include <vector>

#include "optics/beam.h"

namespace tyndall {

// `whole` is make_beam()'s, with its maps filled in. A plain light has one part.
std::vector<Beam> parts_of(const Beam& whole, const Light& light);

}  // namespace tyndall
