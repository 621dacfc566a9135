// Colours, type and sizes. The greys are neutral, so that they do not tint the eye.
#pragma once

#include <imgui.h>

#include <cstdint>

namespace tyndall::viewer {

constexpr ImU32 rgb(std::uint32_t hex, std::uint32_t alpha = 255) {
  return (hex >> 16U & 255U) | (hex & 0xFF00U) | (hex & 255U) << 16U | alpha << 24U;
}

inline constexpr ImU32 kBackdrop = rgb(0x121213);
inline constexpr ImU32 kBar = rgb(0x1B1B1D);
inline constexpr ImU32 kPanel = rgb(0x232325);
inline constexpr ImU32 kHeader = rgb(0x2C2C2F);
inline constexpr ImU32 kField = rgb(0x171718);
inline constexpr ImU32 kRaised = rgb(0x3A3A3E);
inline constexpr ImU32 kText = rgb(0xE6E6E6);
inline constexpr ImU32 kDim = rgb(0x9C9CA0);
inline constexpr ImU32 kFaint = rgb(0x68686D);
inline constexpr ImU32 kAccent = rgb(0xF2B04E);
inline constexpr ImU32 kCool = rgb(0x6CB4F0);
inline constexpr ImU32 kGood = rgb(0x6FC58A);
inline constexpr ImU32 kFault = rgb(0xF0716A);

constexpr ImU32 faded(ImU32 color, std::uint32_t alpha) { return (color & 0xFFFFFFU) | alpha << 24U; }

// Throws Error if the system has no font.
void apply_theme(float scale);

// A length at the window's scale, in whole pixels.
float px(float length);

enum class Type { regular, strong, small };
ImFont* font(Type type);
float font_size(Type type);

}  // namespace tyndall::viewer
