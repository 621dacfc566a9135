#include "render/preview.h"

#include <algorithm>
#include <cmath>

#include "optics/detail.h"
#include "optics/geometry.h"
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

DepthImage cropped(DepthImage depth, const Rect& part) {
  const ImageView& image = depth.image;
  depth.image = image.crop(
      {part.x, part.y, std::min(part.width, image.width - part.x), std::min(part.height, image.height - part.y)});
  for (Affine& slope : depth.decoder.slopes)
    slope.offset += slope.gradient.x * single(part.x) + slope.gradient.y * single(part.y);
  return depth;
}

// The tiles around a lamp that is in view, if its glow is too sharp for one ray to stand for a tile.
Rect tiles_at_lamp(const Beam& beam, int columns, int rows) {
  constexpr int kReach = 3;
  const View& view = beam.view;
  const double depth = beam.distance * view.forward.x;
  if (beam.sun || depth <= 0) return {};
  const auto pixel = [&](const Float3& per_pixel) {
    const Double3 pitch{per_pixel.x, per_pixel.y, per_pixel.z};
    const Double3 place{view.parallel ? beam.distance : beam.distance / depth, 0, 0};
    return dot(place - Double3{view.corner.x, view.corner.y, view.corner.z}, pitch) / dot(pitch, pitch);
  };
  const double pitch = std::hypot(view.per_x.x, view.per_x.y, view.per_x.z) * (view.parallel ? 1 : depth);
  if (beam.core + beam.setback > 2 * kPreviewTile * pitch) return {};
  const auto tile = [](double at, int offset, int count) {
    return static_cast<int>(std::clamp(std::floor((at + 0.5) / kPreviewTile) + offset, 0., 1. * count));
  };
  const int left = tile(pixel(view.per_x), -kReach, columns);
  const int top = tile(pixel(view.per_y), -kReach, rows);
  return {left, top, tile(pixel(view.per_x), kReach + 1, columns) - left,
          tile(pixel(view.per_y), kReach + 1, rows) - top};
}

}  // namespace

bool Preview::applies(const Settings& settings, const Plate& plate) {
  const ImageView& depth = plate.depth.image;
  return settings.quality == Quality::preview && settings.method != Method::shadow_volume && plate.samples.empty() &&
         depth.width * depth.height > kSmallestFrame;
}

Preview::Preview(Backend& backend, const DepthImage& depth, const View& view, const DepthScale& scale,
                 const Rect& region)
    : backend_(backend) {
  const int columns = (depth.image.width + kPreviewTile - 1) / kPreviewTile;
  const int rows = (depth.image.height + kPreviewTile - 1) / kPreviewTile;
  const std::size_t rays = std::size_t{2} * columns * rows;
  const MutableImageView coarse{backend.reserve(Store::coarse_depth, rays), 2 * columns, rows, 1};
  light_ = {backend.reserve(Store::coarse_light, 3 * rays), 2 * columns, rows, 3};
  backend.run(CoarsenDepth{depth, scale.far, coarse}, {0, 0, columns, rows});
  DepthDecoder decoded;
  decoded.planar = true;
  rays_ = load_rays(backend, Store::rays, {coarse.read_only(), decoded}, {}, scale.far);
  refinement_ = {{depth.image, depth.decoder}, scale, view, coarse.read_only(), light_.read_only(), {}, region};

  const auto corner = [](int pixel) { return (pixel + kHalfTile) / kPreviewTile; };
  const int left = corner(region.x);
  const int top = corner(region.y);
  corners_ = {left, top, corner(region.x + region.width - 1) + 1 - left,
              corner(region.y + region.height - 1) + 1 - top};
  shaded_ = {2 * std::max(left - 1, 0), std::max(top - 1, 0), 0, 0};
  shaded_.width = 2 * std::min(left + corners_.width, columns) - shaded_.x;
  shaded_.height = std::min(top + corners_.height, rows) - shaded_.y;
}

Sum Preview::cleared() {
  const Rect whole{0, 0, light_.width, light_.height};
  backend_.run(Transfer{.to = light_}, whole);
  return {light_, whole};
}

void Preview::add_coarse(Backend& member, Beam beam, const Settings& settings, const MutableImageView& light) const {
  beam.view = coarse_view(beam.view);
  beam.detail = make_detail(beam, kCoarseness);
  member.add_beam(beam, settings, rays_, light, shaded_);
}

// Around a lamp every pixel is shaded, and the means of those replace the coarse rays' light.
void Preview::add_beam(Backend& member, const Beam& beam, const Settings& settings,
                       const MutableImageView& light) const {
  const Rect tiles = tiles_at_lamp(beam, light.width / 2, light.height);
  if (tiles.empty()) return add_coarse(member, beam, settings, light);

  const Rect rays{2 * tiles.x, tiles.y, 2 * tiles.width, tiles.height};
  const Rect pixels{kPreviewTile * tiles.x, kPreviewTile * tiles.y, kPreviewTile * tiles.width,
                    kPreviewTile * tiles.height};
  const Rect whole{0, 0, pixels.width, pixels.height};
  const std::size_t floats = std::size_t{3} * pixels.width * pixels.height;
  const MutableImageView fine{member.reserve(Store::lamp_light, 2 * floats), pixels.width, pixels.height, 3};
  const MutableImageView before{fine.data + floats, rays.width, rays.height, 3};
  member.run(Transfer{light.crop(rays).read_only(), before}, {0, 0, rays.width, rays.height});
  add_coarse(member, beam, settings, light);

  const float far = refinement_.scale.far;
  const Rays fine_rays = load_rays(member, Store::lamp_rays, cropped(refinement_.depth, pixels), {}, far);
  Beam part = beam;
  part.view.corner =
      along(along(beam.view.corner, beam.view.per_x, single(pixels.x)), beam.view.per_y, single(pixels.y));
  part.detail = make_detail(part, 2 * kCoarseness);
  member.run(Transfer{.to = fine}, whole);
  member.add_beam(part, {.method = Method::march}, fine_rays, fine, whole);
  member.run(CoarsenLight{fine.read_only(), fine_rays.depths.read_only(), before.read_only(),
                          refinement_.coarse_depth.crop(rays), light.crop(rays), far},
             {0, 0, tiles.width, tiles.height});
}

void Preview::add_to(const MutableImageView& target) {
  refinement_.target = target;
  backend_.run(refinement_, corners_);
}

}  // namespace tyndall
