#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/image/color_space.h"
#include "io/image/frame_memory.h"
#include "tyndall/scene.h"

namespace tyndall::io {

inline constexpr float kHalfMax = 65504;

enum class Format { exr, png, jpeg, tiff, dpx, tga };

constexpr bool holds_alpha(Format format) { return format != Format::jpeg; }

// Where a file's pixels lie, in the file's own coordinates.
struct Frame {
  Rect data_window;     // the pixels that are stored
  Rect display_window;  // the picture
  double pixel_aspect = 1;

  // The picture's width over its height.
  [[nodiscard]] double aspect() const { return pixel_aspect * display_window.width / display_window.height; }
  // The display window, counted from the data window's corner.
  [[nodiscard]] Rect picture() const {
    return {display_window.x - data_window.x, display_window.y - data_window.y, display_window.width,
            display_window.height};
  }
};

// How a file stores colour. The default is that of pixels that came from no file.
struct Encoding {
  Format format = Format::exr;
  int bits = 32;
  bool floating = true;
  Transfer transfer{};
  bool straight_alpha = false;  // colour is not premultiplied
  std::string profile{};        // ICC, which is passed on and not applied
};

// What else was in the EXR that an image came from, on its way to an EXR output.
struct Passthrough;

// Floats over a frame's data window, a pixel's channels side by side. Moving it keeps its views valid.
struct Image {
  Image() = default;
  // The pixels are not set.
  Image(const Frame& where, int channel_count)
      : frame(where),
        channels(channel_count),
        pixels(static_cast<std::size_t>(width()) * static_cast<std::size_t>(height()) * channel_count) {}

  [[nodiscard]] int width() const { return frame.data_window.width; }
  [[nodiscard]] int height() const { return frame.data_window.height; }
  [[nodiscard]] bool has_alpha() const { return channels == 4; }
  [[nodiscard]] ImageView view() const {
    ImageView all = lent.empty() ? ImageView{pixels.data(), width(), height(), channels} : lent;
    all.version = version;
    return all;
  }
  [[nodiscard]] MutableImageView mutable_view() { return {pixels.data(), width(), height(), channels}; }

  Frame frame;
  int channels = 0;
  FrameVector<float> pixels;
  ImageView lent;  // the pixels of a library's caller, in place of `pixels`
  std::uint64_t version = 0;
  Encoding encoding;                   // of the file that the pixels came from
  std::optional<Primaries> primaries;  // of the pixels as they are here, where anything says
  std::vector<DepthSample> samples;    // of deep depth
  std::shared_ptr<const Passthrough> passthrough;
};

// A further image in an EXR: RGB, or depth if it has one channel.
struct Layer {
  std::string name;
  Image image;
};

// A frame that is all picture.
inline Frame plain_frame(int width, int height) { return {{0, 0, width, height}, {0, 0, width, height}}; }

Image black_image(const Frame& frame, int channels);

// Throws Error for pixels that are on the GPU.
void check_on_cpu(const ImageView& image);

// Replaces lent pixels with a copy, for work that changes them or needs them packed.
void own_pixels(Image& image);

// The image over another frame, with the display windows' corners together. Pixels that it lacks are 0.
Image reframe(const Image& image, const Frame& frame);

Image crop_to_display_window(const Image& image);

// Rows [first, last).
template <class T>
BasicImageView<T> rows_of(const BasicImageView<T>& image, int first, int last) {
  return image.crop({0, first, image.width, last - first});
}

// Between two images of the same size.
inline void copy_channel(const ImageView& from, int channel, const MutableImageView& to, int to_channel = 0) {
  for (int y = 0; y < to.height; ++y) {
    for (int x = 0; x < to.width; ++x) to.at(x, y)[to_channel] = from.at(x, y)[channel];
  }
}

}  // namespace tyndall::io
