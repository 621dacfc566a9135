#pragma once

#include <cstddef>

namespace tyndall {

// In a scene, where blur and large sources have made several of one.
inline constexpr std::size_t kMaxLights = 100'000;

}  // namespace tyndall
