// Built-in cookies.
#pragma once

#include <array>
#include <string_view>

#include "tyndall/image.h"

namespace tyndall::io {

enum class Gobo { none, leaves, blinds, dots, spokes };
inline constexpr auto kGobos = std::to_array<std::string_view>({"none", "leaves", "blinds", "dots", "spokes"});

// Its pixels last as long as the program. `none` is empty.
ImageView gobo_image(Gobo gobo);

}  // namespace tyndall::io
