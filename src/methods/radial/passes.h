// The passes of screen-space rays, in the order that they run.
#pragma once

#include <variant>

#include "methods/radial/fans.h"
#include "passes/passes.h"

namespace tyndall {

// The centre, in the plate's pixels.
struct RayCenter {
  float x = 0;
  float y = 0;
  float pixel_aspect = 1;
};

// Over the bordered canvas: the occlusion image.
struct Occlude {
  ImageView plate;
  ImageView matte;  // its first channel
  DepthImage depth;
  RaySource source = RaySource::luminance;
  bool invert = false;
  float threshold = 0, sky_distance = 0, brightness = 1, contrast = 1;
  Canvas to;
  RayCenter center{};
  float disc_radius = 0, disc_brightness = 0;
};

// Over the bordered `to`: the means of squares of pixels.
struct Shrink {
  Canvas from, to;
  int factor = 1;
};

// Over the steps, with a row for each term of each fan: the share of a running mean that a step replaces.
struct RateSteps {
  RaySum sum;
};

// Over the steps, with a row for each bundle of each fan: writes the heads and tails. Each back end has its own loops.
struct ScanFans {
  RaySum sum;
};

// Over the bordered `to`, whose border repeats its edge.
struct SumRays {
  RaySum sum;
  Canvas to;
};

// The same.
struct BlurRays {
  Canvas from, to;
  bool vertical = false;
  float sigma = 0;
};

struct Streaks {
  float strength = 0;
  float frequency = 0;  // cells of noise to a radian, or for parallel rays to a pixel
  bool parallel = false;
  float normal[2] = {};  // to parallel rays
  NoiseLattice lattice{};
  float age = 0;  // within a cell
};

// Over the frame. Any of the images but the output may be empty.
struct AddRays {
  RaySum sum;
  Canvas summed;  // in place of the sum, if it has records
  int factor = 1;
  RayCenter center;
  Streaks streaks;
  Float3 gain;
  float dark = 0;
  ImageView plate;
  MutableImageView output, light, group, transmittance;
};

struct RadialPass {
  std::variant<Occlude, Shrink, RateSteps, ScanFans, SumRays, BlurRays, AddRays> step;
};

}  // namespace tyndall
