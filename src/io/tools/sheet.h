// Contact sheets.
#pragma once

#include <span>

#include "io/image/image.h"

namespace tyndall::io {

inline constexpr int kPanelWidth = 640;
inline constexpr std::size_t kMostPanels = 100;

int panel_height(double aspect);

// The display window as RGB over black, kPanelWidth wide, with square pixels.
Image make_panel(const Image& image);

// Panels of one size in a grid, each over its name. With 0 columns the grid is about square.
Image make_sheet(std::span<const Layer> panels, int columns = 0);

}  // namespace tyndall::io
