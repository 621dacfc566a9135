#include "io/tools/sheet.h"

#include <algorithm>
#include <cmath>

#include "io/image/codec.h"
#include "io/text.h"

namespace tyndall::io {
namespace {

constexpr int kGap = 6;
constexpr int kTextSize = 16;
constexpr int kLine = 22;

}  // namespace

int panel_height(double aspect) {
  return std::clamp(static_cast<int>(std::lround(kPanelWidth / aspect)), 1, 4 * kPanelWidth);
}

Image make_panel(const Image& image) {
  const Image picture = crop_to_display_window(image);
  Image panel = black_image(plain_frame(kPanelWidth, panel_height(image.frame.aspect())), 3);
  panel.encoding = image.encoding;
  panel.primaries = image.primaries;
  // The picture's pixels that one of the panel's covers: at least one.
  const auto covered = [](int at, int from, int to) {
    return std::pair(at * from / to, std::max((at + 1) * from / to, at * from / to + 1));
  };
  for (int y = 0; y < panel.height(); ++y) {
    const auto [top, bottom] = covered(y, picture.height(), panel.height());
    for (int x = 0; x < panel.width(); ++x) {
      const auto [left, right] = covered(x, picture.width(), panel.width());
      const float share = 1.F / static_cast<float>((bottom - top) * (right - left));
      for (int row = top; row < bottom; ++row) {
        for (int column = left; column < right; ++column) {
          for (int c = 0; c < 3; ++c) panel.mutable_view().at(x, y)[c] += share * picture.view().at(column, row)[c];
        }
      }
    }
  }
  return panel;
}

Image make_sheet(std::span<const Layer> panels, int columns) {
  const int count = static_cast<int>(panels.size());
  if (columns == 0) columns = count <= 3 ? count : static_cast<int>(std::ceil(std::sqrt(count)));
  int height = 0;
  int lines = 0;
  for (const auto& [name, image] : panels) {
    height = std::max(height, image.height());
    lines = std::max(lines, 1 + static_cast<int>(std::ranges::count(name, '\n')));
  }
  const int cell_width = kPanelWidth + kGap;
  const int cell_height = height + lines * kLine + 2 * kGap;
  Image sheet =
      black_image(plain_frame(columns * cell_width + kGap, (count + columns - 1) / columns * cell_height + kGap), 3);
  sheet.encoding = panels.front().image.encoding;
  sheet.primaries = panels.front().image.primaries;
  for (int i = 0; i < count; ++i) {
    const auto& [name, image] = panels[i];
    const int left = kGap + i % columns * cell_width;
    const int top = kGap + i / columns * cell_height;
    for (int y = 0; y < image.height(); ++y)
      std::copy_n(image.view().at(0, y), 3 * kPanelWidth, sheet.mutable_view().at(left, top + y));
    int baseline = top + height - 2;
    for (const std::string& line : split(name, '\n'))
      codec_for(Format::png).draw_text(sheet, left + 2, baseline += kLine, kTextSize, line);
  }
  return sheet;
}

}  // namespace tyndall::io
