#include "render/viewpoint.h"

#include "passes/pixels-inl.h"
#include "tyndall/error.h"

TYNDALL_KERNELS_BEGIN

float depth_of_pixel(const DepthImage& source, int x, int y) { return first_lane(load_depths(source, {x, y, 1})); }

TYNDALL_KERNELS_END

namespace tyndall {

Viewpoint::Viewpoint(const Scene& scene)
    : image_(scene.plate.depth.image),
      decoder_(camera_depth_decoder(scene)),
      pose_(scene.camera.matrix),
      parallel_(scene.camera.type == CameraType::orthographic) {}

Viewpoint::Viewpoint(const Light& light)
    : image_(light.shadow.image),
      decoder_(shadow_depth_decoder(light)),
      pose_(light.matrix),
      parallel_(light.type == LightType::sun) {}

float Viewpoint::depth(int x, int y) const {
  if (image_.on_gpu)
    throw Error("shadows are made, and picture points placed, on the CPU; give the depth pass and shadow maps there");
  return HWY_STATIC_DISPATCH(depth_of_pixel)({image_, decoder_}, x, y);
}

Double3 Viewpoint::point_at(Double3 place) const {
  const auto slope = [&](const Affine& f) { return f.gradient.x * place.x + f.gradient.y * place.y + f.offset; };
  const Double3 aside = pose_.across({slope(decoder_.slopes[0]), slope(decoder_.slopes[1]), 0});
  return pose_.position + aside * (parallel_ ? 1 : place.z) + pose_.forward * place.z;
}

Double3 Viewpoint::place_of(Double3 point) const {
  const Double3 from_eye = point - pose_.position;
  const double depth = dot(from_eye, pose_.forward);
  const auto& [a, b] = decoder_.slopes;
  const double u = dot(from_eye, pose_.right) / (parallel_ ? 1 : depth) - a.offset;
  const double v = dot(from_eye, pose_.up) / (parallel_ ? 1 : depth) - b.offset;
  const double area = 1. * a.gradient.x * b.gradient.y - 1. * a.gradient.y * b.gradient.x;
  return {(u * b.gradient.y - v * a.gradient.y) / area, (v * a.gradient.x - u * b.gradient.x) / area, depth};
}

bool Viewpoint::sees_own_positions() const {
  const int step = std::max(width() / 64, 1);
  const double tolerance = 1.5 + 0.01 * width();  // positions are often half floats
  int lead = 0;
  for (int y = 0; y < height(); y += step) {
    for (int x = 0; x < width(); x += step) {
      const float* stored = image_.at(x, y);
      const Double3 point{stored[0], stored[1], stored[2]};
      if (!std::isnormal(length(point))) continue;
      const Double3 place = place_of(point);
      lead += place.z > 0 && std::hypot(place.x - x, place.y - y) < tolerance ? 1 : -1;
    }
  }
  return lead >= 0;
}

}  // namespace tyndall
