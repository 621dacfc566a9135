#include "io/shot/picture_points.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/text.h"
#include "render/viewpoint.h"
#include "shadows/bitmap.h"

namespace tyndall::io {
namespace {

using Corners = std::array<Double3, 4>;  // in the order of Corner

Double3 point_at(const Frustum& camera, Pair at, double depth) {
  return camera.point_at({2 * at[0] - 1, 1 - 2 * at[1], depth});
}

std::array<Pair, 4> corners_of(const SheetSource& sheet) {
  return {sheet.top_left, sheet.top_right, sheet.bottom_right, sheet.bottom_left};
}

// As a depth, which may be negative or infinite.
double crossing(const Frustum& camera, Pair at, const HalfSpace& plane) {
  const double at_eye = height_in(plane, point_at(camera, at, 0));
  return at_eye / (at_eye - height_in(plane, point_at(camera, at, 1)));
}

// Of the nine pixels at a point, which no stray one can move.
template <class Read>
float median_at(const Rect& picture, Pair at, Read read) {
  std::array<float, 9> values{};
  for (int k = 0; k < 9; ++k) {
    values.at(k) = read(picture.x + static_cast<int>(std::floor(at[0] * picture.width)) + k % 3 - 1,
                        picture.y + static_cast<int>(std::floor(at[1] * picture.height)) + k / 3 - 1);
  }
  std::ranges::sort(values);
  return values[4];
}

Double3 surface_at(const std::string& key, const Scene& scene, Pair at, const char* remedy) {
  const Viewpoint view(scene);
  const float depth = median_at(display_window_of(scene.plate), at, [&](int x, int y) { return view.depth(x, y); });
  if (depth >= kSkyDepth) throw InvalidParameter(key, std::string("the depth pass has only sky there; ") + remedy);
  return point_at(Frustum(scene), at, depth);
}

Card card_through(const Corners& corners) {
  const auto& [top_left, top_right, bottom_right, bottom_left] = corners;
  const Double3 across = (top_right - top_left + bottom_right - bottom_left) * 0.5;
  const Double3 up = (top_left - bottom_left + top_right - bottom_right) * 0.5;
  return {(top_left + top_right + bottom_right + bottom_left) * 0.25 - (across + up) * 0.5, across, up};
}

// A rectangle's diagonals have one middle, which fixes its corners' depths but for a common factor.
Corners parallelogram_at_depth_one(const Frustum& camera, const std::array<Pair, 4>& seen) {
  const auto area = [&](std::size_t i) {  // of the triangle that leaves a corner out
    const auto& [a, b, c] = std::tie(seen[(i + 1) % 4], seen[(i + 2) % 4], seen[(i + 3) % 4]);
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]);
  };
  Corners corners{};
  for (std::size_t i = 0; i < 4; ++i) {
    const double depth = 2 * area(i) / (area(0) + area(2));
    if (!(depth > 1e-6))
      throw Error("its corners must go round it in order: top left, top right, bottom right, bottom left");
    corners[i] = point_at(camera, seen[i], camera.parallel ? 1 : depth);
  }
  return corners;
}

// The depth pass may look through a window, so its wall is measured just outside the corners.
Corners on_wall(const std::string& key, const Scene& scene, const std::array<Pair, 4>& seen) {
  Corners wall{};
  for (std::size_t i = 0; i < 4; ++i) {
    const Pair& opposite = seen[(i + 2) % 4];
    const Pair outside = {std::lerp(seen[i][0], opposite[0], -0.08), std::lerp(seen[i][1], opposite[1], -0.08)};
    wall[i] = surface_at(key, scene, outside, "set its distance or its size");
  }
  const Card plane = card_through(wall);
  const Frustum camera(scene);
  for (std::size_t i = 0; i < 4; ++i)
    wall[i] = point_at(camera, seen[i], crossing(camera, seen[i], half_space(plane.normal(), plane.corner)));
  return wall;
}

const Card& opening_of(const ShotFile& shot, const std::string& prefix, const Aim& aim,
                       std::span<const Card> openings) {
  const auto named = std::ranges::find(shot.openings, aim.opening, &SheetSource::name);
  if (aim.opening.empty() ? openings.size() == 1 : named != shot.openings.end()) {
    return openings[aim.opening.empty() ? 0 : named - shot.openings.begin()];
  }
  if (openings.empty()) throw InvalidParameter(prefix + "corner", "is that of an opening; add an [[opening]]");
  std::vector<std::string> names;
  names.reserve(shot.openings.size());
  for (const SheetSource& opening : shot.openings) names.push_back(fmt::format("\"{}\"", opening.name));
  throw InvalidParameter(prefix + "opening", "must be the name of an opening; theirs are " + join(names));
}

// On the ground if there is one, and otherwise on the depth pass.
Double3 patch_at(const std::string& key, const ShotFile& shot, const Scene& scene, Pair at) {
  const auto ground = ground_of(shot);
  if (!ground) return surface_at(key, scene, at, "put it on a surface");
  const Frustum camera(scene);
  const double depth = crossing(camera, at, *ground);
  if (height_in(*ground, camera.pose.position) <= 0)
    throw InvalidParameter("ground.height", "must be below the camera; with no pose, that is at 0");
  if (!(depth > 0 && depth < kStoredSky)) throw InvalidParameter(key, "is above the horizon; put it on the ground");
  return point_at(camera, at, depth);
}

}  // namespace

std::optional<HalfSpace> ground_of(const ShotFile& shot) {
  if (!shot.setup.ground) return {};
  if (shot.setup.up == UpAxis::none)
    throw InvalidParameter("ground.height", R"(needs the world's up axis; set world.up to "y" or "z")");
  return HalfSpace{to_vector(kWorldAxes.at(static_cast<std::size_t>(shot.setup.up))), -*shot.setup.ground};
}

bool is_in_picture(const Document& document, const std::string& prefix) {
  return std::ranges::any_of(kCorners,
                             [&](std::string_view key) { return document.find(prefix + std::string(key)) != nullptr; });
}

Card place_sheet(const Document& document, const std::string& prefix, const SheetSource& sheet, const Scene& scene,
                 bool has_walls) {
  const auto typed = [&](std::string_view key) { return document.find(prefix + std::string(key)) != nullptr; };
  if (!is_in_picture(document, prefix)) {
    if (!typed("center"))
      throw InvalidParameter(prefix + "center", "is missing; add it, or four corners in the picture");
    const auto [x, y, z] = turned_axes(sheet.rotation);
    return {to_double3(sheet.center) - (x * sheet.size[0] + y * sheet.size[1]) * 0.5, x * sheet.size[0],
            y * sheet.size[1]};
  }
  for (const std::string_view corner : kCorners) {
    if (!typed(corner)) throw InvalidParameter(prefix + std::string(corner), "is missing; all four corners are needed");
  }
  const Frustum camera(scene);
  const std::array seen = corners_of(sheet);
  Corners corners = on_behalf_of(prefix + "top_left", [&] { return parallelogram_at_depth_one(camera, seen); });
  if (sheet.distance == 0 && (!typed("size") || camera.parallel)) {
    if (!has_walls)
      throw InvalidParameter(prefix + "distance",
                             "is missing, and no depth pass tells it; add it, or the width as `size`");
    return card_through(on_wall(prefix + "distance", scene, seen));
  }
  const double distance = sheet.distance > 0 ? sheet.distance : sheet.size[0] / length(card_through(corners).across);
  for (std::size_t i = 0; i < 4; ++i) corners[i] = point_at(camera, seen[i], distance * camera.place_of(corners[i]).z);
  return card_through(corners);
}

std::optional<double> distance_at(const Scene& scene, Pair at) {
  try {
    return length(surface_at({}, scene, at, "") - point_at(Frustum(scene), at, 0));
  } catch (const InvalidParameter&) {
    return {};
  }
}

std::optional<double> depth_of_wall(const SheetSource& sheet, const Scene& scene) {
  try {
    return Frustum(scene).place_of(card_through(on_wall({}, scene, corners_of(sheet))).at(0.5, 0.5)).z;
  } catch (const InvalidParameter&) {
    return {};
  }
}

Matrix aim_light(const Document& document, const ShotFile& shot, std::size_t index, const Scene& scene,
                 std::span<const Card> openings) {
  const std::string prefix = light_prefix(index);
  const auto typed = [&](const char* key) { return document.find(prefix + key) != nullptr; };
  const Aim& aim = shot.lights[index].aim;
  const Placement& placement = shot.lights[index].placement;
  const Frustum camera(scene);
  const bool sun = shot.scene.lights[index].type == LightType::sun;
  if (!typed("position") && !typed("in_picture") && !typed("corner")) {
    throw InvalidParameter(prefix + "patch",
                           "needs a place for the light to come from: a position, `in_picture` or a corner");
  }
  if (!sun && !typed("position") && aim.distance == 0)
    throw InvalidParameter(prefix + "distance", "is missing; a lamp needs it");
  if (typed("rotation") || typed("pan") || typed("tilt") || (typed("corner") && !typed("patch"))) {
    throw InvalidParameter(prefix + "patch", "is missing; a light that is placed by the picture is aimed by a patch");
  }

  Double3 to = typed("target") ? to_double3(placement.target) : point_at(camera, aim.in_picture, 0);
  if (typed("patch")) to = patch_at(prefix + "patch", shot, scene, aim.patch);

  Double3 from = to_double3(placement.position);
  if (typed("in_picture")) {
    const Double3 eye = point_at(camera, aim.in_picture, 0);
    // A sun is in one direction from everywhere, so a target only moves its picture.
    from = (sun ? to : eye) + unit(point_at(camera, aim.in_picture, 1) - eye) * (aim.distance > 0 ? aim.distance : 100);
  } else if (typed("corner")) {
    const Card& opening = opening_of(shot, prefix, aim, openings);
    const auto corner = static_cast<int>(aim.corner);
    const Double3 through = opening.at(corner == 1 || corner == 2 ? 1 : 0, corner < 2 ? 1 : 0);
    const Double3 back =
        unit(through - to) * (aim.distance > 0 ? aim.distance : 10 * length(opening.across + opening.up));
    from = (sun ? opening.at(0.5, 0.5) : through) + back;
    to = from - back;
  }
  return matrix_from_target(to_vector(from), to_vector(to), likely_up(scene), is_mirrored(scene.camera.matrix));
}

Image fit_to_anchors(const Image& depth, DepthKind kind, const Frustum& camera, std::span<const Anchor> anchors) {
  if (kind != DepthKind::inverse && kind != DepthKind::z)
    throw Error(R"(anchors fit depth of the kind "inverse" or "z")");
  const ImageView stored = depth.view();
  const auto read = [&](int x, int y) {
    const float value = *stored.at(std::clamp(x, 0, stored.width - 1), std::clamp(y, 0, stored.height - 1));
    return std::isnan(value) ? 0 : value;
  };
  // Sums for least squares, weighted so that each anchor's relative error counts alike.
  double weights = 0, xs = 0, ys = 0, xxs = 0, xys = 0;
  int count = 0;
  bool zero_is_sky = std::ranges::count(depth.pixels, 0.F) > 0.002 * static_cast<double>(depth.pixels.size());
  for (const auto& [name, at, distance] : anchors) {
    if (std::ranges::min(at) < 0 || std::ranges::max(at) > 1) continue;
    const double x = median_at(depth.frame.picture(), at, read);
    const double planar = distance / length(point_at(camera, at, 1) - point_at(camera, at, 0));
    const double y = kind == DepthKind::inverse ? 1 / planar : planar;
    const double weight = 1 / (y * y);
    zero_is_sky = zero_is_sky && x != 0;
    weights += weight;
    xs += weight * x;
    ys += weight * y;
    xxs += weight * x * x;
    xys += weight * x * y;
    ++count;
  }
  if (count < 2) throw Error(fmt::format("two anchors must be in the picture, and {} is", count == 0 ? "none" : "one"));
  const double spread = weights * xxs - xs * xs;
  if (!(spread > 1e-10 * xs * xs))
    throw Error("the depth pass has one value at all the anchors; put one near and one far");
  const double gain = (weights * xys - xs * ys) / spread;
  if (!(gain > 0))
    throw Error("the depth pass has the anchors in the other order of distance; check them, and plate.depth.kind");
  const double offset = (ys - gain * xs) / weights;

  Image fitted = depth;
  for (float& value : fitted.pixels) {
    if (value != 0 || !zero_is_sky) value = single(gain * value + offset);
  }
  fitted.version = next_version();
  return fitted;
}

}  // namespace tyndall::io
