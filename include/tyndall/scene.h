// What a render is of. Each parameter's unit, range and help are in the table of parameters.h.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tyndall/billboards.h"
#include "tyndall/image.h"
#include "tyndall/radial.h"
#include "tyndall/types.h"

namespace tyndall {

// Object to world, as rows, with the translation in the last column. The object looks down its -Z with +Y up.
// Scale is ignored.
using Matrix = std::array<std::array<double, 4>, 4>;
inline constexpr Matrix kIdentity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

enum class DepthKind { z, distance, inverse, position };

// Empty sky is 0 or less, 1e9 and above, or the position (0, 0, 0). NaN counts as sky too, and is reported.
struct DepthMap {
  ImageView image;  // its first channel is read, or for a position its first three
  DepthKind kind = DepthKind::z;
  Pair range = {};  // the depths stored as 0 and 1, of which the farther is sky; both 0 if it is not normalised
};

// One of several surfaces in a pixel, as in a deep image. A pixel that has samples gets the weighted sum of their
// light, haze and dimming, in place of that at its one depth.
struct DepthSample {
  int x = 0;
  int y = 0;
  float depth = 0;  // as the depth pass stores it; planar where that holds positions
  float weight = 1;
};

// How the composite treats a pixel on a silhouette: as part of both surfaces, or as all of the one in the depth pass.
enum class Edges { smooth, hard };

struct Plate {
  ImageView image;  // RGB or RGBA, the size of the depth pass; only a radial light pass reads it
  DepthMap depth;   // sets the size of the render; the radial method can do without
  std::span<const DepthSample> samples;
  bool all_edges_sampled = true;  // if there are samples; otherwise the edges that have none are smoothed
  Rect display_window;            // the pixels that the film back covers; empty for all of them
  double pixel_aspect = 1;
  Edges edges = Edges::smooth;
};

// Moves a picture within the image that its lens casts: it is scaled, then rolled, then shifted.
struct FilmBack {
  Pair shift = {};
  Pair scale = {1, 1};
  double roll = 0;
};

enum class CameraType { perspective, orthographic };

struct Camera {
  Matrix matrix = kIdentity;
  double focal = 50;
  double aperture = 36;
  CameraType type = CameraType::perspective;
  double width = 10;
  FilmBack film{};
};

struct NoiseLayer {
  double scale = 1;
  double strength = 0;
  Vector offset = {};
};

// Multiplies the light that the air scatters, and has a mean of 1.
struct Noise {
  NoiseLayer low;
  NoiseLayer high = {.scale = 0.1};
  Vector wind = {};
  double evolution = 0;
};

enum class UpAxis { none, y, z };

struct HeightFalloff {
  UpAxis up = UpAxis::none;
  double base = 0;
  double falloff = kInfinity;
};

struct Medium {
  double extinction = 0.02;
  std::optional<double> visibility{};  // replaces the extinction
  Color albedo = {1, 1, 1};
  double anisotropy = 0;
  double anisotropy_mix = 1;
  double near = 0;
  double far = kInfinity;
  double density = 1;
  HeightFalloff height{};
  Noise noise{};
};

enum class VolumeShape { box, sphere };

// Adds or removes air. With a share s of 1 inside and 0 outside, density becomes density (1 - clear s) + this density
// s.
struct Volume {
  std::string name;
  VolumeShape shape = VolumeShape::box;
  Vector center = {};
  Vector size = {1, 1, 1};
  Vector rotation = {};
  double softness = 0.3;
  double density = 0;
  double clear = 0;
};

struct Haze {
  double density = 0;
  double distance = 0;
  Color color = {0.5, 0.55, 0.6};
};

struct Holdout {
  bool enabled = true;
  double softness = 0;
};

struct Look {
  double brightness = 1;
  double dimming = 0;
};

struct Cookie {
  ImageView image;  // premultiplied RGBA, or RGB with its luminance for alpha; empty for none
  double strength = 1;
  double color_strength = 1;
  double rotation = 0;
};

enum class LightType { spot, sun, point };
enum class Shape { automatic, round, square };  // automatic: a spot is round and a sun square

enum class Outside { dark, lit };

struct Tint {
  Color near = {1, 1, 1};
  Color far = {1, 1, 1};
  double distance = 10;
};

// The points p at which normal . p + offset is not negative.
struct HalfSpace {
  Vector normal = {};
  double offset = 0;
};

// A part of a light, with shadows that were made for it. Its maps look along the light's own rays, but cover a window
// of their own, so they never move its cone or cookie.
struct Zone {
  static constexpr std::size_t kMaxFences = 6;

  std::vector<HalfSpace> fences{};  // it lights only what is inside all of them
  int face = 0;                     // of a point light's cube
  Pair low = {-1, -1};              // the window's corners in the light's picture, which is -1 to 1 with y up
  Pair high = {1, 1};
  double setback = 0;  // depths count from this far behind a sun's plane
  ImageView depth{};   // planar, from where the rays meet, in square texels; empty for no shadow
  ImageView filter{};  // RGB, which multiplies the light; empty for none. It needs a depth
};

using Triangle = std::array<Vector, 3>;

struct Light {
  std::string name{};
  std::string group = "default";
  LightType type = LightType::spot;
  Matrix matrix = kIdentity;
  Color color = {1, 1, 1};
  double intensity = 1;
  double dimmer = 1;
  double fov = 40;
  double width = 10;
  FilmBack film{};
  Shape shape = Shape::automatic;
  double edge_fade = 0;
  double core = 0;
  double lens = 0;
  double area_size = 0;
  double near = 0;
  double far = kInfinity;
  double falloff = 2;
  double falloff_distance = 1;
  double reach = kInfinity;
  double air_depth = 0;
  Tint tint{};
  std::optional<double> anisotropy{};  // replaces the medium's
  double ambient = 0;
  double splash = 0;

  DepthMap shadow{};          // empty for none; a point light's is its cube's six faces, side by side
  std::vector<Zone> zones{};  // if there are any, the light is their sum, and `shadow` gives only its picture's shape
  double softness = 0;
  double soften = 0;
  double bias = 0;
  double radius = 0;
  double angle = 0;
  Outside outside = Outside::dark;
  Cookie cookie{};
  std::span<const Triangle> occluders{};  // in the world and on the CPU; only shadow volumes take them

  [[nodiscard]] bool answers_to(std::string_view word) const { return word == name || word == group; }
};

struct Scene {
  Plate plate;
  Camera camera;
  Medium medium;
  std::vector<Volume> volumes;
  std::vector<Light> lights;
  Haze haze;
  Holdout holdout;
  Billboards billboards{};
  std::vector<Billboard> beams{};
  Dust dust{};
  Bloom bloom{};
  Look look;
  Radial radial;
  double time = 0;
};

enum class Method { epipolar, march, shadow_volume, radial, billboard };
enum class Quality { preview, final, reference };

// How the integral is taken.
struct Settings {
  Method method = Method::epipolar;
  Quality quality = Quality::final;
  int steps = 0;  // 0: as many as each ray needs
  double jitter = 1;
};

}  // namespace tyndall
