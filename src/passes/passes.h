// Work that treats each place of a grid alone: preparing maps, and making the picture around the beams. A pass is plain
// data, pointing into a back end's memory, and any back end can run it.
#pragma once

#include <variant>

#include "methods/rays.h"

namespace tyndall {

struct DepthImage {
  ImageView image;
  DepthDecoder decoder;
  int* nans = nullptr;  // counts them, unless null
};

// Over every kStride'th row of a shadow map: counts the texels where its filter takes in three surfaces.
struct CountLayers {
  static constexpr int kStride = 32;
  DepthImage source;
  bool sun = false;
  int reach = 1;  // of the filter, in texels
  float gap = 0;  // in depth, that parts two surfaces; for a spot, at depth 1
  int* count = nullptr;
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

struct CookieImage {
  ImageView image;
  float strength = 1;
  float color_strength = 1;
};

// Over a cookie: sets a flag if any texel is not grey.
struct FindColor {
  CookieImage source;
  int* found = nullptr;
};

// Over a cookie with its border.
struct DecodeCookie {
  CookieImage source;
  int channels = 1;
  float* texels = nullptr;
};

// Over the rays' depths.
struct DecodeDepth {
  DepthImage source;
  MutableImageView depths;
};

// Over the samples, in one row: takes their pixels' own rays away.
struct HideSampled {
  Rays rays;
};

// Over the tiles. No surface beyond `far` changes the light.
struct MeasureTiles {
  Rays rays;
  float far = 0;
};

// Over the tiles: makes the lattice's choices, and clears its points.
struct ChooseRays {
  Beam beam;
  Rays rays;
  Lattice lattice;
};

// Over the tiles: adds the light of those that the lattice serves, and makes the second choices.
struct FillTiles {
  TileGrid grid;
  Lattice lattice;
  const float* mean_light = nullptr;  // over the frame, summed over the beam's channels
  int channels = 1;
  Float3 power;
  MutableImageView target;
  Rect region;
};

// Over `to`: becomes `from`, or `value` if that is empty; or else has it added.
struct Transfer {
  ImageView from{};
  MutableImageView to{};
  float value = 0;
  bool adds = false;
};

// Where a pixel holds two surfaces. Each map has a border around the frame, so that reading it needs no clamp.
struct EdgeMaps {
  static constexpr int kReach = 7;  // along an outline, and to the neighbours whose light is blended
  static constexpr int kSpan = 4;   // of the jumps that a pixel records, each way
  static constexpr int kBorder = kReach + kSpan;

  // Each points to the frame's first pixel.
  float* depths = nullptr;  // as gathering()
  float* jumps = nullptr;   // as PackJumps leaves them
  float* means = nullptr;   // of `depths` over a pixel's area, as the depth pass alone suggests
  float* doubts = nullptr;  // the standard error of that
  float* blends = nullptr;  // as pack_blend(); null if edges are left hard
  float* colors = nullptr;  // the nearer side's share of each of the plate's colours, in ten bits; may be null
  int width = 0;
  int height = 0;

  [[nodiscard]] constexpr int stride() const { return width + 2 * kBorder; }
  [[nodiscard]] constexpr std::ptrdiff_t place(int x, int y) const { return std::ptrdiff_t{stride()} * y + x; }
};

// The scale on which depths are compared.
struct DepthScale {
  float far = 0;
  float mean_path = 0;
};

// Over the frame: counts what tells how the depth pass was filtered.
struct SurveyDepth {
  // Jumps in depth with no pixel between their sides, and with one; pixels beside sky, those whose depth falls
  // toward it, and those where it falls over two pixels.
  enum Count { steps, ramps, shores, falls, long_falls, counts };
  DepthImage depth;
  int* found = nullptr;
};

// Over the frame and the border: fills `depths`, and leaves each pixel's own jumps in `blends`.
struct MarkEdges {
  DepthImage depth;
  DepthScale scale;
  EdgeMaps maps;
};

// Over the frame and kReach around it.
struct PackJumps {
  EdgeMaps maps;
};

// Over the frame: fills `means`, `doubts` and `blends` from the depth pass alone.
struct GuessCoverage {
  DepthImage depth;
  const int* survey = nullptr;
  DepthScale scale;
  EdgeMaps maps;
};

// Over the frame: corrects `blends` by the plate.
struct FindCoverage {
  ImageView plate;
  GuessCoverage guess;
};

// Over the samples, in one row: leaves their pixels unblended.
struct KeepSampled {
  EdgeMaps maps;
  const float* samples = nullptr;
};

// Over the frame: adds packed RGB, blended at the edges.
struct BlendEdges {
  EdgeMaps maps;
  ImageView from;
  MutableImageView to;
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
  EdgeMaps edges;
};

// Over the samples, in one row: the same again, for the pixels that have them.
struct SampledBackground {
  Background background;
  const float* samples = nullptr;
  int count = 0;
  Rect region;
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

// Over some tiles, which its images are cropped to: sets their rays' light to `before` plus the mean of their pixels'.
struct CoarsenLight {
  ImageView fine, depths, before;
  ImageView coarse_depth;
  MutableImageView coarse_light;
  float far = 0;
};

// Over the corners between tiles: adds the coarse light to the pixels around each.
struct RefineLight {
  DepthImage depth;
  DepthScale scale;
  View view;
  ImageView coarse_depth, coarse_light;
  MutableImageView target;
  Rect region;
};

// A method with passes of its own keeps them in a variant that is compiled apart.
struct RadialPass;
struct BillboardPass;
struct VolumePass;

using GridPass = std::variant<CountLayers, DecodeShadow, ProjectFromLens, FillFromLens, BoundTiles, FilterPenumbra,
                              FindColor, DecodeCookie, DecodeDepth, HideSampled, MeasureTiles, ChooseRays, FillTiles,
                              Transfer, SurveyDepth, MarkEdges, PackJumps, GuessCoverage, FindCoverage, KeepSampled,
                              BlendEdges, Background, SampledBackground, Splash, MeanDepth, CoarsenDepth, CoarsenLight,
                              RefineLight, const RadialPass*, const BillboardPass*, const VolumePass*>;

}  // namespace tyndall
