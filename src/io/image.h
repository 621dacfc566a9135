#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "io/transfer.h"
#include "tyndall/image.h"

namespace tyndall::io {

inline constexpr float kHalfMax = 65504;

enum class Format { exr, png, jpeg, tiff, dpx };

constexpr bool holds_alpha(Format format) { return format != Format::jpeg; }

// Where a file's pixels lie, in the file's own coordinates.
struct Frame {
  Rect data_window;     // the pixels that are stored
  Rect display_window;  // the picture
  double pixel_aspect = 1;
};

// How a file stores colour. The default is that of pixels that came from no file.
struct Encoding {
  Format format = Format::exr;
  int bits = 32;
  bool floating = true;
  Transfer transfer{};
  bool straight_alpha = false;  // colour is not premultiplied
};

// Floats over a frame's data window, a pixel's channels side by side. Moving it keeps its views valid.
struct Image {
  Image() = default;
  Image(const Frame& where, int channel_count)
      : frame(where),
        channels(channel_count),
        pixels(static_cast<std::size_t>(width()) * static_cast<std::size_t>(height()) * channel_count) {}

  [[nodiscard]] int width() const { return frame.data_window.width; }
  [[nodiscard]] int height() const { return frame.data_window.height; }
  [[nodiscard]] bool has_alpha() const { return channels == 4; }
  [[nodiscard]] ImageView view() const { return {pixels.data(), width(), height(), channels}; }
  [[nodiscard]] MutableImageView mutable_view() { return {pixels.data(), width(), height(), channels}; }

  Frame frame;
  int channels = 0;
  std::vector<float> pixels;
  Encoding encoding;  // of the file that the pixels came from
};

// A further image in an EXR: RGB, or depth if it has one channel.
struct Layer {
  std::string name;
  Image image;
};

// The image over another frame, with the display windows' corners together. Pixels that it lacks are 0.
Image reframe(Image image, const Frame& frame);

Image crop_to_display_window(Image image);

// Into the first channel of `to`, which is of the same size.
inline void copy_channel(const ImageView& from, int channel, const MutableImageView& to) {
  for (int y = 0; y < to.height; ++y) {
    for (int x = 0; x < to.width; ++x) *to.at(x, y) = from.at(x, y)[channel];
  }
}

}  // namespace tyndall::io
