#pragma once

#include <cstddef>
#include <vector>

#include "tyndall/image.h"

namespace tyndall::test {

// An image that owns its pixels. Moving it keeps its views valid.
struct Picture {
  int width = 0;
  int height = 0;
  int channels = 0;
  std::vector<float> values;

  Picture() = default;
  Picture(int columns, int rows, int channel_count, float fill = 0);

  float& at(int x, int y, int c = 0) { return mutable_view().at(x, y)[c]; }
  [[nodiscard]] float at(int x, int y, int c = 0) const { return view().at(x, y)[c]; }
  [[nodiscard]] float centre(int c = 0) const { return at(width / 2, height / 2, c); }
  [[nodiscard]] ImageView view() const { return {values.data(), width, height, channels}; }
  MutableImageView mutable_view() { return {values.data(), width, height, channels}; }
};

// A value's error is |got - want| / (want + the mean of all that are wanted). Both figures are in per cent.
struct Score {
  double rms = 0;
  double tail = 0;  // the 99.9th percentile
  double worst = 0;

  static constexpr double kRmsBar = 0.5;
  static constexpr double kTailBar = 4;
  [[nodiscard]] bool meets_bar() const { return rms <= kRmsBar && tail <= kTailBar; }
};

Score score(const ImageView& got, const ImageView& want);

// Whether every value is finite, and none is negative.
bool is_sane(const Picture& picture);

// a x `a_weight` + b x `b_weight`, and the greater of the two, value by value.
Picture weighted_sum(const Picture& a, double a_weight, const Picture& b, double b_weight);
Picture greater_of(const Picture& a, const Picture& b);

// The middle pixel of each `stride` by `stride`. For an odd stride that divides the frame, these are the very rays of
// a frame that much smaller.
ImageView thinned(const ImageView& image, int stride);

}  // namespace tyndall::test
