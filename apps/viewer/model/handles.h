// What can be dragged in the picture, and the lines that are drawn over it. Points are shares of the display window.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "io/edit/shot_text.h"
#include "model/stage.h"

namespace tyndall::viewer {

struct Handle {
  enum class Kind {
    lamp,     // a light where it stands
    lever,    // a point on the axis of a sun, or of a lamp that is out of view; it swings the light about its aim
    aim,      // where a light lands
    picture,  // a key that is a point of the picture
    world,    // a key that is a point of the world
    sheet,    // all four corners of a window or a card that is placed by them
    corner,   // of one that is placed in the world, which it resizes
    angle,    // of parallel rays
  };

  Kind kind = Kind::lamp;
  std::string item;  // such as "light[0]", or "rays"
  std::string key;   // that it changes, where it is one
  Pair at = {};
  Double3 point{};       // where it is in the world
  Double3 from{}, to{};  // of a light: where it stands and where it lands
  bool is_main = true;   // the one that stands for its item while that is not selected

  // Such as "light[0].aim".
  [[nodiscard]] std::string name() const;
};

// Each item's main handle, and all of the selected one's. `aimed` is a point that a light was last aimed at.
std::vector<Handle> handles_of(const Stage& stage, const std::string& selected, const std::optional<Double3>& aimed);

// Takes a handle of `stage` to a point of the picture, and `push` times as far from the camera. Returns where a light
// was aimed.
std::optional<Double3> drag(io::ShotText& text, const Stage& stage, const Handle& handle, Pair to, double push = 1);

using Line = std::array<Pair, 2>;

// Of a light's beam, as far as where it lands.
std::vector<Line> frustum_lines(const Stage& stage, std::size_t light);
// Of a window, a card or a volume.
std::vector<Line> outline_of(const Stage& stage, const std::string& item);

}  // namespace tyndall::viewer
