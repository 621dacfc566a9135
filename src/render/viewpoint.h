#pragma once

#include "optics/geometry.h"

namespace tyndall {

// A depth image in the world, a pixel at a time, read just as a render reads it. Its pixels are on the CPU.
class Viewpoint {
 public:
  explicit Viewpoint(const Scene& scene);
  // The light has a shadow map.
  explicit Viewpoint(const Light& light);

  [[nodiscard]] int width() const { return image_.width; }
  [[nodiscard]] int height() const { return image_.height; }
  [[nodiscard]] bool parallel() const { return parallel_; }

  // Planar, and kSkyDepth for sky. Pixels outside the image repeat its edge.
  [[nodiscard]] float depth(int x, int y) const;
  // A place is a pixel's x and y, with centres on whole numbers, and a planar depth.
  [[nodiscard]] Double3 point_at(Double3 place) const;
  [[nodiscard]] Double3 place_of(Double3 point) const;

  // Of a position pass: whether most of its points fall on the pixels that hold them.
  [[nodiscard]] bool sees_own_positions() const;

 private:
  ImageView image_;
  DepthDecoder decoder_;
  Pose pose_;
  bool parallel_;
};

}  // namespace tyndall
