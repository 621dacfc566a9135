// The light model in double precision, sharing no code with the renderer. Depths and maps must be planar.
// It has no noise and no penumbrae, and takes the map of a spot with a lens as seen from its beam's apex.
#pragma once

#include "support/picture.h"
#include "tyndall/scene.h"

namespace tyndall::test {

// Henyey-Greenstein. `cosine` is 1 looking at the light.
double phase(double anisotropy, double cosine);

Color integrate_pixel(const Scene& scene, int x, int y);

// The planar depth of a pixel's light, weighted by luminance.
double mean_depth(const Scene& scene, int x, int y);

// The light for thinned(picture, stride).
Picture integrate(const Scene& scene, int stride = 1);

}  // namespace tyndall::test
