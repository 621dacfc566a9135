// Ranges and choices that the tables share.
#pragma once

#include <array>

#include "tyndall/parameters.h"

namespace tyndall {

inline constexpr Range kNonNegative = {.min = 0};
inline constexpr Range kPositive = {.min = 0, .excludes_min = true};
inline constexpr Range kUnlimited = {0, kInfinity, true};
inline constexpr Range kFraction = {0, 1};
inline constexpr Range kAnisotropy = {-0.999, 0.999};
inline constexpr Range kFov = {0, 179, true};
// Kernels work in single precision, which these keep from overflowing.
inline constexpr Range kModerate = {0, 1e6};
inline constexpr Range kLength = {1e-6, 1e9};
inline constexpr Range kCoordinate = {-1e9, 1e9};
inline constexpr Range kFilmShift = {-100, 100};
inline constexpr Range kFilmScale = {1e-3, 1e3};

inline constexpr std::string_view kOfPicture = "shares of the picture, from its top left";

inline constexpr auto kUpAxes = std::to_array<std::string_view>({"none", "y", "z"});
inline constexpr auto kDepthKinds = std::to_array<std::string_view>({"z", "distance", "inverse", "position"});

}  // namespace tyndall
