#include "io/tools/check_placement.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/shot/picture_points.h"

namespace tyndall::io {
namespace {

// An estimator's depth, and corners that are a pixel or two out, stay within these.
constexpr double kMostMisfit = 0.2;
constexpr double kMostSkew = 10;    // degrees
constexpr float kFaintest = 1e-4F;  // a third of the first 8-bit code

std::string label_of_item(std::string_view list, std::size_t index, const std::string& name) {
  return name.empty() ? item_key(list, index) : fmt::format("{} {}", list, name);
}

Finding judge_anchor(const Scene& scene, const Anchor& anchor) {
  if (std::ranges::min(anchor.at) < 0 || std::ranges::max(anchor.at) > 1)
    return {"it is outside the picture, and is passed over"};
  const std::optional<double> distance = distance_at(scene, anchor.at);
  if (distance && std::abs(*distance / anchor.distance - 1) < kMostMisfit)
    return {fmt::format("the fitted depth puts it at {:.3g}, for its distance of {:.3g}", *distance, anchor.distance)};
  return {fmt::format("the fitted depth puts it {}, for its distance of {:.3g}; check each anchor's point and distance",
                      distance ? fmt::format("at {:.3g}", *distance) : "in the sky", anchor.distance),
          true};
}

Finding judge_sheet(const Scene& scene, const SheetSource& source, const Card& card, bool is_opening) {
  const double depth = Frustum(scene).place_of(card.at(0.5, 0.5)).z;
  const std::string place = fmt::format("it is {:.3g} wide and {:.3g} high, at a depth of {:.3g}", length(card.across),
                                        length(card.up), depth);
  const double angle = std::acos(std::abs(dot(unit(card.across), unit(card.up)))) / kRadians;
  if (!(angle > 90 - kMostSkew)) {
    return {
        fmt::format("{}, but its sides meet at {:.0f} degrees; check its corners and the camera's lens", place, angle),
        true};
  }
  const std::optional<double> wall = is_opening ? depth_of_wall(source, scene) : std::nullopt;
  if (!wall) return {place};
  if (std::abs(depth / *wall - 1) < kMostMisfit) return {fmt::format("{}, on a wall at {:.3g}", place, *wall)};
  return {fmt::format("{}, but its wall is at {:.3g}; check its size or distance, and the depth's scale", place, *wall),
          true};
}

// By a trial render of its parts, in the shot's own air.
bool lights_anything(const Shot& shot, std::size_t index) {
  Scene scene = shot.scene();
  scene.lights.clear();
  for (std::size_t i = 0; i < shot.placed().origins.size(); ++i) {
    if (shot.placed().origins[i] == index) scene.lights.push_back(shot.scene().lights[i]);
  }
  scene.billboards = {};
  scene.beams.clear();
  Image light(shot.frame(), 3);
  Job job;
  job.pass = Pass::light;
  job.device = Device::cpu;
  Renderer().render(scene, {.quality = Quality::preview}, light.mutable_view(), job);
  return std::ranges::any_of(light.pixels, [](float value) { return value > kFaintest; });
}

Finding judge_aim(const Shot& shot, std::size_t index) {
  const Light& light = shot.placed().lights[index];
  const Double3 back = Pose(light.matrix).forward * -1;
  const double rise = std::asin(std::clamp(likely_up(shot.scene()) == UpAxis::z ? back.z : back.y, -1., 1.)) / kRadians;
  const std::string aim =
      fmt::format("it shines from {:.0f} degrees {} level, {} the camera", std::abs(rise), rise < 0 ? "below" : "above",
                  dot(back, Pose(shot.scene().camera.matrix).forward) > 0 ? "toward" : "away from");
  if (light.intensity * light.dimmer == 0 || lights_anything(shot, index)) return {aim};
  return {aim + ", but adds no light that shows; check its place, its intensity and what blocks it", true};
}

}  // namespace

std::vector<Finding> judge_placement(const Shot& shot) {
  const ShotFile& file = shot.file();
  const Placed& placed = shot.placed();
  std::vector<Finding> findings;
  const auto add = [&](std::string_view list, std::size_t index, const std::string& name, const Finding& finding) {
    findings.push_back({label_of_item(list, index, name) + ": " + finding.text, finding.wrong});
  };
  for (std::size_t i = 0; i < file.anchors.size(); ++i)
    add("anchor", i, file.anchors[i].name, judge_anchor(shot.scene(), file.anchors[i]));
  for (const bool is_opening : {true, false}) {
    const std::vector<Card>& cards = is_opening ? placed.openings : placed.cards;
    for (std::size_t i = 0; i < cards.size(); ++i) {
      const SheetSource& source = (is_opening ? file.openings : file.cards)[i];
      if (source.top_left == source.bottom_right) continue;
      add(is_opening ? "opening" : "card", i, source.name, judge_sheet(shot.scene(), source, cards[i], is_opening));
    }
  }
  for (std::size_t i = 0; i < placed.lights.size(); ++i) {
    const Aim& aim = file.lights[i].aim;
    if (aim.in_picture != Pair{} || aim.patch != Pair{}) add("light", i, placed.lights[i].name, judge_aim(shot, i));
  }
  return findings;
}

}  // namespace tyndall::io
