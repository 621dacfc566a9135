// How much an input may hold, as docs/limits.md states it. Each check throws an Error that names the cause.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tyndall/parameters.h"

namespace tyndall::io {

inline constexpr std::size_t kMostTextBytes = std::size_t{256} << 20U;
inline constexpr std::size_t kMostNesting = 100;
inline constexpr std::size_t kMostKeys = 1'000'000;  // of an animation; so also a list's items and a table's lines
inline constexpr std::size_t kMostItems = 10'000;    // lights, meshes and the like, of each kind
inline constexpr std::size_t kMostFrames = 1'000'000;
inline constexpr int kFarthestFrame = 99'999'999;  // a frame may be numbered by its timecode
inline constexpr std::size_t kMostNodes = 1'000'000;
inline constexpr std::size_t kMostGenerations = 1000;
inline constexpr std::size_t kMostTriangles = 100'000'000;
inline constexpr unsigned kMostDeepSamples = 16384;

// Deflate's best: 258 bytes from two bits.
inline constexpr std::size_t kMostInflation = 1032;

// Returns whether the picture is so large that its file must be seen to hold it, before memory is set aside.
inline bool check_picture_size(std::int64_t width, std::int64_t height) {
  if (std::min(width, height) < 1 || std::max(width, height) > kMaxImageSide) {
    throw Error("it is " + std::to_string(width) + "x" + std::to_string(height) + "; each side must be 1 to " +
                std::to_string(kMaxImageSide));
  }
  return width * height > 4096 * 4096;
}

[[noreturn]] inline void refuse_hollow_picture(std::int64_t width, std::int64_t height) {
  throw Error("it is truncated or damaged, as it claims " + std::to_string(width) + "x" + std::to_string(height) +
              " pixels and does not hold them; render or copy it again");
}

// `things` is their name.
void check_count(std::size_t count, std::size_t most, std::string_view things, std::string_view remedy);

// Of TOML or JSON, before a parser recurses into it. `name` starts the message.
void check_nesting(std::string_view text, std::string_view name);

// Of a model's nodes, each with the indices of its children. One that has two parents counts twice.
void check_tree(std::span<const std::vector<std::size_t>> children);

}  // namespace tyndall::io
