#include "io/image/image.h"

#include <algorithm>

#include "io/threads.h"
#include "tyndall/error.h"

namespace tyndall::io {

Image black_image(const Frame& frame, int channels) {
  Image image(frame, channels);
  std::ranges::fill(image.pixels, 0.F);
  return image;
}

void check_on_cpu(const ImageView& image) {
  if (image.on_gpu) throw Error("an image on the GPU cannot be resampled, converted or saved; give it on the CPU");
}

void own_pixels(Image& image) {
  if (image.lent.empty()) return;
  check_on_cpu(image.lent);
  image.pixels = Image(image.frame, image.channels).pixels;
  for (int c = 0; c < image.channels; ++c) copy_channel(image.lent, c, image.mutable_view(), c);
  image.lent = {};
}

Image reframe(const Image& image, const Frame& frame) {
  Image result(frame, image.channels);
  result.encoding = image.encoding;
  result.primaries = image.primaries;
  // From the image's pixels to the result's.
  const int dx = frame.picture().x - image.frame.picture().x;
  const int dy = frame.picture().y - image.frame.picture().y;
  const int left = std::max(dx, 0);
  const int count = std::min(image.width() + dx, result.width()) - left;
  const MutableImageView to = result.mutable_view();
  for_each_band(to.height, [&](int first, int last) {
    for (int y = first; y < last; ++y) {
      std::fill_n(to.at(0, y), to.row_stride, 0.F);
      if (count <= 0 || y < dy || y - dy >= image.height()) continue;
      std::copy_n(image.view().at(left - dx, y - dy), count * image.channels, to.at(left, y));
    }
  });
  for (const auto& [x, y, depth, weight] : image.samples) {
    if (Rect{0, 0, to.width, to.height}.contains(x + dx, y + dy))
      result.samples.push_back({x + dx, y + dy, depth, weight});
  }
  return result;
}

Image crop_to_display_window(const Image& image) {
  Frame frame = image.frame;
  frame.data_window = frame.display_window;
  return reframe(image, frame);
}

}  // namespace tyndall::io
