// Screen-space rays: what Method::radial renders. docs/rays.md has the formula.
#pragma once

#include <optional>
#include <string>

#include "tyndall/image.h"
#include "tyndall/types.h"

namespace tyndall {

// What the occlusion image is made from. `automatic` is the matte if there is one, else the sky if there is a depth
// pass, else luminance.
enum class RaySource { automatic, luminance, sky, alpha, edges, matte };

// What the rays stream from. A direction makes them parallel.
enum class RayOrigin { brightest, center, light, direction };

struct SunDisc {
  double radius = 0;
  double brightness = 4;
};

struct Shimmer {
  double strength = 0;
  double streaks = 80;
  double speed = 0.5;
};

struct Radial {
  RaySource source = RaySource::automatic;
  ImageView matte{};  // the size of the plate; its alpha is read if it is RGBA, and otherwise its first channel
  bool invert = false;
  std::optional<double> threshold{};  // left out, 0.6 for luminance and 0 for the sky
  double sky_distance = kInfinity;
  double brightness = 1;
  double contrast = 1;
  SunDisc disc{};

  RayOrigin origin = RayOrigin::brightest;
  Pair center = {0.5, 0.5};
  std::string light{};  // by name; empty for the first
  double angle = 270;
  double length = 0.5;

  double exposure = 0.04;
  double decay = 0.98;
  double density = 1;
  double weight = 0.3;
  int samples = 100;
  int downsample = 1;
  double blur = 0;

  Color tint = {1, 1, 1};
  Color far_tint = {1, 1, 1};
  Shimmer shimmer{};
  double dark = 0;
};

}  // namespace tyndall
