// The epipolar method's layout. docs/methods.md has the derivation.
//
// A slice is a half-plane on the beam's axis; it holds whole view rays and whole light rays. A wedge is 16 neighbouring
// slices and the samples between them. Its light rays are grouped into cells, about a texel wide, and its view rays
// into strips. Inside a slice, x runs along the axis and y away from it.
#pragma once

#include <limits>

#include "methods/rays.h"

namespace tyndall {

inline constexpr int kSlices = 16;
inline constexpr int kBlockCells = 16;

struct Interval {
  float low = std::numeric_limits<float>::infinity();
  float high = -std::numeric_limits<float>::infinity();
};

// Bounds on a set of samples, in the coordinates of coordinates-inl.h.
struct Extent {
  int count = 0;
  Interval azimuth;
  Interval elevation;
  Interval light_ray;
  Interval start;  // of their spans
  float end = 0;
};

struct Float2 {
  float x = 0;
  float y = 0;
};

struct Wedge {
  float heading = 1;  // azimuth is 0 on the side where y has this sign
  float first_azimuth = 0;
  float slices_per_azimuth = 0;
  float turn = 0;               // from the first slice to the last, in radians, roughly
  float slice_y[kSlices] = {};  // each slice's unit direction away from the axis
  float slice_z[kSlices] = {};

  // Light ray j, which is where cell j starts, passes through first + j per_cell. For a spot these points lie on a line
  // at unit distance from the lamp, square to `aim`, so they are evenly spaced in the shadow map.
  Float2 first, per_cell, aim;
  int cells = 1;
  int steps = 1;  // in each cell
  float end = 0;  // of the longest span

  // A float's bits grow nearly as its logarithm, so strips are even in the logarithm of elevation + offset. With
  // no offset they are fine near both poles; with a large one, even in elevation.
  float strip_offset = 0;
  int first_strip_bits = 0;
  int strip_bits = 0;
  int strips = 0;
  float grain_angle = 0;  // between the view rays on which the air is sampled

  // With room for the prefix after the last cell.
  [[nodiscard]] constexpr int blocks() const { return cells / kBlockCells + 1; }
};

// Each row of 16 holds a value for every slice.
using SliceRow = float[kSlices];

// Along a cell's light rays, visibility falls in steps: `light` reaches as far as `blocker`, a nearness. Where a
// penumbra lets light back in, a step's light is negative.
template <int Channels>
struct LightStep {
  SliceRow blocker;
  SliceRow light[Channels];
};

inline constexpr int kHardSteps = 2;
inline constexpr int kLayeredSteps = 9;
// A coloured step takes twice the memory, so there are fewer.
constexpr int soft_step_count(int channels) { return channels == 1 ? 7 : 5; }

// Sums over the cells before one, weighted for each of a strip's two edges.
template <int Channels>
struct Prefix {
  SliceRow light[2][Channels];
};

// Even light is marched, in one exact step. So are parallel rays, which have no eye for the axis to pass through.
inline bool uses_slices(const Settings& settings, const Beam& beam) {
  return settings.method != Method::march && settings.quality != Quality::reference && !beam.even() &&
         !beam.view.parallel;
}

constexpr int steps_per_cell(const Beam& beam) {
  if (beam.shadow.texels == nullptr) return 1;
  if (beam.shadow.penumbra.layers != nullptr) return soft_step_count(beam.cookie.channels);
  return beam.shadow.layered ? kLayeredSteps : kHardSteps;
}

// Whether weights differ from slice to slice.
constexpr bool is_uneven(const Air& air) { return air.varies || air.noise_count > 0; }

// It saves nothing in uneven air, where most of the work is for each strip, and little in a small frame.
inline bool uses_lattice(const Settings& settings, const Beam& beam, const TileGrid& grid) {
  return uses_slices(settings, beam) && beam.detail.coarseness == 1 && !is_uneven(beam.air) && grid.count() > 64 * 64;
}

}  // namespace tyndall
