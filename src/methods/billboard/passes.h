// The passes of billboard beams, dust and bloom. docs/billboards.md has the formulas.
#pragma once

#include <algorithm>
#include <variant>

#include "passes/passes.h"

namespace tyndall {

// (x - start) steepness goes from 0 to 1 over a length, which may be 0.
struct Ramp {
  float start = 0;
  float steepness = 0;

  static constexpr Ramp over(double start, double length) {
    return {static_cast<float>(start), static_cast<float>(1 / std::max(length, 1e-20))};
  }
};

// Over a grey CookieMap with its border, which repeats: Worley noise.
struct MakeWorley {
  static constexpr int kCells = 8;
  static constexpr int kSide = 256;
  float* texels = nullptr;
};

// The same, from a picture's first channel.
struct MakeRepeating {
  ImageView image;
  float* texels = nullptr;
};

struct DustField {
  const float* worley = nullptr;  // null for no dust
  Affine x[2], y[2];              // from a point to each layer's repeats
  Ramp motes, sparkles;
  float mote_gain = 0;
  float sparkle_gain = 0;
};

// Over the frame: adds the dust that a beam lights on shells around the eye.
struct AddDust {
  Beam beam;
  DustField dust;
  DepthImage depth;
  int shells = 0;
  float spacing = 0;
  float pixel = 0;  // its width in cells, at a distance of 1 unless rays are parallel
  MutableImageView target;
};

// Over a grid that is spread across the frame: counts the surfaces, and after them sums their depths' logarithms.
struct AverageDepth {
  static constexpr int kSide = 48;
  static constexpr float kPerLog = 4096;
  DepthImage depth;
  float far = 0;
  int* sums = nullptr;
};

// A beam, from the eye along the world's axes. Its point (u, v), for u in -1..1 and v in 0..1, is at
// foot + v along + u (1 - taper v) across.
struct Sheet {
  Float3 foot, across, along;
  float taper = 0;
};

// Each beam has a coloured CookieMap of the share of its light that reaches each point. These count the border.
struct SheetMaps {
  float* texels = nullptr;
  int columns = 0;
  int rows = 0;

  [[nodiscard]] constexpr float* of(int sheet) const { return texels + std::ptrdiff_t{2} * columns * rows * sheet; }
};

// Over the texels of each sheet's map, as a row: adds a part of its light, whose power is its share.
struct LightSheets {
  Beam beam;
  Projection to_beam;
  const Sheet* sheets = nullptr;
  SheetMaps maps;
};

// A sheet as the camera sees it. The functions are of a pixel (x, y, 0), and on the sheet `weight` is above 0.
struct Quad {
  Affine weight;
  Affine across, along, depth;  // u (1 - taper v), v and planar depth, each times the weight
  float taper = 0;
  Float3 color{};
  float alpha = 0;
  int stripe_origin = 0;  // the whole part of the stripes' offset
  float stripe_offset = 0;
  Affine dust_x{}, dust_y{};  // in cells
  int sheet = 0;
  int group = 0;
};

// For each tile of the frame, a bit for each quad that may touch it. Words keep the quads' order with no sort.
struct Bins {
  static constexpr int kWidth = 32;
  static constexpr int kHeight = 16;
  static constexpr int kWordBits = 32;

  const Quad* quads = nullptr;  // from the nearest
  int count = 0;
  int* bits = nullptr;
  int columns = 0;  // padded to whole vectors

  [[nodiscard]] constexpr int words() const { return (count + kWordBits - 1) / kWordBits; }
};

// Over the tiles, with a row for each word of each row of them.
struct BinQuads {
  Bins bins;
};

// What is added up: the light, the light times its distance, or the share of the background that is hidden.
enum class Drawn { light, moment, cover };

// Over the frame, in runs that each lie in one tile.
struct DrawQuads {
  Bins bins;
  SheetMaps maps;
  View view;
  DepthImage depth;
  Ramp sides, ends, camera, surface;
  CookieMap stripes;  // with no texels for noise
  float stripe_frequency = 0;
  float stripe_strength = 0;
  float shadow = 1;
  float toon = 0;
  DustField dust;
  bool hides = false;
  Drawn drawn = Drawn::light;
  int group = -1;  // whose light is wanted; -1 for all
  MutableImageView target;
};

// Over the frame: takes a share away.
struct HideShare {
  ImageView share;
  MutableImageView target;
};

// Over `to`, which is half as large as the packed RGB that it is blurred from.
struct Halve {
  ImageView from;
  MutableImageView to;
};

// Over `to`, which is twice as large as the packed RGB that is added to it.
struct AddDoubled {
  ImageView from;
  MutableImageView to;
  float gain = 1;
};

struct BillboardPass {
  std::variant<MakeWorley, MakeRepeating, AddDust, AverageDepth, LightSheets, BinQuads, DrawQuads, HideShare, Halve,
               AddDoubled>
      step;
};

}  // namespace tyndall
