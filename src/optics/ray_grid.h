#pragma once

#include "optics/frustum.h"

namespace tyndall {

// A depth of 0 would be read as sky.
inline constexpr float kNearestDepth = 1e-12F;

// The rays through the centres of a frustum's texels. Along each, the parameter is planar depth.
class RayGrid {
 public:
  struct Ray {
    Double3 origin, direction;

    [[nodiscard]] Double3 at(double depth) const { return origin + direction * depth; }
    // Infinite or NaN where it runs along the plane.
    [[nodiscard]] double crossing(const HalfSpace& side) const {
      return -height_in(side, origin) / dot(to_double3(side.normal), direction);
    }
  };

  RayGrid(const Frustum& whole, int columns, int rows)
      : frustum(whole),
        width(columns),
        height(rows),
        per_x_(whole.pose.across(whole.window.right) * (2. / columns)),
        per_y_(whole.pose.across(whole.window.up) * (-2. / rows)),
        first_(whole.pose.across(whole.window.centre - whole.window.right + whole.window.up) +
               (per_x_ + per_y_) * 0.5) {}

  [[nodiscard]] Ray ray(int x, int y) const {
    const Double3 aside = first_ + per_x_ * x + per_y_ * y;
    const Pose& pose = frustum.pose;
    return frustum.parallel ? Ray{pose.position + aside, pose.forward} : Ray{pose.position, pose.forward + aside};
  }

  // A texel's width at a depth.
  [[nodiscard]] double texel(double depth) const { return length(per_x_) * (frustum.parallel ? 1 : depth); }

  Frustum frustum;
  int width;
  int height;

 private:
  Double3 per_x_, per_y_, first_;
};

}  // namespace tyndall
