#include "io/shot/plate_depth.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/image/snap.h"
#include "io/shot/picture_points.h"

namespace tyndall::io {
namespace {

SharedImage with_own_pixels(const SharedImage& image) {
  if (image->lent.empty()) return image;
  const auto copy = std::make_shared<Image>(*image);
  own_pixels(*copy);
  return copy;
}

Image fitted(const ShotImages& images, const ShotFile& file) {
  const DepthMap& map = file.scene.plate.depth;
  if (!images.depth || !images.depth->samples.empty())
    throw InvalidParameter("anchor[0]", "measures a flat depth pass; name one as plate.depth.file");
  if (map.range != Pair{}) throw InvalidParameter("plate.depth.range", "replaces the anchors; keep one of the two");
  // A distance is the same from any pose, and without one a frame's bits cannot depend on which frame was fitted.
  Camera lens = file.scene.camera;
  lens.matrix = kIdentity;
  const Frustum camera(lens, images.plate->frame.aspect());
  return on_behalf_of("anchor[0]",
                      [&] { return fit_to_anchors(*with_own_pixels(images.depth), map.kind, camera, file.anchors); });
}

Image aligned(const Image& depth, const ShotImages& images, const ShotSource& source, const ShotFile& file) {
  const Frame& plate = images.plate->frame;
  const Rect& to = plate.display_window;
  const Rect& from = depth.frame.display_window;
  if (same_size(from, to)) return reframe(depth, plate);
  // To within the rounding of a side, as pixels or as shown.
  const auto fits = [&](double a, double b) {
    return std::abs(a / b - 1) < 0.01 + 1. / std::min({from.width, from.height, to.width, to.height});
  };
  // An estimator squashes the picture to a shape of its own.
  if (file.anchors.empty() && !fits(depth.frame.aspect(), plate.aspect()) &&
      !fits(1. * from.width / from.height, 1. * to.width / to.height)) {
    throw InvalidParameter(
        "plate.depth",
        fmt::format("{} is {}x{} but {} is {}x{}; render both in one shape", images.depth_file, from.width, from.height,
                    source.locate(file.setup.image.file).string(), to.width, to.height));
  }
  return snap_to_plate(depth, plate, *with_own_pixels(images.plate));
}

// All that the result depends on.
std::string describe_causes(const ShotImages& images, const ShotFile& file) {
  const Camera& camera = file.scene.camera;
  const DepthMap& map = file.scene.plate.depth;
  std::string causes =
      fmt::format("{} {} {} {} {} {} {} {} {} {} {}", images.depth ? images.depth->version : 0, images.plate->version,
                  static_cast<int>(map.kind), map.range, static_cast<int>(camera.type), camera.focal, camera.aperture,
                  camera.width, camera.film.shift, camera.film.scale, camera.film.roll);
  for (const Anchor& anchor : file.anchors) causes += fmt::format(" {} {}", anchor.at, anchor.distance);
  return causes;
}

}  // namespace

SharedImage adapt_depth(const ShotImages& images, const ShotSource& source, const ShotFile& file, ShotCache& cache,
                        std::vector<std::string>& notes) {
  const Frame& frame = images.plate->frame;
  SharedImage depth = images.depth;
  const bool aligns = depth && ((depth->lent.empty() && depth->frame.picture() != frame.picture()) ||
                                !same_size(depth->frame.data_window, frame.data_window));
  if (!aligns && file.anchors.empty()) return depth;
  if (aligns && !depth->samples.empty() && !same_size(depth->frame.display_window, frame.display_window)) {
    notes.emplace_back("plate.depth: a deep file of another size than the plate loses its partial coverage");
  }
  // Keeping the result keeps its version too, and so the shadows that were estimated from it.
  const std::string causes = describe_causes(images, file);
  if (causes == cache.fitted_from) return cache.fitted_depth;
  if (!file.anchors.empty()) depth = std::make_shared<Image>(fitted(images, file));
  if (aligns) {
    const auto laid = std::make_shared<Image>(aligned(*with_own_pixels(depth), images, source, file));
    laid->version = next_version();
    depth = laid;
  }
  cache.fitted_depth = depth;
  cache.fitted_from = causes;
  return depth;
}

}  // namespace tyndall::io
