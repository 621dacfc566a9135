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
                    const Rect& region, bool by_color, int* counters) {
  constexpr int kBorder = EdgeMaps::kRun;
  EdgeMaps maps{.width = plate.width, .height = plate.height};
  const std::ptrdiff_t size = maps.place(0, plate.height + 2 * kBorder);
  maps.depths = backend.reserve(Store::edges, (by_color ? 3 : 2) * size) + maps.place(kBorder, kBorder);
  maps.blends = maps.depths + size;
  if (by_color) maps.colors = maps.blends + size;
  backend.run(CountFalls{depth, counters}, {0, 0, plate.width, plate.height});
  backend.run(MarkEdges{depth, scale, maps},
              {region.x - kBorder, region.y - kBorder, region.width + 2 * kBorder, region.height + 2 * kBorder});
  backend.run(FindCoverage{plate, counters, scale, depth.decoder.kind == DepthKind::inverse, maps}, region);
  return maps;
}

}  // namespace tyndall
