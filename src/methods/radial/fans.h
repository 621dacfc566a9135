// The radial sum, at a cost that does not depend on the rays' length.
//
// Seen from a pixel at radius r, the sample at r' has the weight exp(-a (1 - r' / r)), which is fitted by a few powers
// of r' / r. The mean of the picture under one power is a running mean outward along the ray, and the part of it that
// lies past the ray's end is a fixed share of the same running mean there. So a pixel needs two look-ups in a fan of
// rays: a head at itself, less a tail at its ray's end.
#pragma once

#include <cstddef>

#include "tyndall/radial.h"

namespace tyndall {

// Records of four floats, with a border of one pixel: RGB, and how much the pixel blocks.
struct Canvas {
  float* records = nullptr;
  int width = 0;
  int height = 0;

  [[nodiscard]] constexpr Rect bordered() const { return {-1, -1, width + 2, height + 2}; }
  [[nodiscard]] constexpr std::size_t floats() const { return std::size_t{4} * (width + 2) * (height + 2); }
};

// The rays that run most nearly along one axis, one way. Each step is a whole pixel along it.
struct Fan {
  static constexpr int kBlock = 32;   // steps that are scanned as one
  static constexpr int kBundle = 16;  // rays: the widest vector

  bool vertical = false;
  int sign = 1;
  int first = 0;     // the column or row of step 0
  float radius = 0;  // of step 0, along the axis
  int last = 0;      // step
  int blocks = 0;
  int tail_steps = 0;  // that any ray ends on
  int rays = 0;        // in whole bundles
  // Ray i crosses the last step at across + i spacing, with the slope slope + i spread.
  float across = 0, spacing = 1, slope = 0, spread = 0;
  float least = 0, most = 0;  // to which samples are held, across the picture

  float* heads = nullptr;  // records, by step and ray
  float* tails = nullptr;
  float* means = nullptr;  // by block, term, channel and ray, where blocks are scanned side by side
  float* rates = nullptr;  // by term, for each step and then for each block

  // An odd number of cache lines, so that a ray's records do not compete for one set.
  [[nodiscard]] constexpr int pitch() const { return rays + 4; }
};

// Evenly spaced samples along a ray, at shares of its length.
struct Taps {
  int count = 0;
  float first = 0, step = 0;
  double weight = 0, decay = 1;
};

// Its weights come to 1, so it is the mean of the picture along each pixel's ray.
struct RaySum {
  static constexpr int kTerms = 6;
  static constexpr int kShort = 16;  // pixels: a head and tail this close would cancel badly, so the ray is sampled

  Canvas picture{};
  // From the pixel p, the ray's end is at p + reach - density p.
  float reach[2] = {};
  float density = 0;
  float own_weight = 0;
  float far_tint[4] = {};
  Taps taps{};  // for short rays, or for all if there are no fans

  float powers[kTerms] = {};
  float head_weights[kTerms][4] = {};
  float tail_weights[kTerms][4] = {};
  Fan fans[4] = {};
  int fan_count = 0;
};

// Where rays stream from, in pixels. Parallel rays have a centre very far away, and a density to match.
struct Focus {
  Pair center = {};
  double density = 0;
};

// What weight, decay and samples make of a picture that is 1 everywhere, at an exposure of 1.
double total_weight(const Radial& radial);

// `literal` takes the samples one by one. The fans have no memory yet.
RaySum plan_sum(const Radial& radial, Focus focus, const Canvas& picture, bool literal);

}  // namespace tyndall
