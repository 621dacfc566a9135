#include "render/edges.h"

#include <algorithm>

namespace tyndall {
namespace {

Rect bordered(const Rect& region, int margin) {
  return {region.x - margin, region.y - margin, region.width + 2 * margin, region.height + 2 * margin};
}

}  // namespace

Rect grown(const Rect& region, int margin, const ImageView& image) {
  const int left = std::max(region.x - margin, 0);
  const int top = std::max(region.y - margin, 0);
  return {left, top, std::min(region.x + region.width + margin, image.width) - left,
          std::min(region.y + region.height + margin, image.height) - top};
}

EdgeMaps find_edges(Backend& backend, const ImageView& plate, const DepthImage& depth, const DepthScale& scale,
                    const Rect& region, bool by_color, int* counters) {
  constexpr int kBorder = EdgeMaps::kBorder;
  EdgeMaps maps{.width = plate.width, .height = plate.height};
  const std::ptrdiff_t size = maps.place(0, plate.height + 2 * kBorder);
  maps.depths = backend.reserve(Store::edges, 5 * size) + maps.place(kBorder, kBorder);
  maps.jumps = maps.depths + size;
  maps.means = maps.jumps + size;
  maps.doubts = maps.means + size;
  maps.blends = maps.doubts + size;
  // The jumps are done with by the time that the colours are written.
  if (by_color) maps.colors = maps.jumps;

  const Rect guessed = grown(region, EdgeMaps::kReach, plate);
  const GuessCoverage guess{depth, counters, scale, maps};
  backend.run(SurveyDepth{depth, counters}, {0, 0, plate.width, plate.height});
  backend.run(MarkEdges{depth, scale, maps}, bordered(guessed, kBorder));
  backend.run(PackJumps{maps}, bordered(guessed, EdgeMaps::kReach));
  backend.run(guess, guessed);
  backend.run(FindCoverage{plate, guess}, region);
  return maps;
}

}  // namespace tyndall
