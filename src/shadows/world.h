// Meshes, ready to give depths.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "optics/ray_grid.h"
#include "shadows/mesh.h"

struct RTCSceneTy;

namespace tyndall {

class World {
 public:
  // It shares the hierarchies of any meshes that are in the `others` too.
  World(std::vector<Instance> instances, std::span<const std::shared_ptr<const World>> others);

  [[nodiscard]] const std::vector<Instance>& instances() const { return instances_; }
  // Different for every world that was ever made.
  [[nodiscard]] std::uint64_t version() const { return version_; }
  // Of a box around each instance.
  [[nodiscard]] const std::vector<Double3>& corners() const { return corners_; }

  // Lowers each texel's depth to that of the first triangle that its ray meets after it enters `start`.
  void cast(const RayGrid& grid, const HalfSpace& start, const MutableImageView& depth) const;
  // The same by rays alone, which cast() leaves for the densest meshes. Throws Error.
  void trace(const RayGrid& grid, const HalfSpace& start, const MutableImageView& depth) const;

 private:
  using Hierarchy = std::shared_ptr<RTCSceneTy>;
  struct Tracer;
  struct Shape;

  // Hierarchies take longer to build than a map does to rasterize, so they wait until they are needed.
  void prepare_for_rays() const;
  [[nodiscard]] Hierarchy make_hierarchy() const;
  [[nodiscard]] Hierarchy build(const Mesh& mesh) const;
  void check() const;
  // For four by four texels, no farther than their `depths`.
  void trace_packet(const RayGrid& grid, const HalfSpace& start, int left, int top, std::span<float, 16> depths) const;

  std::vector<Instance> instances_;
  std::uint64_t version_;
  std::vector<Instance> shown_;
  std::shared_ptr<Tracer> tracer_;
  std::map<const Mesh*, std::shared_ptr<Shape>> shapes_;
  mutable Hierarchy whole_;
  Double3 origin_{};  // of Embree's space, whose floats would be too coarse far from the world's own
  std::vector<Double3> corners_;
};

}  // namespace tyndall
