// What a render is of. Each parameter's unit, range and help are in the table of parameters.h.
#pragma once

#include <array>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "tyndall/image.h"

namespace tyndall {

using Color = std::array<double, 3>;

// Object to world, as rows, with the translation in the last column. The object looks down its -Z with +Y up.
// Scale is ignored.
using Matrix = std::array<std::array<double, 4>, 4>;
inline constexpr Matrix kIdentity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

enum class DepthKind { z, distance, inverse };

// Empty sky is 0 or less, or 1e9 and above. NaN counts as sky too, and is reported.
struct DepthMap {
  ImageView image;  // its first channel is read
  DepthKind kind = DepthKind::z;
};

// One of several surfaces in a pixel, as on an edge. A pixel that has samples gets their weighted sum, in place of the
// light at its one depth.
struct DepthSample {
  int x = 0;
  int y = 0;
  float depth = 0;  // of the depth pass's kind
  float weight = 1;
};

struct Plate {
  ImageView image;  // RGB or RGBA, the size of the depth pass; the light pass does without
  DepthMap depth;   // sets the size of the render
  std::span<const DepthSample> samples;
  Rect display_window;  // the pixels that the film back covers; empty for all of them
  double pixel_aspect = 1;
};

struct Camera {
  Matrix matrix = kIdentity;
  double focal = 50;
  double aperture = 36;
};

struct Medium {
  double extinction = 0.02;
  Color albedo = {1, 1, 1};
  double anisotropy = 0;
  double near = 0;
  double far = std::numeric_limits<double>::infinity();
};

struct Cookie {
  ImageView image;  // premultiplied RGBA, or RGB with its luminance for alpha; empty for none
  double strength = 1;
  double color_strength = 1;
};

enum class LightType { spot, sun };
enum class Shape { automatic, round, square };  // automatic: a spot is round and a sun square

struct Light {
  std::string name;
  LightType type = LightType::spot;
  Matrix matrix = kIdentity;
  Color color = {1, 1, 1};
  double intensity = 1;
  double fov = 40;
  double width = 10;
  Shape shape = Shape::automatic;
  double edge_fade = 0;
  double core = 0;
  double softness = 0;
  DepthMap shadow;  // empty for none
  Cookie cookie;
};

struct Scene {
  Plate plate;
  Camera camera;
  Medium medium;
  std::vector<Light> lights;
};

enum class Method { epipolar, march };
enum class Quality { final, reference };

// How the integral is taken.
struct Settings {
  Method method = Method::epipolar;
  Quality quality = Quality::final;
  int steps = 0;  // 0: as many as each ray needs
  double jitter = 1;
};

}  // namespace tyndall
