#include "render/preview.h"

#include <algorithm>

#include "optics/detail.h"
#include "render/rays.h"

namespace tyndall {
namespace {

constexpr int kSmallestFrame = 256 * 256;
constexpr double kCoarseness = 2.5;
constexpr int kHalfTile = kPreviewTile / 2;

Float3 along(const Float3& from, const Float3& direction, float amount) {
  return {from.x + direction.x * amount, from.y + direction.y * amount, from.z + direction.z * amount};
}

// The far ray, which every tile has, goes through the tile's centre.
View coarse_view(const View& view) {
  constexpr float kCentre = (kPreviewTile - 1) / 2.F;
  return {along(along(view.corner, view.per_x, kCentre - kHalfTile), view.per_y, kCentre),
          along({}, view.per_x, kHalfTile),
          along({}, view.per_y, kPreviewTile),
          view.forward,
          view.parallel,
          view.pixel_angle * kPreviewTile};
}

}  // namespace

bool Preview::applies(const Settings& settings, const Plate& plate) {
  const ImageView& depth = plate.depth.image;
  return settings.quality == Quality::preview && plate.samples.empty() && depth.width * depth.height > kSmallestFrame;
}

Preview::Preview(Backend& backend, const DepthImage& depth, const DepthScale& scale, const Rect& region)
    : backend_(backend) {
  const int columns = (depth.image.width + kPreviewTile - 1) / kPreviewTile;
  const int rows = (depth.image.height + kPreviewTile - 1) / kPreviewTile;
  const std::size_t rays = std::size_t{2} * columns * rows;
  const MutableImageView coarse{backend.reserve(Store::coarse_depth, rays), 2 * columns, rows, 1};
  light_ = {backend.reserve(Store::coarse_light, 3 * rays), 2 * columns, rows, 3};
  backend.run(CoarsenDepth{depth, scale.far, coarse}, {0, 0, columns, rows});
  DepthDecoder decoded;
  decoded.planar = true;
  rays_ = load_rays(backend, {coarse.read_only(), decoded}, {}, scale.far);
  refinement_ = {{depth.image, depth.decoder}, scale, coarse.read_only(), light_.read_only(), {}, region};

  const auto corner = [](int pixel) { return (pixel + kHalfTile) / kPreviewTile; };
  const int left = corner(region.x);
  const int top = corner(region.y);
  corners_ = {left, top, corner(region.x + region.width - 1) + 1 - left,
              corner(region.y + region.height - 1) + 1 - top};
  shaded_ = {2 * std::max(left - 1, 0), std::max(top - 1, 0), 0, 0};
  shaded_.width = 2 * std::min(left + corners_.width, columns) - shaded_.x;
  shaded_.height = std::min(top + corners_.height, rows) - shaded_.y;
}

void Preview::clear() { backend_.run(Transfer{.to = light_}, {0, 0, light_.width, light_.height}); }

void Preview::add_beam(Beam beam, const Settings& settings) {
  beam.view = coarse_view(beam.view);
  beam.detail = make_detail(beam, kCoarseness);
  backend_.add_beam(beam, settings, rays_, light_, shaded_);
}

void Preview::add_to(const MutableImageView& target) {
  refinement_.target = target;
  backend_.run(refinement_, corners_);
}

}  // namespace tyndall
