#include "io/image.h"

#include <algorithm>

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

void copy_channel(const ImageView& from, int from_channel, const MutableImageView& to, int to_channel) {
  for (int y = 0; y < to.height; ++y) {
    for (int x = 0; x < to.width; ++x) to.at(x, y)[to_channel] = from.at(x, y)[from_channel];
  }
}

}  // namespace tyndall::io
