// Deep images, a band of rows at a time, so that all their samples are never in memory at once.
#include <ImfDeepFrameBuffer.h>
#include <ImfDeepScanLineInputPart.h>
#include <ImfDeepTiledInputPart.h>
#include <ImfPartType.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "io/image/exr.h"
#include "io/limits.h"
#include "io/threads.h"
#include "optics/beam.h"
#include "tyndall/error.h"

namespace tyndall::io {
namespace {

// A pixel costs a ray for each of its surfaces.
constexpr std::size_t kMostSurfaces = 4;
// A merge that misplaces less than this, as weight x remoteness^2, cannot be seen.
constexpr float kNegligible = 5e-6F;
constexpr float kSky = 1e10F;

// The channels that every reading needs. The wanted ones follow.
enum Needed : std::size_t { front, back, alpha };

struct Surface {
  float depth;
  float weight;  // the share of the pixel that ends on it
};

// Light levels off with depth, so surfaces are compared and averaged by a remoteness that does too: 0 at the camera,
// a half at the pixel's typical depth, and 1 for sky.
class Remoteness {
 public:
  explicit Remoteness(const std::vector<Surface>& surfaces) {
    float sum = 0;
    float weights = 1e-20F;
    for (const auto& [depth, weight] : surfaces) {
      if (depth == kSky) continue;
      sum += weight * std::log(depth);
      weights += weight;
    }
    typical_ = std::exp(sum / weights);
  }

  [[nodiscard]] float cost_of_merging(const Surface& a, const Surface& b) const {
    const float gap = of(b) - of(a);
    return gap * gap * a.weight * b.weight / (a.weight + b.weight);
  }

  [[nodiscard]] Surface merged(const Surface& a, const Surface& b) const {
    const float weight = a.weight + b.weight;
    const float mean = std::lerp(of(a), of(b), b.weight / weight);
    return {std::clamp(typical_ * mean / (1 - mean), a.depth, b.depth), weight};
  }

 private:
  [[nodiscard]] float of(const Surface& surface) const { return surface.depth / (surface.depth + typical_); }

  float typical_;
};

// They are in order of depth.
void thin_out(std::vector<Surface>& surfaces) {
  const Remoteness remoteness(surfaces);
  while (surfaces.size() > 1) {
    std::size_t best = 0;
    float least = INFINITY;
    for (std::size_t i = 0; i + 1 < surfaces.size(); ++i) {
      if (const float cost = remoteness.cost_of_merging(surfaces[i], surfaces[i + 1]); cost < least) {
        least = cost;
        best = i;
      }
    }
    if (least > kNegligible && surfaces.size() <= kMostSurfaces) return;
    surfaces[best] = remoteness.merged(surfaces[best], surfaces[best + 1]);
    surfaces.erase(surfaces.begin() + static_cast<std::ptrdiff_t>(best) + 1);
  }
}

float median_depth(const std::vector<Surface>& surfaces) {
  float covered = 0;
  for (const Surface& surface : surfaces) {
    covered += surface.weight;
    if (covered >= 0.5F) return surface.depth;
  }
  return kSky;
}

class Band {
 public:
  Band(const Part& part, const Reading& reading, int first_row, int rows)
      : reading_(reading),
        names_({"Z", "ZBack", "A"}),
        width_(part.frame.data_window.width),
        first_row_(first_row),
        counts_(static_cast<std::size_t>(width_) * rows) {
    for (const Slice& slice : reading.slices) {
      const std::string& name = part.channels[slice.channel].name;
      places_.push_back(std::ranges::find(names_, name) - names_.begin());
      if (places_.back() == names_.size()) names_.push_back(name);
    }
    starts_.resize(counts_.size() * names_.size());

    const Imath::V2i corner(part.frame.data_window.x, part.frame.data_window.y + first_row);
    buffer.insertSampleCountSlice(Imf::Slice::Make(Imf::UINT, counts_.data(), corner, width_, rows));
    for (std::size_t c = 0; c < names_.size(); ++c) {
      const Imf::Slice flat = Imf::Slice::Make(Imf::FLOAT, static_cast<void*>(&starts_[c * counts_.size()]), corner,
                                               width_, rows, sizeof(float*), sizeof(float*) * width_);
      // With no alpha, every sample is opaque.
      buffer.insert(names_[c], Imf::DeepSlice(Imf::FLOAT, flat.base, flat.xStride, flat.yStride, sizeof(float), 1, 1,
                                              c == alpha ? 1 : 0));
    }
  }

  // Once the counts are read.
  void allocate() {
    check_count(std::ranges::max(counts_), kMostDeepSamples, "samples in one pixel", "merge them, or render it again");
    values_.resize(std::accumulate(counts_.begin(), counts_.end(), std::size_t{0}) * names_.size());
    float* next = values_.data();
    for (std::size_t i = 0; i < starts_.size(); ++i)
      starts_[i] = std::exchange(next, next + counts_[i % counts_.size()]);
  }

  void flatten() {
    const int rows = static_cast<int>(counts_.size()) / width_;
    std::vector<std::vector<DepthSample>> samples(rows);
    for_each_band(rows, [&](int first, int last) {
      std::vector<unsigned> order;
      std::vector<Surface> surfaces;
      for (int y = first; y < last; ++y) {
        for (int x = 0; x < width_; ++x) {
          flatten_pixel(x, y, order, surfaces);
          if (surfaces.size() == 1) continue;
          for (const auto& [depth, weight] : surfaces) samples[y].push_back({x, first_row_ + y, depth, weight});
        }
      }
    });
    if (reading_.samples == nullptr) return;
    for (const auto& row : samples) reading_.samples->insert(reading_.samples->end(), row.begin(), row.end());
  }

  Imf::DeepFrameBuffer buffer;

 private:
  void flatten_pixel(int x, int y, std::vector<unsigned>& order, std::vector<Surface>& surfaces) const {
    const std::size_t pixel = static_cast<std::size_t>(y) * width_ + x;
    const auto value = [&](std::size_t channel, unsigned i) { return starts_[channel * counts_.size() + pixel][i]; };
    const auto target = [&](std::size_t slice) -> float& {
      return *reading_.slices[slice].target.at(x, first_row_ + y);
    };
    order.resize(counts_[pixel]);
    std::ranges::iota(order, 0U);
    std::erase_if(order, [&](unsigned i) { return std::isnan(value(front, i)); });
    std::ranges::sort(order, {}, [&](unsigned i) { return value(front, i); });

    for (std::size_t s = 0; s < places_.size(); ++s) target(s) = 0;
    surfaces.clear();
    float open = 1;
    for (const unsigned i : order) {
      for (std::size_t s = 0; s < places_.size(); ++s) target(s) += open * value(places_[s], i);
      const float weight = open * std::min(value(alpha, i), 1.F);
      const float depth = (value(front, i) + std::max(value(front, i), value(back, i))) / 2;
      if (!(weight > 0)) continue;
      surfaces.push_back({depth > 0 && depth < kStoredSky ? depth : kSky, weight});
      open -= weight;
    }
    if (open > 0) surfaces.push_back({kSky, open});
    std::ranges::sort(surfaces, {}, &Surface::depth);
    thin_out(surfaces);
    for (std::size_t s = 0; s < places_.size(); ++s) {
      if (places_[s] == front) target(s) = median_depth(surfaces);
    }
  }

  const Reading& reading_;
  std::vector<std::string> names_;
  std::vector<std::size_t> places_;  // of each slice among the names
  int width_;
  int first_row_;
  std::vector<unsigned> counts_;
  std::vector<float*> starts_;  // of each pixel's samples, channel by channel
  FrameVector<float> values_;   // which takes no memory until it is written
};

}  // namespace

void read_deep(Imf::MultiPartInputFile& file, const Part& part, const Reading& reading) {
  const int number = static_cast<int>(reading.part);
  const Imf::Header& header = file.header(number);
  if (header.channels().findChannel("Z") == nullptr) throw Error("it is deep but has no Z channel; render it with one");
  const bool tiled = header.type() == Imf::DEEPTILE;
  const int step = tiled ? static_cast<int>(header.tileDescription().ySize) : 64;
  const Rect& window = part.frame.data_window;
  for (int row = 0; row < window.height; row += step) {
    const int rows = std::min(step, window.height - row);
    Band band(part, reading, row, rows);
    if (tiled) {
      Imf::DeepTiledInputPart input(file, number);
      input.setFrameBuffer(band.buffer);
      input.readPixelSampleCounts(0, input.numXTiles() - 1, row / step, row / step);
      band.allocate();
      input.readTiles(0, input.numXTiles() - 1, row / step, row / step);
    } else {
      Imf::DeepScanLineInputPart input(file, number);
      input.setFrameBuffer(band.buffer);
      input.readPixelSampleCounts(window.y + row, window.y + row + rows - 1);
      band.allocate();
      input.readPixels(window.y + row, window.y + row + rows - 1);
    }
    band.flatten();
  }
}

}  // namespace tyndall::io
