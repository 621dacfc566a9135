// A scene's members by their keys, such as "light[0].fov". Each function throws Error, and then changes nothing.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "tyndall/scene.h"

namespace tyndall {

struct KeyedScene {
  Scene scene;
  Settings settings;

  void resize(const std::string& list, std::size_t count);
  // None restore the default.
  void set(const std::string& key, std::span<const double> numbers);
  void set(const std::string& key, const std::string& text);
  void set(const std::string& key, const ImageView& image);
};

}  // namespace tyndall
