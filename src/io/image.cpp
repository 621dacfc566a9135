#include "io/image.h"

#include <algorithm>
#include <utility>

namespace tyndall::io {
namespace {

// The data window, counted from the display window's corner.
Rect placement(const Frame& frame) {
  const Rect& data = frame.data_window;
  return {data.x - frame.display_window.x, data.y - frame.display_window.y, data.width, data.height};
}

}  // namespace

Image reframe(Image image, const Frame& frame) {
  const Rect from = placement(image.frame);
  const Rect to = placement(frame);
  if (from == to) {
    image.frame = frame;
    return image;
  }

  Image result(frame, image.channels);
  result.encoding = image.encoding;
  const int left = std::max(from.x, to.x);
  const int right = std::min(from.x + from.width, to.x + to.width);
  const int bottom = std::min(from.y + from.height, to.y + to.height);
  for (int y = std::max(from.y, to.y); left < right && y < bottom; ++y) {
    std::copy_n(image.view().at(left - from.x, y - from.y), (right - left) * image.channels,
                result.mutable_view().at(left - to.x, y - to.y));
  }
  return result;
}

Image crop_to_display_window(Image image) {
  Frame frame = image.frame;
  frame.data_window = frame.display_window;
  return reframe(std::move(image), frame);
}

}  // namespace tyndall::io
