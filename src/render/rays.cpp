#include "render/rays.h"

#include <algorithm>
#include <vector>

namespace tyndall {
namespace {

const float* load_samples(Backend& backend, std::span<const DepthSample> samples) {
  const auto pixel = [](const DepthSample& sample) { return sample.y * kMaxImageSide + sample.x; };
  std::vector<DepthSample> sorted;
  if (!std::ranges::is_sorted(samples, {}, pixel)) {
    sorted.assign(samples.begin(), samples.end());
    std::ranges::stable_sort(sorted, {}, pixel);
    samples = sorted;
  }
  std::vector<float> records;
  records.reserve(4 * samples.size());
  for (const auto& [x, y, depth, weight] : samples) {
    records.insert(records.end(), {static_cast<float>(x), static_cast<float>(y), depth, weight});
  }
  float* const loaded = backend.reserve(Store::samples, records.size());
  backend.upload(loaded, records);
  return loaded;
}

}  // namespace

Rays load_rays(Backend& backend, Store store, const DepthImage& depth, std::span<const DepthSample> samples,
               float far) {
  Rays rays;
  const TileGrid grid = rays.grid = TileGrid(depth.image.width, depth.image.height);
  const int width = (grid.columns + 1) * kTileSide;
  const int height = grid.rows * kTileSide + 1;
  const std::size_t pixels = std::size_t{1} * width * height;
  rays.depths = {backend.reserve(store, pixels + std::size_t{2} * grid.count()), width, height, 1};
  rays.deepest = rays.depths.data + pixels;
  rays.flat = rays.deepest + grid.count();
  backend.run(DecodeDepth{depth, rays.depths}, {0, 0, width, height});
  if (!samples.empty()) {
    rays.samples = load_samples(backend, samples);
    rays.sample_count = static_cast<int>(samples.size());
    rays.decoder = depth.decoder;
    backend.run(HideSampled{rays}, {0, 0, rays.sample_count, 1});
  }
  backend.run(MeasureTiles{rays, far}, {0, 0, grid.columns, grid.rows});
  return rays;
}

}  // namespace tyndall
