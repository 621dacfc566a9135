#pragma once

#include "optics/geometry.h"

namespace tyndall {

double extinction_of(const Medium& medium);

// The scene's medium, volumes and noise, in a beam's space.
Air make_air(const Scene& scene, const BeamSpace& space);

}  // namespace tyndall
