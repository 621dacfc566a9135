// The light model in double precision, sharing no code with the renderer. Depths and maps must be planar.
#pragma once

#include "support/picture.h"
#include "tyndall/scene.h"

namespace tyndall::test {

// Henyey-Greenstein. `cosine` is 1 looking at the light.
double phase(double anisotropy, double cosine);

Color integrate_pixel(const Scene& scene, int x, int y);

// The light for thinned(picture, stride).
Picture integrate(const Scene& scene, int stride = 1);

}  // namespace tyndall::test
