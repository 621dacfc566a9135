#include "pixels.h"

#include <Imath/half.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <concepts>
#include <cstring>
#include <limits>

#include "backends/cuda/gpu.h"
#include "io/threads.h"

namespace tyndall::ofx {
namespace {

// What stands for 1.
template <class T>
constexpr float kWhite = 1;
template <std::integral T>
constexpr float kWhite<T> = std::numeric_limits<T>::max();

template <class Visit>
void with_type(Sample sample, Visit visit) {
  switch (sample) {
    case Sample::byte: return visit(std::uint8_t{});
    case Sample::word: return visit(std::uint16_t{});
    case Sample::half: return visit(Imath::half(0));
    case Sample::single: return visit(0.F);
  }
}

template <class T>
void read_row(const T* from, int stride, int width, int channels, float* to) {
  if (stride == channels) {
    for (int i = 0; i < width * channels; ++i) to[i] = static_cast<float>(from[i]) / kWhite<T>;
    return;
  }
  for (int x = 0; x < width; ++x) {
    for (int c = 0; c < channels; ++c)
      to[x * channels + c] = static_cast<float>(from[x * stride + std::min(c, stride - 1)]) / kWhite<T>;
  }
}

template <class T>
T stored(float value) {
  if constexpr (std::is_integral_v<T>) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative, and lround would be a call.
    return static_cast<T>((value > 0 ? std::min(value, 1.F) : 0) * kWhite<T> + 0.5F);
  } else if constexpr (std::is_same_v<T, float>) {
    return value;
  } else {
    // Bright light must not become infinite.
    return T(std::isinf(value) ? value : std::clamp(value, -io::kHalfMax, io::kHalfMax));
  }
}

std::uint64_t mixed(std::uint64_t state, std::uint64_t word) {
  return std::rotl((state ^ word) * 0x9E3779B97F4A7C15, 29);
}

}  // namespace

std::ptrdiff_t Pixels::pixel_bytes() const {
  constexpr std::array kBytes = {1, 2, 2, 4};
  return channels * kBytes.at(static_cast<std::size_t>(sample));
}

bool Pixels::can_view(const Rect& window) const {
  return sample == Sample::single && row_bytes % 4 == 0 && intersection(bounds, window) == window;
}

MutableImageView Pixels::view(const Rect& window) const {
  return {reinterpret_cast<float*>(at(window.x, window.y)),
          window.width,
          window.height,
          channels,
          channels,
          row_bytes / 4,
          on_gpu};
}

Rect intersection(const Rect& a, const Rect& b) {
  const int x = std::max(a.x, b.x);
  const int y = std::max(a.y, b.y);
  const Rect both{x, y, std::min(a.x + a.width, b.x + b.width) - x, std::min(a.y + a.height, b.y + b.height) - y};
  return both.empty() ? Rect{} : both;
}

Pixels pixels_of(io::Image& image) {
  return {reinterpret_cast<std::byte*>(image.pixels.data()), image.frame.data_window, image.channels, Sample::single,
          std::ptrdiff_t{4} * image.channels * image.width()};
}

void read_pixels(const Pixels& from, Channels channels, io::Image& image) {
  const Rect& window = image.frame.data_window;
  const Rect held = intersection(window, from.bounds);
  const MutableImageView to = image.mutable_view();
  io::for_each_band(to.height, [&](int first, int last) {
    if (held != window) std::fill(to.at(0, first), to.at(0, last), 0.F);
    with_type(from.sample, [&]<class T>(T /*type*/) {
      for (int y = std::max(window.y + first, held.y); y < std::min(window.y + last, held.y + held.height); ++y) {
        read_row(reinterpret_cast<const T*>(from.at(held.x, y)) + channels.first, from.channels, held.width,
                 channels.count, to.at(held.x - window.x, y - window.y));
      }
    });
  });
}

void write_pixels(const io::Image& image, const Pixels& to) {
  const Rect& window = image.frame.data_window;
  const ImageView from = image.view();
  io::for_each_band(from.height, [&](int first, int last) {
    with_type(to.sample, [&]<class T>(T /*type*/) {
      for (int y = first; y < last; ++y) {
        std::transform(from.at(0, y), from.at(from.width, y), reinterpret_cast<T*>(to.at(window.x, window.y + y)),
                       stored<T>);
      }
    });
  });
}

void copy_alpha(const ImageView& from, const MutableImageView& to) {
  static constexpr float kOpaque = 1;
  const bool has_alpha = from.channels == 4;
  const ImageView alpha = has_alpha ? from : ImageView{&kOpaque, to.width, to.height, 1, 0, 0};
  io::for_each_band(to.height, [&](int first, int last) {
    io::copy_channel(io::rows_of(alpha, first, last), has_alpha ? 3 : 0, io::rows_of(to, first, last), 3);
  });
}

std::uint64_t digest_of(const ImageView& image) {
  std::atomic<std::uint64_t> sum = mixed(mixed(1, image.width), image.height);
  io::for_each_band(image.height, [&](int first, int last) {
    for (int y = first; y < last; ++y) {
      std::uint64_t state = y + 1;
      for (int x = 0; x < image.width; ++x) {
        for (int c = 0; c < image.channels; ++c) state = mixed(state, std::bit_cast<std::uint32_t>(image.at(x, y)[c]));
      }
      sum += mixed(state, 0);
    }
  });
  return sum;
}

void clear_pixels(const Pixels& pixels) {
  const Rect& all = pixels.bounds;
  for (int y = all.y; y < all.y + all.height; ++y)
    std::memset(pixels.at(all.x, y), 0, all.width * pixels.pixel_bytes());
}

Pixels stage_on_cpu(const Pixels& like, const Rect& bounds, std::vector<std::byte>& memory) {
  const std::ptrdiff_t row = bounds.width * like.pixel_bytes();
  memory.resize(row * bounds.height);
  const bool upward = like.row_bytes < 0;
  return {memory.data() + (upward ? row * (bounds.height - 1) : 0), bounds, like.channels, like.sample,
          upward ? -row : row};
}

void copy_with_gpu(void* stream, const Pixels& from, const Pixels& to) {
  const Rect both = intersection(from.bounds, to.bounds);
  if (both.empty()) return;
  const int y = from.row_bytes < 0 ? both.y + both.height - 1 : both.y;
  copy_on_gpu(stream, to.at(both.x, y), std::abs(to.row_bytes), from.at(both.x, y), std::abs(from.row_bytes),
              both.width * from.pixel_bytes(), both.height);
}

}  // namespace tyndall::ofx
