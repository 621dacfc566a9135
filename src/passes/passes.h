// Work that treats each place of a grid alone: preparing maps, and making the picture around the beams. A pass is plain
// data, pointing into a back end's memory, and any back end can run it.
#pragma once

#include <variant>

#include "optics/beam.h"

namespace tyndall {

struct DepthImage {
  ImageView image;
  DepthDecoder decoder;
  int* nans = nullptr;  // counts them, unless null
};

// Over a shadow map with its border.
struct DecodeShadow {
  DepthImage source;
  bool sun = false;
  float bias = 0;
  ShadowMap map;
  float* texels = nullptr;
};

// Over a shadow map without its border: moves each blocker to where it is seen from behind the lens.
struct ProjectFromLens {
  ShadowMap map;
  float setback = 0;
  float* projected = nullptr;  // below 0 where nothing lands
};

// Over the map with its border: the same, with its holes filled.
struct FillFromLens {
  ProjectFromLens projection;
  float* texels = nullptr;
};

// Over one level of the shadow map's pyramid, which has `columns` by `rows` tiles, and a spare one of each.
struct BoundTiles {
  ShadowMap map;
  int level = 0;
  int columns = 0;
  int rows = 0;
  float* pyramid = nullptr;
};

// Over one level of a penumbra's pyramid.
struct FilterPenumbra {
  ShadowMap map;
  int level = 0;
  float* layers = nullptr;
};

// Over a cookie with its border.
struct DecodeCookie {
  ImageView image;
  float strength = 1;
  float color_strength = 1;
  int channels = 1;
  float* texels = nullptr;
  int* coloured = nullptr;  // counts texels that are not grey, unless null
};

// Over `to`: becomes `from`, or `value` if that is empty; or else has it added.
struct Transfer {
  ImageView from{};
  MutableImageView to{};
  float value = 0;
  bool adds = false;
};

// What lies between a surface and the eye, apart from the beams.
struct Veil {
  float dimming = 0;
  float haze_density = 0;
  float haze_distance = 0;
  Float3 haze_color;
};

// Over the frame: the plate, dimmed and hazed. Any of the images may be empty.
struct Background {
  Beam beam;  // for its view and its air
  Veil veil;
  DepthImage depth;
  ImageView plate;
  MutableImageView output, haze, transmittance;
};

// Over the frame: adds a beam's light on the surfaces.
struct Splash {
  Beam beam;
  Veil veil;
  DepthImage depth;
  MutableImageView target;
};

// Over the frame: the light's mean planar depth, given the light and the light times its distance.
struct MeanDepth {
  View view;
  ImageView light, moment;
  MutableImageView target;
};

// A preview shades two rays for each tile of the frame, side by side: to its nearest depth, and to its farthest.
inline constexpr int kPreviewTile = 4;

// Over the tiles.
struct CoarsenDepth {
  DepthImage depth;
  float far = 0;
  MutableImageView coarse;
};

// Over the corners between tiles: adds the coarse light to the pixels around each.
struct RefineLight {
  DepthImage depth;
  float far = 0;
  float mean_path = 0;  // 1 / extinction
  ImageView coarse_depth, coarse_light;
  MutableImageView target;
  Rect region;
};

using GridPass = std::variant<DecodeShadow, ProjectFromLens, FillFromLens, BoundTiles, FilterPenumbra, DecodeCookie,
                              Transfer, Background, Splash, MeanDepth, CoarsenDepth, RefineLight>;

}  // namespace tyndall
