#pragma once

#include <cstddef>
#include <cstdint>

namespace tyndall {

// Pixels [x, x + width) by [y, y + height), with y down.
struct Rect {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  [[nodiscard]] constexpr bool empty() const { return width <= 0 || height <= 0; }
  [[nodiscard]] constexpr bool contains(int column, int row) const {
    return column >= x && row >= y && column < x + width && row < y + height;
  }
  bool operator==(const Rect&) const = default;
};

// The caller's pixels: scene-linear floats, a pixel's channels side by side. `data` points at the top left pixel.
// Strides count floats, and are negative for an image stored bottom-up.
template <class T>
struct BasicImageView {
  T* data = nullptr;
  int width = 0;
  int height = 0;
  int channels = 0;
  std::ptrdiff_t pixel_stride = channels;
  std::ptrdiff_t row_stride = pixel_stride * width;
  bool on_gpu = false;  // `data` is a CUDA device pointer
  // Where this is not 0, a renderer takes an input with the same pointer, layout and version as in its last render to
  // have the same pixels, and does not send them to the GPU again.
  std::uint64_t version = 0;

  [[nodiscard]] constexpr bool empty() const { return data == nullptr; }
  [[nodiscard]] constexpr T* at(int x, int y) const { return data + y * row_stride + x * pixel_stride; }
  [[nodiscard]] constexpr BasicImageView crop(const Rect& part) const {
    return {at(part.x, part.y), part.width, part.height, channels, pixel_stride, row_stride, on_gpu, version};
  }

  [[nodiscard]] constexpr BasicImageView<const float> read_only() const {
    return {data, width, height, channels, pixel_stride, row_stride, on_gpu, version};
  }
};

using ImageView = BasicImageView<const float>;
using MutableImageView = BasicImageView<float>;

}  // namespace tyndall
