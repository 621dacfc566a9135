// Which of a file's channels hold its colour and its depth.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "io/image/codec.h"

namespace tyndall::io {

// Channels of one part, in the order wanted. One may come more than once.
struct Selection {
  std::size_t part = 0;
  std::vector<std::size_t> channels;
  std::string label{};  // of the layer or the channel, as a shot file gives it
};

// Each takes the user's choice, or an empty one where the file leaves no doubt. Otherwise it throws an Error that
// starts with `file` and lists what there is to choose from.

// R, G, B and, where there is one, A. Grey comes three times.
Selection select_color(std::span<const Part> parts, const std::string& layer, const std::string& file);

// One channel; or the three of a position, if `channel` names such a layer or the file has one and no depth.
Selection select_depth(std::span<const Part> parts, const std::string& channel, const std::string& file);

// Whether any channel is named as depth or a position is.
bool has_depth(std::span<const Part> parts);

// X, Y and Z, or R, G and B.
Selection select_position(std::span<const Part> parts, const std::string& layer, const std::string& file);

}  // namespace tyndall::io
