// What each effect offers: keys of the shot file, from its tables, and a few controls that only a node needs.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "tyndall/parameters.h"

namespace tyndall::ofx {

enum class Effect { light, rays, billboards };

// The choices of "camera.placement" and "light.placement". A camera has the first four.
enum class Placing { rotation, target, matrix, file, picture, patch };

struct Control {
  std::string key;
  ParameterInfo info;
  Value initial;
  Value left_out{};       // what a shot without the key has
  bool in_shot = false;   // it is written to the shot as it is
  bool switched = false;  // a number that may be left out, by a switch beside it

  // In the host, where a dot would part a node's name from its parameter's.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool is_file() const { return key.ends_with(".from") || key.ends_with(".file"); }
};

// In the order of the panel.
const std::vector<Control>& controls_of(Effect effect);

// The controls at one time, by key. A number that is switched off is absent.
struct Values {
  std::map<std::string, Value> all;

  template <class T>
  [[nodiscard]] const T& get(const std::string& key) const {
    return std::get<T>(all.at(key));
  }
  template <class Enum>
  [[nodiscard]] Enum choice(const std::string& key) const {
    return static_cast<Enum>(get<Choice>(key).index);
  }
  [[nodiscard]] bool has_shot_file() const { return !get<std::string>("shot.file").empty(); }
};

// Whether the node gives these, and not the shot file.
bool has_own_camera(Effect effect, const Values& values);
bool has_own_light(Effect effect, const Values& values);
bool has_own_look(const Values& values);
bool is_of_look(const Control& control);

// Whether a control has any effect, given the others.
bool applies(Effect effect, const Control& control, const Values& values);

}  // namespace tyndall::ofx
