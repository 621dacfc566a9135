#include "render/shadow_volumes.h"

#include "methods/shadow_volume/prisms.h"
#include "optics/detail.h"
#include "render/arguments.h"

namespace tyndall {
namespace {

PrismLists load_prisms(Backend& backend, const std::vector<Prism>& prisms, const Rect& tiles, bool parallel,
                       const ParallelFor& threads) {
  const auto [entries, starts] = list_by_tile(prisms, tiles, parallel, threads);
  if (entries.empty()) return {};
  const std::span<const float> faces = floats_of(prisms);
  float* const memory = backend.reserve(Store::prisms, faces.size() + entries.size() + starts.size());
  float* const lists = memory + faces.size();
  backend.upload(memory, faces);
  backend.upload(lists, entries);
  backend.upload(lists + entries.size(), starts);
  return {reinterpret_cast<const Prism*>(memory), lists, lists + entries.size(), tiles};
}

}  // namespace

void add_shadow_volumes(Backend& backend, const Scene& scene, const Light& light, Beam beam, Quality quality,
                        const Rays& rays, const MutableImageView& target, const Rect& region,
                        const ParallelFor& threads) {
  // Steps need not resolve the shadows, and where there is no pattern either, they can be long.
  Beam unshadowed = beam;
  unshadowed.shadow.texels = nullptr;
  const bool smooth =
      beam.cookie.texels == nullptr && beam.filter.texels == nullptr && beam.air.noise_count == 0 && !beam.air.varies;
  beam.detail = make_detail(unshadowed, quality == Quality::reference ? 0.25 : (smooth ? 2 : 1));

  constexpr int kSide = PrismLists::kSide;
  const int left = region.x / kSide;
  const int top = region.y / kSide;
  const Rect tiles{left, top, (region.x + region.width - 1) / kSide + 1 - left,
                   (region.y + region.height - 1) / kSide + 1 - top};
  ShadeVolumes shade{beam, {}, rays, target, region};
  if (beam.occluded) shade.lists = load_prisms(backend, extrude(scene, light), tiles, beam.view.parallel, threads);
  const VolumePass pixels{shade};
  backend.run(&pixels,
              {left * kSide, region.y, std::min(tiles.width * kSide, target.width - left * kSide), region.height});
  const VolumePass samples{ShadeSampledVolumes{shade}};
  if (rays.sample_count > 0) backend.run(&samples, {0, 0, rays.sample_count, 1});
}

}  // namespace tyndall
