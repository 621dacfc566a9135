#pragma once

#include <array>
#include <limits>

namespace tyndall {

using Color = std::array<double, 3>;
using Vector = std::array<double, 3>;
using Pair = std::array<double, 2>;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

}  // namespace tyndall
