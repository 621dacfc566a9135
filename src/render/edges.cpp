#include "render/edges.h"

#include <algorithm>

namespace tyndall {

Rect grown(const Rect& region, int margin, const ImageView& image) {
  const int left = std::max(region.x - margin, 0);
  const int top = std::max(region.y - margin, 0);
  return {left, top, std::min(region.x + region.width + margin, image.width) - left,
          std::min(region.y + region.height + margin, image.height) - top};
}

EdgeMaps find_edges(Backend& backend, const ImageView& plate, const DepthImage& depth, const DepthScale& scale,
                    const Rect& region) {
  const std::size_t pixels = std::size_t{1} * plate.width * plate.height;
  float* const memory = backend.reserve(Store::edges, 3 * pixels);
  const EdgeMaps maps{memory, memory + pixels, memory + 2 * pixels, plate.width, plate.height};
  backend.run(MarkEdges{depth, scale, maps}, grown(region, EdgeMaps::kRun, plate));
  backend.run(FindCoverage{plate, depth.decoder.kind == DepthKind::inverse, maps}, region);
  return maps;
}

}  // namespace tyndall
