// Shadow maps and depth passes from meshes, cards and the camera's own depth.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "render/viewpoint.h"
#include "shadows/cards.h"
#include "shadows/layout.h"
#include "shadows/world.h"

namespace tyndall {

using SharedLayers = std::shared_ptr<const std::vector<MapLayer>>;

// Each by all that it was made from.
template <class Value>
using Kept = std::map<std::vector<double>, std::shared_ptr<const Value>>;

// What the last frame made. Use each from one thread at a time.
struct ShadowCache {
  Kept<std::vector<MapLayer>> maps;
  Kept<World> reliefs;
  std::vector<std::shared_ptr<const World>> worlds;
  Kept<SoftHoldout> holdouts;
};

// Takes out the meshes that have no cutout, and returns their triangles.
std::vector<Triangle> take_solid_triangles(Casters& casters);

// Makes one frame's. Images that it is given must be on the CPU, and have versions.
class Shadows {
 public:
  explicit Shadows(ShadowCache& cache) : cache_(cache) {}

  // A planar depth pass for the scene's camera, over the size of its present one.
  ImageView camera_depth(const Scene& scene, const Casters& casters, const std::optional<HalfSpace>& ground);

  // As hold_out_softly().
  std::shared_ptr<const SoftHoldout> hold_out(const Scene& scene, const std::vector<Card>& mattes);

  // The light with zones that hold the casters' shadows, and its own shadow map's. It is several lights if the casting
  // asks for several maps. Every call is of one scene.
  std::vector<Light> cast(const Scene& scene, const Light& light, const Casters& casters, const Casting& casting);

  // Leaves in the cache just what this frame used. Returns the owners of all the pixels that were handed out.
  std::vector<SharedLayers> finish();

 private:
  struct Blockers;

  std::shared_ptr<const World> world_of(const std::vector<Instance>& instances);
  std::shared_ptr<const World> relief(const Viewpoint& view, const DepthMap& map, const Frustum& frustum, int columns,
                                      double thickness);
  [[nodiscard]] std::vector<std::shared_ptr<const World>> known_worlds() const;
  // This frame's, or the last one's, or else a new one.
  template <class Value, class Make>
  const std::shared_ptr<const Value>& fetch(Kept<Value> ShadowCache::* kind, const std::vector<double>& key, Make make);
  void add_zones(const Light& face, const Plan& plan, const Blockers& blockers, std::vector<Zone>& zones);

  ShadowCache& cache_;
  ShadowCache used_;
  std::optional<Sight> sight_;
};

}  // namespace tyndall
