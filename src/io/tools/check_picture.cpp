#include "io/tools/check_picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "io/camera/pose.h"
#include "io/tools/check.h"
#include "io/tools/sheet.h"
#include "optics/frustum.h"

namespace tyndall::io {
namespace {

using Rgb = std::array<float, 3>;

constexpr int kPoints = 200'000;
constexpr Rgb kSky = {0.01F, 0.015F, 0.04F};
constexpr Rgb kPlacedColor = {0, 1, 0.6F};
constexpr auto kLightColors = std::to_array<Rgb>({{1, 0.7F, 0}, {0, 0.7F, 1}, {1, 0.1F, 0.8F}, {0.3F, 1, 0.1F}});
// By Match. Red and blue, unlike red and green, are told apart by nearly everyone.
constexpr auto kMatchColors =
    std::to_array<Rgb>({{0.25F, 0.25F, 0.25F}, {0.06F, 0.06F, 0.06F}, {0.08F, 0.4F, 1}, {1, 0.03F, 0.01F}});

// A picture of the world from one viewpoint.
class Panel {
 public:
  Panel(const Viewpoint& view, double aspect)
      : image(black_image(plain_frame(kPanelWidth, panel_height(aspect)), 3)),
        view_(view),
        across_(1. * image.width() / view.width()),
        down_(1. * image.height() / view.height()) {}

  // With paint(sighting) where the viewpoint sees a surface.
  template <class Paint>
  void fill(Paint paint) {
    for (int y = 0; y < image.height(); ++y) {
      for (int x = 0; x < image.width(); ++x) {
        const int column = static_cast<int>((x + 0.5) / across_);
        const int row = static_cast<int>((y + 0.5) / down_);
        const Sighting surface = sight(view_, column, row);
        const Rgb color = surface.depth < kSkyDepth ? paint(surface) : kSky;
        std::ranges::copy(color, image.mutable_view().at(x, y));
      }
    }
  }

  void plot(Double3 point, const Rgb& color) {
    const Double3 place = view_.place_of(point);
    const double x = (place.x + 0.5) * across_;
    const double y = (place.y + 0.5) * down_;
    if (!((place.z > 0 || view_.parallel()) && x >= 0 && y >= 0 && x < image.width() && y < image.height())) return;
    std::ranges::copy(color, image.mutable_view().at(static_cast<int>(x), static_cast<int>(y)));
  }

  void line(Double3 from, Double3 to, const Rgb& color) {
    constexpr int kDots = 8000;
    for (int i = 0; i <= kDots; ++i) plot(from + (to - from) * (1. * i / kDots), color);
  }

  // The edges of what another viewpoint sees, out to a depth.
  void outline(const Viewpoint& other, double depth, const Rgb& color) {
    const auto corner = [&](int k, double z) {
      return other.point_at({(k + 1) / 2 % 2 * other.width() - 0.5, k / 2 % 2 * other.height() - 0.5, z});
    };
    for (int k = 0; k < 4; ++k) {
      line(corner(k, 0), corner(k, depth), color);
      line(corner(k, 0), corner(k + 1, 0), color);
      line(corner(k, depth), corner(k + 1, depth), color);
    }
  }

  Image image;

 private:
  Viewpoint view_;
  double across_;
  double down_;
};

// Of all sky.
ImageView empty_view(int width, int height) {
  static constexpr std::array<float, 3> kNothing = {};
  return {kNothing.data(), width, height, 3, 0, 0};
}

// The depths, from `other`, within which lie all but the outliers of the points.
Pair span_of(const std::vector<Double3>& points, const Viewpoint& other) {
  std::vector<double> depths;
  depths.reserve(points.size());
  for (const Double3& point : points) depths.push_back(std::max(other.place_of(point).z, 0.));
  std::ranges::sort(depths);
  return {depths[depths.size() / 100], depths[depths.size() * 95 / 100]};
}

// An orthographic camera that looks down on the scene, with the camera's view running up the picture.
Scene plan_of(const Scene& scene, std::vector<Double3> points, double far, int height) {
  const Pose eye(scene.camera.matrix);
  const Double3 up = likely_up(scene) == UpAxis::z ? Double3{0, 0, 1} : Double3{0, 1, 0};
  const Double3 level = eye.right - up * dot(eye.right, up);
  const Double3 right = length(level) > 1e-3 ? unit(level) : Double3{1, 0, 0};
  const Double3 ahead = cross(up, right) * (is_mirrored(scene.camera.matrix) ? -1 : 1);
  std::erase_if(points, [&](Double3 point) { return dot(point - eye.position, eye.forward) > far; });
  points.push_back(eye.position);
  for (const Light& light : scene.lights) points.push_back(Pose(light.matrix).position);
  const auto bounds = [&](Double3 axis) {
    const auto [a, b] = std::ranges::minmax(points, {}, [&](Double3 point) { return dot(point, axis); });
    return Pair{dot(a, axis), dot(b, axis)};
  };
  const Pair x = bounds(right);
  const Pair y = bounds(ahead);
  Scene plan;
  plan.plate.depth.image = empty_view(kPanelWidth, height);
  plan.camera.type = CameraType::orthographic;
  plan.camera.width = 1.1 * std::max({x[1] - x[0], (y[1] - y[0]) * kPanelWidth / height, 1e-6});
  plan.camera.matrix = matrix_from(right * ((x[0] + x[1]) / 2) + ahead * ((y[0] + y[1]) / 2), right, ahead, up * -1);
  return plan;
}

bool has_shaft(const Shot& shot, std::size_t light) {
  return !shot.placed().openings.empty() && shot.file().lights[light].aim.patch != Pair{};
}

std::array<Double3, 4> corners_of_card(const Card& card) {
  return {card.at(0, 0), card.at(1, 0), card.at(1, 1), card.at(0, 1)};
}

// Where a light's ray through a point next meets the depth pass from the front, or else `reach` further on.
Double3 landing(const Viewpoint& camera, const Light& light, Double3 through, double reach) {
  constexpr int kSteps = 1000;
  const Pose pose(light.matrix);
  const Double3 step = (light.type == LightType::sun ? pose.forward : unit(through - pose.position)) * (reach / kSteps);
  bool was_before = false;
  for (int i = 0; i < kSteps; ++i, through = through + step) {
    const Double3 place = camera.place_of(through);
    if (!(place.z > 0 && std::abs(place.x) + std::abs(place.y) < 1e6)) break;
    const double share = place.z / camera.depth(static_cast<int>(place.x), static_cast<int>(place.y));
    // Far behind a surface, it has only passed out of sight.
    if (was_before && share >= 1 && share < 1.05) break;
    was_before = was_before || share < 0.95;
  }
  return through;
}

// Rectangles, anchors, and the shafts of lights that are aimed through an opening by a patch.
void draw_placement(const Shot& shot, double reach, Panel& panel) {
  const Placed& placed = shot.placed();
  const Viewpoint camera(shot.scene());
  for (const Card& card : std::array{placed.openings, placed.cards} | std::views::join) {
    const std::array corners = corners_of_card(card);
    for (std::size_t k = 0; k < 4; ++k) panel.line(corners.at(k), corners.at((k + 1) % 4), kPlacedColor);
  }
  const Frustum lens(shot.scene());
  for (const auto& [name, at, distance] : shot.file().anchors) {
    const auto point = [&](double depth) { return lens.point_at({2 * at[0] - 1, 1 - 2 * at[1], depth}); };
    const Double3 place = point(distance / length(point(1) - point(0)));
    for (const Double3 arm : {lens.pose.right, lens.pose.up, lens.pose.forward})
      panel.line(place - arm * (0.02 * distance), place + arm * (0.02 * distance), kPlacedColor);
  }
  for (std::size_t i = 0; i < placed.lights.size(); ++i) {
    if (!has_shaft(shot, i)) continue;
    for (const Double3& corner : placed.openings | std::views::transform(corners_of_card) | std::views::join)
      panel.line(corner, landing(camera, placed.lights[i], corner, reach), kLightColors.at(i % kLightColors.size()));
  }
}

}  // namespace

Image check_picture(const Shot& shot) {
  Scene scene = shot.scene();
  scene.lights = shot.placed().lights;
  const Viewpoint camera(scene);
  const double aspect = scene.plate.pixel_aspect * camera.width() / camera.height();
  std::vector<Double3> points;
  for (const Sighting& surface : survey_surfaces(camera, kPoints)) points.push_back(surface.point);
  if (points.empty()) points.push_back(camera.point_at({0, 0, 1}));
  const Pair span = span_of(points, camera);
  const auto shaded = [&](Rgb color, double depth) {
    const double t = std::clamp(std::log(depth / span[0]) / std::log(1.001 * span[1] / span[0]), 0., 1.);
    for (float& part : color) part *= static_cast<float>(std::pow(1 - 0.7 * t, 2.2));
    return color;
  };

  Panel depth(camera, aspect);
  depth.fill([&](const Sighting& surface) { return shaded({0.6F, 0.6F, 0.6F}, surface.depth); });
  // A light that is aimed through an opening may stand far off, and would shrink the plan.
  Scene framed = scene;
  framed.lights.clear();
  for (std::size_t i = 0; i < scene.lights.size(); ++i) {
    if (!has_shaft(shot, i)) framed.lights.push_back(scene.lights[i]);
  }
  Panel plan(Viewpoint(plan_of(framed, points, span[1], depth.image.height())), aspect);
  for (const Double3& point : points) plan.plot(point, {0.2F, 0.2F, 0.2F});
  plan.outline(camera, span[1], {1, 1, 1});
  draw_placement(shot, span[1], depth);
  draw_placement(shot, span[1], plan);

  std::vector<Layer> panels(2);
  for (std::size_t i = 0; i < scene.lights.size(); ++i) {
    Light light = scene.lights[i];
    const bool has_map = !light.shadow.image.empty();
    if (light.type == LightType::point || (has_shaft(shot, i) && !has_map)) continue;
    if (!has_map) light.shadow = {empty_view(1, 1)};
    const Viewpoint lamp(light);
    const double reach = std::max(span_of(points, lamp)[1], span[0]);
    const Rgb& color = kLightColors.at(i % kLightColors.size());
    depth.outline(lamp, reach, color);
    plan.outline(lamp, reach, color);
    if (!has_map || panels.size() == kMostPanels) continue;

    Panel meeting(camera, aspect);
    meeting.fill([&](const Sighting& surface) {
      const Match found = match(surface, lamp);
      const Rgb& paint = kMatchColors.at(static_cast<std::size_t>(found));
      return found == Match::conflicts ? paint : shaded(paint, std::sqrt(surface.depth * span[0]));
    });
    for (const Sighting& surface : survey_surfaces(lamp, kPoints)) {
      if (match(surface, camera) == Match::conflicts) meeting.plot(surface.point, kMatchColors.back());
    }
    meeting.outline(lamp, reach, color);
    panels.push_back({light_label(scene, i) + ": blue agrees, red disagrees, dark is shadow", meeting.image});
  }
  panels[0] = {fmt::format("depth from {:.3g} (light) to {:.3g} (dark), with the lights' frusta", span[0], span[1]),
               depth.image};
  panels[1] = {"from above, with the camera in white", plan.image};
  return make_sheet(panels);
}

}  // namespace tyndall::io
