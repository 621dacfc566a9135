// A host's pixels, to and from the linear floats that are rendered. Rectangles have y down: the host's y, negated.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "io/image/image.h"

namespace tyndall::ofx {

enum class Sample { byte, word, half, single };

struct Pixels {
  std::byte* data = nullptr;  // the top left
  Rect bounds;
  int channels = 4;
  Sample sample = Sample::single;
  std::ptrdiff_t row_bytes = 0;  // to the row below
  bool on_gpu = false;

  [[nodiscard]] bool is_floating() const { return sample == Sample::half || sample == Sample::single; }
  [[nodiscard]] std::ptrdiff_t pixel_bytes() const;
  [[nodiscard]] std::byte* at(int x, int y) const {
    return data + (y - bounds.y) * row_bytes + (x - bounds.x) * pixel_bytes();
  }
  // Whether they are floats that cover it.
  [[nodiscard]] bool can_view(const Rect& window) const;
  // Only the part of it that is within the bounds may be touched.
  [[nodiscard]] MutableImageView view(const Rect& window) const;
};

Rect intersection(const Rect& a, const Rect& b);
Pixels pixels_of(io::Image& image);

// Some of the channels of an image.
struct Channels {
  int first = 0;
  int count = 1;
};

// Over `image`'s data window, which is black where there are no pixels. One channel stands for all. Each row is decoded
// as it is read.
void read_pixels(const Pixels& from, Channels channels, const io::Conversion& decode, io::Image& image);
// One encoded row, which starts at (x, y).
void write_pixels(const MutableImageView& row, const Pixels& to, int x, int y);
// A picture that has none is opaque.
void copy_alpha(const ImageView& from, const MutableImageView& to);
// Changes with any of its pixels.
std::uint64_t digest_of(const ImageView& image);

struct Mix {
  bool blends;
  float share;
  bool inverts_mask;
  bool over_source;  // or over black
};

// Takes a rendered row back toward the source, by the mix and any mask.
void mix_row(const Mix& mix, const ImageView& source, const ImageView& mask, const MutableImageView& row);

void clear_pixels(const Pixels& pixels);

// Pixels of the same kind over `bounds`, in `memory`. They are not set.
Pixels stage_on_cpu(const Pixels& like, const Rect& bounds, std::vector<std::byte>& memory);
// Where the two overlap. Their rows run the same way, as staged ones do.
void copy_with_gpu(void* stream, const Pixels& from, const Pixels& to);

}  // namespace tyndall::ofx
