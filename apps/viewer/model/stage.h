#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/shot.h"
#include "optics/frustum.h"

namespace tyndall::viewer {

// One frame of a shot as it was loaded, and what the panels and handles ask of it.
struct Stage {
  // A light of the shot file, or one fixture of its rig.
  struct Lamp {
    std::string label;
    std::string item;  // the table that it is written in, such as "light[0]"
    bool is_fixture = false;
  };

  // Throws Error.
  Stage(const io::ShotSource& source, const std::string& text, int at, io::ShotCache& cache);

  [[nodiscard]] bool has(const std::string& key) const { return document.find(key) != nullptr; }
  // What a key comes to at this frame, whether it is typed, animated, or taken from a header or a model.
  [[nodiscard]] Value value(const std::string& key) const;
  template <class T>
  [[nodiscard]] T get(const std::string& key) const {
    return std::get<T>(value(key));
  }

  // A point of the picture is two shares of the display window, from its top left.
  [[nodiscard]] Double3 point_at(Pair at, double depth) const;
  // None for what is behind the camera.
  [[nodiscard]] std::optional<Pair> seen_at(Double3 point) const;
  [[nodiscard]] double depth_of(Double3 point) const { return camera.place_of(point).z; }
  // None for sky, outside the picture, and with no depth pass.
  [[nodiscard]] std::optional<double> surface_depth(Pair at) const;

  int frame;
  io::Shot shot;
  io::Document typed;     // as the text has it
  io::Document document;  // at this frame, with its rigs' fixtures
  Frustum camera;
  std::vector<int> frames;
  std::vector<double> cues;  // the frames of its rigs' rows
  std::vector<Lamp> lamps;   // as many as shot.placed().lights, unless that is empty
  double typical_depth = 10;
};

// Its name, or else such as "light 2".
std::string label_of(const io::Document& document, const std::string& item);
std::string list_of(const std::string& item);
using io::index_of;

}  // namespace tyndall::viewer
