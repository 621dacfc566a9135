// One light as the kernels see it: plain floats, the same on every back end.
//
// Everything is in the beam's own space, which keeps floats small wherever the scene is. +X is the axis, from the eye
// to the lamp or toward the sun, and +Y leans toward the light's aim. The origin is a spot's lamp; for a sun, the eye.
#pragma once

#include "tyndall/parameters.h"

namespace tyndall {

// Planar depth of empty sky.
inline constexpr float kSkyDepth = 1e30F;
// A stored depth of this or more means sky.
inline constexpr float kStoredSky = 1e9F;

// In Rec. 709.
inline constexpr float kRedLuminance = 0.2126F;
inline constexpr float kGreenLuminance = 0.7152F;
inline constexpr float kBlueLuminance = 0.0722F;

struct Float3 {
  float x = 0;
  float y = 0;
  float z = 0;
};

// The value gradient . p + offset at a point p.
struct Affine {
  Float3 gradient;
  float offset = 0;
};

// A place in a picture is (x, y) / z for a spot and (x, y) for a sun. z is planar depth from the light.
struct Projection {
  Affine x, y, z;
};

// The ray through pixel (x, y) runs along corner + x per_x + y per_y, which has planar depth 1. If the rays are
// parallel, it starts that far from the eye instead, and runs along `forward`.
struct View {
  Float3 corner, per_x, per_y;
  Float3 forward;
  bool parallel = false;
  float pixel_angle = 0;  // radians across a pixel at the centre of the frame
};

// Value noise, whose lattice has its points on whole numbers.
struct NoiseLattice {
  Projection place;
  int origin[3] = {};  // added to those whole numbers, so that floats stay small far from the world's origin
  int churn = 0;       // turns a point's hash into its value, and grows with time
  float strength = 0;
  float scale = 0;
};

struct AirVolume {
  Projection place;  // to -1..1
  bool sphere = false;
  float softness = 0;
  float density = 0;
  float clear = 0;
};

struct Air {
  float extinction = 0;       // where the density is 1
  float even_extinction = 0;  // the same, or 0 if the air varies
  float anisotropy = 0;
  float anisotropy_mix = 1;
  float near = 0;
  float far = 0;

  int noise_count = 0;
  NoiseLattice noise[2];

  bool varies = false;  // if not, the density is 1 and what follows is unused
  float density = 1;
  Affine height;         // above the base, in units of the falloff
  float cleared = 0;     // the most length of a ray that volumes can empty
  float edge = 0;        // the shortest distance over which the density or the transmittance changes much
  float depth_edge = 0;  // the same for the transmittance alone
  int volume_count = 0;
  AirVolume volumes[kMaxVolumes];
};

// What is not physical in the light along a beam.
struct Shaping {
  bool active = false;
  float spread_power = 0;  // of (r^2 + core^2) per_pivot2, which multiplies the inverse square
  float per_pivot2 = 1;
  float per_reach = 0;
  float tint_start = 1;  // a ramp, which ends at 1 / per_tint
  float tint_rise = 0;
  float per_tint = 0;
  bool by_distance = false;  // multiplies by the distance from the eye, for the depth layer
};

// A soft source. A point behind a blocker sees it blurred over a disc, whose radius in texels is per_nearness times
// the gap in nearness, plus per_depth times the point's depth. docs/methods.md has the method.
struct Penumbra {
  static constexpr int kTopLevel = 8;

  float per_nearness = 0;
  float per_depth = 0;
  float deepest = 0;  // the nearness that stands for sky
  float most_per_gap =
      0;  // the radius for each unit of distance behind a blocker, at most, so no surface shades itself
  // A pyramid of blockers, from level 1, whose texels are 2^level apart. Each is four floats: the nearer layer's share,
  // its nearness and the farther layer's.
  const float* layers = nullptr;
  int level_start[kTopLevel + 1] = {};

  static constexpr int level_size(int size, int level) { return ((size - 1) >> level) + 1; }
};

// Texels hold nearness, which grows toward the light and is linear across a plane: 1 / z for a spot, -z for a sun.
struct ShadowMap {
  static constexpr int kTileShift = 3;  // the pyramid's finest tiles are 8 texels a side
  static constexpr int kMostTaps = 17;  // along a side; the fast methods only sample a wider filter

  Projection projection;  // to texels, y down; a light with no map has that of a nominal one
  int width = 0;
  int height = 0;
  float axis_x = 0;  // the texel on the light's own axis
  float axis_y = 0;
  float texel = 0;          // its width, at depth 1 unless it is a sun's
  float picture_width = 0;  // of the light, in texels
  float picture_height = 0;
  float softness = 0;
  int taps = 0;  // texels that the filter can touch along a side; 0 where the fast methods take it as hard

  int runs = 0;          // of four texels, by which they sample it
  bool layered = false;  // whether the filter often takes in three surfaces or more, as in foliage

  const float* texels = nullptr;  // null for no shadow
  int border = 0;                 // copies of the edge texels on each side, so that filters need no clamp
  int stride = 0;

  const float* pyramid = nullptr;  // (least, greatest) nearness of each tile of the bordered map, levels stacked
  int pyramid_stride = 0;
  int levels = 0;
  float level_row[16] = {};

  Penumbra penumbra;  // unused while its `layers` is null
};

// Texels hold the finished multiplier, in two floats, with a border of one. If all are grey, those are its own and that
// of the texel below, so that one read serves a filter. Otherwise they are as pack_color().
struct CookieMap {
  const float* texels = nullptr;  // null for no cookie
  int width = 0;
  int height = 0;
  int channels = 1;
  Affine x, y;  // from the outline's -1..1 to its own
};

// Something in the air that changes from place to place.
struct Grain {
  float size = 0;          // the longest step that resolves it
  float most = 0;          // past this many steps it averages out; 0 for no grain
  float finest_angle = 0;  // between rays, that is worth resolving
};

// How finely this light must be sampled. Steps and spacing are in the shadow map's texels.
struct Detail {
  float step = 1;            // along a ray
  float long_step = 1;       // the same where there are so many that a filter cut short at one end does not matter
  float slice_spacing = 1;   // across rays
  float closest_pixels = 1;  // between slices, until doubt asks for more
  // The most that the logarithm of a cell's weight may change. Interpolating across a strip errs by an eighth of its
  // square, and the midpoint rule across a cell by a twenty-fourth.
  float change_per_strip = 0;
  float change_per_cell = 0;
  float texels_per_unit = 0;  // for a spot, per radian
  int fewest_steps = 1;
  float variation = 0;   // how fast the shaping's logarithm changes with distance
  float coarseness = 1;  // multiplies every spacing and tolerance
  Grain grains[3];
};

// The part of a view ray that a beam lights, by where it lies from the outline.
enum class Portion { inside, before, after };

struct Beam {
  bool sun = false;
  bool bounded = true;  // false for a sun that fills all space, or all of it outside its outline
  bool round = false;
  bool occluded = false;  // by the light's triangles
  bool inverted = false;  // lights what the cone's fade takes away
  Portion portion = Portion::inside;
  float distance = 0;   // from the eye to the lamp; 0 for a sun
  float setback = 0;    // of the point that the rays come from, behind a spot's lens
  float air_depth = 0;  // toward a sun, of the air that dims it
  float core = 0;
  float least_miss = 0;  // no ray passes nearer to the lamp than this, or it would gather infinite light
  float edge_fade = 0;
  float half_width = 0;          // of the light's picture, at depth 1 unless it is a sun's
  float clip_near = -kSkyDepth;  // planar depths from the light
  float clip_far = kSkyDepth;
  float holdout_softness = 0;
  int fence_count = 0;
  Affine fences[Zone::kMaxFences];  // it lights nothing where one is negative
  Float3 power;                     // extinction x albedo x intensity x colour
  Float3 splash;                    // the surfaces' albedo x intensity x colour

  View view;
  Air air;
  Shaping shaping;
  Projection picture;  // to -1..1, y up
  ShadowMap shadow;
  CookieMap cookie;
  CookieMap filter;  // a zone's, with the cookie's channels
  Detail detail;

  // Whether it changes from texel to texel.
  [[nodiscard]] constexpr bool has_texels() const {
    return bounded || shadow.texels != nullptr || filter.texels != nullptr;
  }

  // Whether light is the same all along a ray but for attenuation, so that one step is exact.
  [[nodiscard]] constexpr bool even() const {
    return !has_texels() && !shaping.active && air.noise_count == 0 && holdout_softness == 0 && air_depth == 0;
  }
};

// How to read a depth image as planar depth.
struct DepthDecoder {
  DepthKind kind = DepthKind::z;
  Affine slopes[2];        // of the ray through the pixel (x, y, 0)
  Float3 origin, forward;  // in the world, for a position
  // A normalised value v stands for offset + v gain, and for sky once that is not between these bounds.
  float offset = 0;
  float gain = 1;
  float least = 0;
  float most = kStoredSky;
  bool planar = false;   // it is decoded already, and 0 is a pixel not to be shaded
  bool ignored = false;  // all is sky
};

// Of a spot or a sun with one zone at most. Leaves the pixels of its maps to be filled in. What is then rendered is its
// parts (parts.h).
Beam make_beam(const Scene& scene, const Light& light);

DepthDecoder camera_depth_decoder(const Scene& scene);
DepthDecoder shadow_depth_decoder(const Light& light);

// Its zone's, or else its own.
const ImageView& shadow_image_of(const Light& light);

// Otherwise it is a sun that fills all space.
bool is_bounded(const Light& light);

}  // namespace tyndall
