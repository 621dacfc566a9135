#include "io/image/snap.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/threads.h"

namespace tyndall::io {
namespace {

// The squared difference in colour that is worth going a texel farther for.
constexpr float kCostOfDistance = 2e-4F;

// Along one axis, from the plate's pixels to the depth's texels. Centres are on whole numbers.
struct Axis {
  Axis(int plate_start, int plate_size, int depth_start, int depth_size)
      : scale(static_cast<float>(depth_size) / static_cast<float>(plate_size)),
        offset((0.5F - static_cast<float>(plate_start)) * scale + static_cast<float>(depth_start) - 0.5F) {}
  [[nodiscard]] float texel(int pixel) const { return static_cast<float>(pixel) * scale + offset; }
  [[nodiscard]] float pixel(int texel) const { return (static_cast<float>(texel) - offset) / scale; }

  float scale;
  float offset;
};

const float* clamped(const ImageView& image, int x, int y) {
  return image.at(std::clamp(x, 0, image.width - 1), std::clamp(y, 0, image.height - 1));
}

class Snapper {
 public:
  Snapper(const Image& depth, const Frame& frame, const Image& plate)
      : depth_(depth.view()),
        plate_(plate.pixels.empty() ? ImageView() : plate.view()),
        across_(frame.picture().x, frame.picture().width, depth.frame.picture().x, depth.frame.picture().width),
        down_(frame.picture().y, frame.picture().height, depth.frame.picture().y, depth.frame.picture().height) {}

  void fill_row(int y, const MutableImageView& result) const {
    const float v = down_.texel(y);
    const int top = static_cast<int>(std::floor(v));
    int cell = INT32_MIN;
    bool smooth = false;
    for (int x = 0; x < result.width; ++x) {
      const float u = across_.texel(x);
      const int left = static_cast<int>(std::floor(u));
      float* pixel = result.at(x, y);
      if (!Rect{0, 0, depth_.width, depth_.height}.contains(static_cast<int>(std::floor(u + 0.5F)),
                                                            static_cast<int>(std::floor(v + 0.5F)))) {
        std::fill_n(pixel, depth_.channels, 0.F);
        continue;
      }
      if (left != cell) smooth = is_one_surface(cell = left, top);
      if (smooth) {
        interpolate(left, top, u - static_cast<float>(left), v - static_cast<float>(top), pixel);
      } else {
        std::copy_n(likest(x, y, left, top), depth_.channels, pixel);
      }
    }
  }

 private:
  // Whether the step from (x, y) to the next texel is slight, or like the steps on both sides of it.
  [[nodiscard]] bool is_smooth(int x, int y, int dx, int dy) const {
    float step = 0;
    float bend = 0;
    for (int c = 0; c < depth_.channels; ++c) {
      const auto at = [&](int k) { return clamped(depth_, x + k * dx, y + k * dy)[c]; };
      const float rise = at(1) - at(0);
      if (at(0) == at(1)) continue;
      if (depth_.channels == 1 && std::abs(rise) < 0.01F * std::min(at(0), at(1))) return true;
      step += std::abs(rise);
      bend += std::max(std::abs(at(0) - at(-1) - rise), std::abs(at(2) - at(1) - rise));
    }
    return bend <= 0.5F * step && std::isfinite(step);
  }

  [[nodiscard]] bool is_one_surface(int x, int y) const {
    return is_smooth(x, y, 1, 0) && is_smooth(x, y + 1, 1, 0) && is_smooth(x, y, 0, 1) && is_smooth(x + 1, y, 0, 1);
  }

  void interpolate(int x, int y, float right, float down, float* pixel) const {
    const auto mix = [](float a, float b, float t) { return a == b ? a : a + t * (b - a); };
    for (int c = 0; c < depth_.channels; ++c) {
      const auto row = [&](int at) { return mix(clamped(depth_, x, at)[c], clamped(depth_, x + 1, at)[c], right); };
      pixel[c] = mix(row(y), row(y + 1), down);
    }
  }

  // Compressed, so that a highlight counts for no more than any other contrast.
  [[nodiscard]] std::array<float, 4> tone(int x, int y) const {
    std::array<float, 4> color{};
    for (int c = 0; c < plate_.channels; ++c) {
      const float light = clamped(plate_, x, y)[c];
      color[c] = light > 0 ? 1 - 0.1F / (light + 0.1F) : 0;
    }
    return color;
  }

  // A texel's centre lies among four pixels. Where they differ it may be on either side of an edge, and counts for
  // less.
  [[nodiscard]] float unlikeness(const std::array<float, 4>& own, int column, int row) const {
    const int left = static_cast<int>(std::floor(across_.pixel(column)));
    const int top = static_cast<int>(std::floor(down_.pixel(row)));
    float sum = 0;
    for (int corner = 0; corner < 4; ++corner) {
      const std::array<float, 4> other = tone(left + corner % 2, top + corner / 2);
      for (std::size_t c = 0; c < own.size(); ++c) sum += (own[c] - other[c]) * (own[c] - other[c]);
    }
    return sum / 4;
  }

  [[nodiscard]] const float* likest(int x, int y, int left, int top) const {
    const std::array<float, 4> own = tone(x, y);
    const float* best = clamped(depth_, left, top);
    float least = INFINITY;
    for (int row = top - 1; row <= top + 2; ++row) {
      for (int column = left - 1; column <= left + 2; ++column) {
        const float dx = static_cast<float>(column) - across_.texel(x);
        const float dy = static_cast<float>(row) - down_.texel(y);
        float cost = kCostOfDistance * (dx * dx + dy * dy);
        if (cost < least) cost += unlikeness(own, column, row);
        if (cost >= least) continue;
        least = cost;
        best = clamped(depth_, column, row);
      }
    }
    return best;
  }

  ImageView depth_;
  ImageView plate_;
  Axis across_;
  Axis down_;
};

}  // namespace

Image snap_to_plate(const Image& depth, const Frame& frame, const Image& plate) {
  Image result(frame, depth.channels);
  const Snapper snapper(depth, frame, plate);
  for_each_band(result.height(), [&](int first, int last) {
    for (int y = first; y < last; ++y) snapper.fill_row(y, result.mutable_view());
  });
  return result;
}

}  // namespace tyndall::io
