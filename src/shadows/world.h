// Meshes, ready for rays.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "optics/ray_grid.h"
#include "shadows/mesh.h"

struct RTCDeviceTy;
struct RTCSceneTy;

namespace tyndall {

class World {
 public:
  // It shares the hierarchies of any meshes that are in the `others` too. Throws Error.
  World(std::vector<Instance> instances, std::span<const std::shared_ptr<const World>> others);

  [[nodiscard]] const std::vector<Instance>& instances() const { return instances_; }
  // Different for every world that was ever made.
  [[nodiscard]] std::uint64_t version() const { return version_; }
  // Of a box around each instance.
  [[nodiscard]] const std::vector<Double3>& corners() const { return corners_; }

  // Lowers each texel's depth to that of the first triangle that its ray meets after it enters `start`.
  void cast(const RayGrid& grid, const HalfSpace& start, const MutableImageView& depth) const;
  // The same by rays alone, which cast() leaves for the densest meshes.
  void trace(const RayGrid& grid, const HalfSpace& start, const MutableImageView& depth) const;

 private:
  using Hierarchy = std::shared_ptr<RTCSceneTy>;

  [[nodiscard]] Hierarchy make_hierarchy() const;
  [[nodiscard]] Hierarchy build(const Mesh& mesh) const;
  void add(const Instance& instance, RTCSceneTy* hierarchy);
  void check() const;
  // For four by four texels, no farther than their `depths`.
  void trace_packet(const RayGrid& grid, const HalfSpace& start, int left, int top, std::span<float, 16> depths) const;

  std::vector<Instance> instances_;
  std::uint64_t version_;
  std::shared_ptr<RTCDeviceTy> device_;
  std::map<const Mesh*, Hierarchy> meshes_;
  Hierarchy whole_;
  Double3 origin_{};  // of Embree's space, whose floats would be too coarse far from the world's own
  std::vector<Double3> corners_;
};

}  // namespace tyndall
