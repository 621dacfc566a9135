// What a light's shadows can be made from.
#pragma once

#include <optional>
#include <vector>

#include "optics/geometry.h"
#include "shadows/mesh.h"

namespace tyndall {

// A flat sheet: the points corner + s across + t up, for s and t from 0 to 1.
struct Card {
  Double3 corner{}, across{}, up{};
  ImageView matte{};  // premultiplied RGBA over the sheet, with a version; empty for plain white
  Color color = {};   // what passes through it, times the matte's colour
  double opacity = 1;

  [[nodiscard]] Double3 at(double s, double t) const { return corner + across * s + up * t; }
  [[nodiscard]] Double3 normal() const { return unit(cross(across, up)); }
};

struct Casters {
  std::vector<Instance> meshes{};
  std::vector<Card> cards{};     // each covers what lies behind it, by its matte's alpha
  std::vector<Card> openings{};  // if there are any, the only light is what has come through one

  [[nodiscard]] bool empty() const { return meshes.empty() && cards.empty() && openings.empty(); }
};

// How one light's maps are made. The shot file's reference has each member's meaning.
struct Casting {
  bool estimate = false;
  double thickness = 0;
  int resolution = 0;
  int maps = 1;
};

}  // namespace tyndall
