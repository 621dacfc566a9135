// One light as the kernels see it: plain floats, the same on every back end.
//
// Everything is in the beam's own space, which keeps floats small wherever the scene is. +X is the axis, from the eye
// to the lamp or toward the sun, and +Y leans toward the light's aim. The origin is a spot's lamp; for a sun, the eye.
#pragma once

#include "tyndall/scene.h"

namespace tyndall {

// Planar depth of empty sky.
inline constexpr float kSkyDepth = 1e30F;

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

// The ray through pixel (x, y) runs along corner + x per_x + y per_y, which has planar depth 1.
struct View {
  Float3 corner, per_x, per_y;
  float pixel_angle = 0;  // radians across a pixel at the centre of the frame
};

struct Air {
  float extinction = 0;
  float anisotropy = 0;
  float near = 0;
  float far = 0;
};

// Texels hold nearness, which grows toward the light and is linear across a plane: 1 / z for a spot, -z for a sun.
struct ShadowMap {
  static constexpr int kTileShift = 3;  // the pyramid's finest tiles are 8 texels a side

  Projection projection;  // to texels, y down; a light with no map has that of a nominal one
  int width = 0;
  int height = 0;
  float softness = 0;
  int taps = 0;  // texels that the filter can touch along a side; 0 where the fast methods take it as hard

  const float* texels = nullptr;  // null for no shadow
  int border = 0;                 // copies of the edge texels on each side, so that filters need no clamp
  int stride = 0;

  const float* pyramid = nullptr;  // (least, greatest) nearness of each tile of the bordered map, levels stacked
  int pyramid_stride = 0;
  int levels = 0;
  float level_row[16] = {};
};

// Texels hold the finished multiplier, with a border of one: a float each if all are grey, else four (RGB, unused).
struct CookieMap {
  const float* texels = nullptr;  // null for no cookie
  int width = 0;
  int height = 0;
  int channels = 1;
};

// How finely this light must be sampled, in the shadow map's texels.
struct Detail {
  float step = 1;             // along a ray
  float long_step = 1;        // the same where there are so many that a filter cut short at one end does not matter
  float slice_spacing = 1;    // across rays
  float texels_per_unit = 0;  // for a spot, per radian
  int fewest_steps = 1;
};

struct Beam {
  bool sun = false;
  bool bounded = true;  // false for a sun that fills all space
  bool round = false;
  float distance = 0;  // from the eye to the lamp; 0 for a sun
  float core = 0;
  float least_miss = 0;  // no ray passes nearer to the lamp than this, or it would gather infinite light
  float edge_fade = 0;
  Float3 power;  // extinction x albedo x intensity x colour

  View view;
  Air air;
  Projection picture;  // to -1..1, y up
  ShadowMap shadow;
  CookieMap cookie;
  Detail detail;
};

// How to read a depth image as planar depth. The ray through pixel (x, y) has slopes left + x per_x and top + y per_y.
struct DepthDecoder {
  DepthKind kind = DepthKind::z;
  float left = 0;
  float top = 0;
  float per_x = 0;
  float per_y = 0;
};

// Leaves the pixels of the shadow map and cookie for a back end to fill in.
Beam make_beam(const Scene& scene, const Light& light);

DepthDecoder camera_depth_decoder(const Scene& scene);
DepthDecoder shadow_depth_decoder(const Light& light);

}  // namespace tyndall
