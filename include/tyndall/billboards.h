// Billboard beams, and the dust and bloom that any beam can have. docs/billboards.md has the formulas.
#pragma once

#include <optional>
#include <string>

#include "tyndall/image.h"
#include "tyndall/types.h"

namespace tyndall {

// A beam that is placed by hand. What it leaves out is that of Billboards.
struct Billboard {
  std::string name{};
  std::string light{};
  Vector position = {};  // of its foot
  std::optional<double> width{};
  std::optional<double> length{};
  Color color = {1, 1, 1};
  double alpha = 1;
  std::optional<double> stripe_offset{};
  Pair life = {};  // the times of its birth and death; both 0 for ever
};

struct Stripes {
  ImageView image{};  // its first channel is read, and repeats; empty for noise
  double strength = 0.8;
  std::optional<double> frequency{};
  double scroll = 0.1;
};

struct BillboardFades {
  double sides = 1;
  double ends = 0.6;
  std::optional<double> near{};
  std::optional<double> camera{};
  std::optional<double> depth{};
  double wrap = 0.2;
  double life = 0.5;
};

enum class Blend { additive, alpha };
enum class Pivot { automatic, up, beam };                // automatic: up for a sun, and beam for a lamp
enum class Follow { automatic, camera, target, light };  // automatic: camera for a sun, and light for a lamp

// Lengths that are left out are shares of `size`, and that is taken from the depth pass.
struct Billboards {
  std::string light{};  // a name or a group; empty for all
  Blend blend = Blend::additive;
  Color color = {1, 1, 1};
  double alpha = 0.1;
  Pivot pivot = Pivot::automatic;
  std::optional<double> width{};
  double width_variation = 0.7;
  std::optional<double> length{};
  double length_variation = 0;

  int count = 50;
  int seed = 0;
  Follow follow = Follow::automatic;
  Vector target = {};
  std::optional<double> size{};
  std::optional<double> ahead{};
  std::optional<double> height{};
  double lifetime = kInfinity;

  BillboardFades fade{};
  Stripes stripes{};
  double shadow = 1;
  double toon = 0;
  int resolution = 64;
};

struct Dust {
  double amount = 0;
  Pair threshold = {0.6, 0.8};
  double sparkles = 0;
  Pair sparkle_threshold = {1.2, 1.5};
  double size = 0.3;
  Pair scroll = {0.1, -0.15};
  Pair second_scroll = {-0.12, -0.05};
  double reach = 20;
  int shells = 8;
};

struct Bloom {
  double strength = 0;
  double radius = 0.01;
};

}  // namespace tyndall
