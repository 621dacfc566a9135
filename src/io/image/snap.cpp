#include "io/image/snap.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "io/threads.h"

namespace tyndall::io {
namespace {

// Squared differences in colour below this are noise, and leave the choice to distance.
constexpr float kNoise = 1e-4F;
// Of a texel's vote, with the square of its distance.
constexpr float kFalloff = 1.5F;

using Tone = std::array<float, 4>;

float squared_distance(const Tone& a, const Tone& b) {
  float sum = 0;
  for (std::size_t c = 0; c < a.size(); ++c) sum += (a[c] - b[c]) * (a[c] - b[c]);
  return sum;
}

// The plate around a texel's centre. Where it varies, the texel may be on either side of an edge and counts for less.
struct Guide {
  Tone mean{};
  float variance = -1;  // until it is needed
};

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

// For one band of rows.
class Snapper {
 public:
  Snapper(const Image& depth, const Frame& frame, const Image& plate, int first, int last)
      : depth_(depth.view()),
        plate_(plate.pixels.empty() ? ImageView() : plate.view()),
        across_(frame.picture().x, frame.picture().width, depth.frame.picture().x, depth.frame.picture().width),
        down_(frame.picture().y, frame.picture().height, depth.frame.picture().y, depth.frame.picture().height),
        first_row_(static_cast<int>(std::floor(down_.texel(first))) - 1),
        guides_((static_cast<std::size_t>(down_.scale * static_cast<float>(last - first)) + 6) * (depth_.width + 4)) {}

  void fill_row(int y, const MutableImageView& result) {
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
        std::copy_n(elect(x, y, left, top), depth_.channels, pixel);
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
  [[nodiscard]] Tone tone(int x, int y) const {
    Tone color{};
    for (int c = 0; c < plate_.channels; ++c) {
      const float light = clamped(plate_, x, y)[c];
      color[c] = light > 0 ? 1 - 0.1F / (light + 0.1F) : 0;
    }
    return color;
  }

  const Guide& guide_at(int column, int row) {
    Guide& guide = guides_[(row - first_row_) * (depth_.width + 4) + column + 2];
    if (guide.variance >= 0) return guide;
    std::array<Tone, 4> corners{};
    for (int k = 0; k < 4; ++k) {
      corners[k] = tone(static_cast<int>(std::floor(across_.pixel(column))) + k % 2,
                        static_cast<int>(std::floor(down_.pixel(row))) + k / 2);
      for (std::size_t c = 0; c < guide.mean.size(); ++c) guide.mean[c] += corners[k][c] / 4;
    }
    guide.variance = 0;
    for (const Tone& corner : corners) guide.variance += squared_distance(corner, guide.mean) / 4;
    return guide;
  }

  // The weighted median of the texels around: a chance likeness of one does not make a speck.
  const float* elect(int x, int y, int left, int top) {
    struct Vote {
      const float* texel;
      float depth;
      float weight;
    };
    const Tone own = tone(x, y);
    std::array<Vote, 16> votes{};
    float total = 0;
    for (int k = 0; k < 16; ++k) {
      const int column = left - 1 + k % 4;
      const int row = top - 1 + k / 4;
      const float dx = static_cast<float>(column) - across_.texel(x);
      const float dy = static_cast<float>(row) - down_.texel(y);
      const float remoteness = 1 + kFalloff * (dx * dx + dy * dy);
      const Guide& guide = guide_at(column, row);
      const float* texel = clamped(depth_, column, row);
      const float depth = std::accumulate(texel, texel + depth_.channels, 0.F);
      votes[k] = {texel, std::isnan(depth) ? 0 : depth,
                  1 / (remoteness * remoteness * (kNoise + squared_distance(own, guide.mean) + guide.variance))};
      total += votes[k].weight;
    }
    const auto median = [&](const Vote& candidate) {
      float nearer = 0;
      float farther = 0;
      for (const Vote& vote : votes) {
        nearer += vote.depth < candidate.depth ? vote.weight : 0;
        farther += vote.depth > candidate.depth ? vote.weight : 0;
      }
      return std::max(nearer, farther) <= 0.501F * total;
    };
    const auto heaviest = std::ranges::max(votes, {}, &Vote::weight);
    return median(heaviest) ? heaviest.texel : std::ranges::find_if(votes.begin(), votes.end() - 1, median)->texel;
  }

  ImageView depth_;
  ImageView plate_;
  Axis across_;
  Axis down_;
  int first_row_;
  std::vector<Guide> guides_;
};

}  // namespace

Image snap_to_plate(const Image& depth, const Frame& frame, const Image& plate) {
  Image result(frame, depth.channels);
  for_each_band(result.height(), [&](int first, int last) {
    Snapper snapper(depth, frame, plate, first, last);
    for (int y = first; y < last; ++y) snapper.fill_row(y, result.mutable_view());
  });
  return result;
}

}  // namespace tyndall::io
