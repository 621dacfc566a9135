#include "pixels.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <concepts>
#include <cstring>
#include <limits>

#include "backends/cuda/gpu.h"
#include "halves.h"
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
void read_row(const T* from, int stride, const MutableImageView& row) {
  const int width = row.width;
  const int channels = row.channels;
  float* const to = row.data;
  if (stride != channels) {
    for (int c = 0; c < channels; ++c) {
      for (int x = 0; x < width; ++x)
        to[x * channels + c] = static_cast<float>(from[x * stride + std::min(c, stride - 1)]) / kWhite<T>;
    }
  } else if constexpr (std::is_same_v<T, Imath::half>) {
    widen(from, width * channels, to);
  } else {
    for (int i = 0; i < width * channels; ++i) to[i] = static_cast<float>(from[i]) / kWhite<T>;
  }
}

// What each code of an opaque pixel decodes to.
using Levels = std::array<std::array<float, 4>, 256>;

Levels decoded_levels(const io::Conversion& decode) {
  Levels levels{};
  for (std::size_t code = 0; code < levels.size(); ++code) {
    levels[code].fill(static_cast<float>(code) / kWhite<std::uint8_t>);
    levels[code][3] = 1;
  }
  decode({levels.data()->data(), static_cast<int>(levels.size()), 1, 4});
  return levels;
}

// Returns whether the row was opaque RGBA, as it must be for the result to stand.
bool look_up_row(const std::uint8_t* from, const Levels& levels, int width, float* to) {
  unsigned alphas = 255;
  for (int i = 0; i < 4 * width; i += 4) {
    const std::array pixel = {levels[from[i]][0], levels[from[i + 1]][0], levels[from[i + 2]][0], 1.F};
    alphas &= from[i + 3];
    std::memcpy(to + i, pixel.data(), sizeof(pixel));
  }
  return alphas == 255;
}

// Integers are whole codes already.
template <class T>
void write_row(const float* from, int count, T* to) {
  if constexpr (std::is_integral_v<T>) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative, and lround would be a call.
    for (int i = 0; i < count; ++i) to[i] = static_cast<T>(static_cast<int>(from[i] * kWhite<T> + 0.5F));
  } else if constexpr (std::is_same_v<T, float>) {
    std::copy_n(from, count, to);
  } else {
    narrow(from, count, to);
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

void read_pixels(const Pixels& from, Channels channels, const io::Conversion& decode, io::Image& image) {
  const Rect& window = image.frame.data_window;
  const Rect held = intersection(window, from.bounds);
  const MutableImageView to = image.mutable_view();
  const bool by_table = from.sample == Sample::byte && from.channels == 4 && channels.count == 4;
  const Levels levels = by_table ? decoded_levels(decode) : Levels{};
  io::for_each_band(to.height, [&](int first, int last) {
    if (held != window) std::fill(to.at(0, first), to.at(0, last), 0.F);
    for (int y = std::max(window.y + first, held.y); y < std::min(window.y + last, held.y + held.height); ++y) {
      const std::byte* const source = from.at(held.x, y);
      const MutableImageView row = to.crop({held.x - window.x, y - window.y, held.width, 1});
      if (by_table && look_up_row(reinterpret_cast<const std::uint8_t*>(source), levels, row.width, row.data)) continue;
      with_type(from.sample, [&]<class T>(T /*type*/) {
        read_row(reinterpret_cast<const T*>(source) + channels.first, from.channels, row);
      });
      decode(row);
    }
  });
}

void write_pixels(const MutableImageView& row, const Pixels& to, int x, int y) {
  with_type(to.sample, [&]<class T>(T /*type*/) {
    write_row(row.data, row.width * row.channels, reinterpret_cast<T*>(to.at(x, y)));
  });
}

void copy_alpha(const ImageView& from, const MutableImageView& to) {
  static constexpr float kOpaque = 1;
  const bool has_alpha = from.channels == 4;
  io::copy_channel(has_alpha ? from : ImageView{&kOpaque, to.width, to.height, 1, 0, 0}, has_alpha ? 3 : 0, to, 3);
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

void mix_row(const Mix& mix, const ImageView& source, const ImageView& mask, const MutableImageView& row) {
  for (int x = 0; x < row.width; ++x) {
    const float held = !mask.empty() && *mask.at(x, 0) > 0 ? std::min(*mask.at(x, 0), 1.F) : 0;
    const float share = mask.empty() ? mix.share : mix.share * (mix.inverts_mask ? 1 - held : held);
    for (int c = 0; c < 3 && share < 1; ++c) {
      const float under = mix.over_source ? source.at(x, 0)[c] : 0;
      row.at(x, 0)[c] = share > 0 ? under * (1 - share) + row.at(x, 0)[c] * share : under;
    }
  }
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
