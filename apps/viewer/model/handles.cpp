#include "model/handles.h"

#include <algorithm>
#include <cmath>

#include "io/edit/values.h"
#include "model/placing.h"

namespace tyndall::viewer {
namespace {

using Kind = Handle::Kind;

constexpr int kAxisSteps = 200;
constexpr double kAngleArm = 0.15;  // of the picture's width
constexpr std::array<Pair, 4> kCardCorners = {{{0, 1}, {1, 1}, {1, 0}, {0, 0}}};

bool is_in_view(const Stage& stage, Double3 point, double margin) {
  const std::optional<Pair> at = stage.seen_at(point);
  return at && std::ranges::min(*at) > margin && std::ranges::max(*at) < 1 - margin;
}

bool is_visible(const Stage& stage, Double3 point) {
  if (!is_in_view(stage, point, 0.04)) return false;
  const std::optional<double> surface = stage.surface_depth(stage.seen_at(point).value_or(Pair{}));
  return stage.depth_of(point) < surface.value_or(2 * stage.typical_depth);
}

// The last point of a light's axis that the camera sees.
std::optional<Double3> landing_of(const Stage& stage, const Pose& pose) {
  const double reach = length(pose.position - stage.camera.pose.position) + 3 * stage.typical_depth;
  for (int i = 2 * kAxisSteps; i > 0; --i) {
    const Double3 point = pose.position + pose.forward * (reach * i / (2 * kAxisSteps));
    if (is_visible(stage, point)) return point;
  }
  return {};
}

Double3 surface_at(const Stage& stage, Pair at, double otherwise) {
  return stage.point_at(at, stage.surface_depth(at).value_or(otherwise));
}

// Where a light stands and lands.
std::array<Double3, 2> axis_of(const Stage& stage, std::size_t index, const std::optional<Double3>& aimed) {
  const std::string item = io::item_key("light", index);
  const Light& light = stage.shot.placed().lights[index];
  const Pose pose(light.matrix);
  if (stage.has(item + ".target")) return {pose.position, to_double3(stage.get<Vector>(item + ".target"))};
  if (stage.has(item + ".patch"))
    return {pose.position, surface_at(stage, stage.get<Pair>(item + ".patch"), stage.typical_depth)};
  if (aimed && length(unit(*aimed - pose.position) - pose.forward) < 2e-3) return {pose.position, *aimed};
  if (const auto landing = landing_of(stage, pose)) return {pose.position, *landing};
  const bool fills_space = light.type == LightType::sun && light.shadow.image.empty() && light.cookie.image.empty() &&
                           !stage.has(item + ".width");
  if (!fills_space) return {pose.position, pose.position + pose.forward * stage.typical_depth};
  // It may as well stand where its axis can be seen.
  const Double3 middle = surface_at(stage, {0.5, 0.8}, stage.typical_depth);
  return {middle - pose.forward * stage.typical_depth, middle};
}

Double3 lever_of(const Stage& stage, Double3 from, Double3 to, bool sun) {
  const Double3 arm = sun ? unit(from - to) * (0.6 * stage.typical_depth) : from - to;
  for (int i = kAxisSteps; i > kAxisSteps / 40; --i) {
    if (const Double3 point = to + arm * (1. * i / kAxisSteps); is_in_view(stage, point, 0.05)) return point;
  }
  return to + arm;
}

class Collector {
 public:
  explicit Collector(const Stage& stage) : stage_(stage) {}

  void add_light(std::size_t index, const std::optional<Double3>& aimed) {
    const std::string item = io::item_key("light", index);
    const LightType type = stage_.shot.placed().lights[index].type;
    const auto has = [&](const char* key) { return stage_.has(item + key); };
    const auto [from, to] = axis_of(stage_, index, aimed);
    const std::size_t first = handles.size();
    const bool swings = type == LightType::sun || (type == LightType::spot && !is_in_view(stage_, from, 0));
    if (has(".in_picture")) {
      handles.push_back({Kind::lamp, item, item + ".in_picture", stage_.get<Pair>(item + ".in_picture")});
    } else if (!has(".corner")) {
      add_point(swings ? Kind::lever : Kind::lamp, item, {},
                swings ? lever_of(stage_, from, to, type == LightType::sun) : from);
    }
    if (has(".patch")) {
      handles.push_back({Kind::aim, item, item + ".patch", stage_.get<Pair>(item + ".patch"), to});
    } else if (type == LightType::spot || (type == LightType::sun && !has(".in_picture"))) {
      add_point(Kind::aim, item, has(".in_picture") ? item + ".target" : "", to);
    }
    for (std::size_t i = first; i < handles.size(); ++i) {
      handles[i].from = from;
      handles[i].to = to;
      handles[i].is_main = i == first;
    }
  }

  void add_sheet(const std::string& item, const Card& card) {
    const bool in_picture = stage_.has(item + ".top_left");
    add_point(in_picture ? Kind::sheet : Kind::world, item, in_picture ? "" : item + ".center", card.at(0.5, 0.5));
    for (std::size_t i = 0; i < kCardCorners.size(); ++i) {
      const std::string key = item + "." + std::string(io::kCorners.at(i));
      const Double3 point = card.at(kCardCorners.at(i)[0], kCardCorners.at(i)[1]);
      if (const std::optional<Pair> at = in_picture ? stage_.get<Pair>(key) : stage_.seen_at(point))
        handles.push_back({in_picture ? Kind::picture : Kind::corner, item, key, *at, point, {}, {}, false});
    }
  }

  void add_rays() {
    const Radial& rays = stage_.shot.scene().radial;
    if (rays.origin == RayOrigin::light) return;
    if (rays.origin != RayOrigin::direction)
      return handles.push_back({Kind::picture, "rays", "rays.center", rays.center});
    const Pair at = {0.5 + kAngleArm * std::cos(rays.angle * kRadians),
                     0.5 - kAngleArm * std::sin(rays.angle * kRadians) * stage_.shot.frame().aspect()};
    handles.push_back({Kind::angle, "rays", "rays.angle", at});
  }

  void add_point(Kind kind, const std::string& item, const std::string& key, Double3 point) {
    if (const std::optional<Pair> at = stage_.seen_at(point)) handles.push_back({kind, item, key, *at, point});
  }

  std::vector<Handle> handles;

 private:
  const Stage& stage_;
};

const Card* card_of(const Stage& stage, const std::string& item) {
  const std::string list = list_of(item);
  const std::vector<Card>& cards = list == "card" ? stage.shot.placed().cards : stage.shot.placed().openings;
  return (list == "card" || list == "opening") && index_of(item) < cards.size() ? &cards[index_of(item)] : nullptr;
}

void resize(io::ShotText& text, const Stage& stage, const Card& card, const std::string& item, Pair to) {
  const HalfSpace plane = half_space(card.normal(), card.corner);
  const double at_eye = height_in(plane, stage.point_at(to, 0));
  const double depth = at_eye / (at_eye - height_in(plane, stage.point_at(to, 1)));
  const Double3 reach = stage.point_at(to, depth) - card.at(0.5, 0.5);
  const Pair size = {tidy(2 * std::abs(dot(reach, unit(card.across))), 4),
                     tidy(2 * std::abs(dot(reach, unit(card.up))), 4)};
  if (depth > 0 && std::ranges::min(size) > 1e-6 && std::ranges::max(size) < 1e9)
    io::assign(text, item + ".size", size, stage.frame);
}

std::optional<Double3> aim(io::ShotText& text, const Stage& stage, const Handle& handle, Pair to) {
  const Double3 point = surface_at(stage, to, stage.depth_of(handle.to));
  if (handle.key.empty()) {
    place_light(text, stage, handle.item, handle.from, point);
  } else if (handle.key.ends_with(".target")) {
    io::assign(text, handle.key, tidy(stage, point), stage.frame);
  } else if (stage.surface_depth(to)) {
    io::assign(text, handle.key, tidy(to), stage.frame);
  }
  return point;
}

// The part of a line that is before the camera.
void add_line(const Stage& stage, Double3 a, Double3 b, std::vector<Line>& lines) {
  const double near = 0.02 * stage.typical_depth;
  if (stage.depth_of(a) > stage.depth_of(b)) std::swap(a, b);
  const double from = stage.depth_of(a), to = stage.depth_of(b);
  if (from < near && to > near) a = a + (b - a) * ((near - from) / (to - from));
  const std::optional<Pair> start = stage.seen_at(a), end = stage.seen_at(b);
  if (start && end) lines.push_back({*start, *end});
}

// Through `place` of each of so many points round the unit circle.
template <class Place>
void add_ring(const Stage& stage, int points, Place place, std::vector<Line>& lines) {
  const auto point = [&](int i) {
    const double angle = (i + 0.5) * 360 / points * kRadians;
    const double radius = points == 4 ? std::numbers::sqrt2 : 1;
    return place(radius * std::cos(angle), radius * std::sin(angle));
  };
  for (int i = 0; i < points; ++i) add_line(stage, point(i), point(i + 1), lines);
}

constexpr int kRound = 48;

void add_ball(const Stage& stage, Double3 centre, const Axes& axes, std::vector<Line>& lines) {
  for (std::size_t i = 0; i < 3; ++i)
    add_ring(
        stage, kRound, [&](double u, double v) { return centre + axes.at(i) * u + axes.at((i + 1) % 3) * v; }, lines);
}

}  // namespace

std::string Handle::name() const {
  if (kind == Kind::aim) return item + ".aim";
  return is_main ? item : key;
}

std::vector<Handle> handles_of(const Stage& stage, const std::string& selected, const std::optional<Double3>& aimed) {
  Collector all(stage);
  const io::Shot& shot = stage.shot;
  if (shot.settings().method == Method::radial) all.add_rays();
  for (std::size_t i = 0; i < shot.placed().lights.size(); ++i) {
    if (!stage.lamps[i].is_fixture) all.add_light(i, aimed);
  }
  for (std::size_t i = 0; i < shot.placed().openings.size(); ++i)
    all.add_sheet(io::item_key("opening", i), shot.placed().openings[i]);
  for (std::size_t i = 0; i < shot.placed().cards.size(); ++i)
    all.add_sheet(io::item_key("card", i), shot.placed().cards[i]);
  for (const char* key : {".center", ".position"}) {
    const bool is_point = list_of(selected) == "volume" || list_of(selected) == "beam";
    if (is_point && stage.has(selected + key))
      all.add_point(Kind::world, selected, selected + key, to_double3(stage.get<Vector>(selected + key)));
  }
  if (stage.has(selected + ".at"))
    all.handles.push_back({Kind::picture, selected, selected + ".at", stage.get<Pair>(selected + ".at")});
  std::erase_if(all.handles, [&](const Handle& handle) { return !handle.is_main && handle.item != selected; });
  return all.handles;
}

std::optional<Double3> drag(io::ShotText& text, const Stage& stage, const Handle& handle, Pair to, double push) {
  const auto assign = [&](const std::string& key, const Value& value) { io::assign(text, key, value, stage.frame); };
  const Double3 point = stage.point_at(to, stage.depth_of(handle.point) * push);
  switch (handle.kind) {
    case Kind::aim: return aim(text, stage, handle, to);
    case Kind::lever:
      place_light(text, stage, handle.item, handle.to + unit(point - handle.to) * length(handle.from - handle.to),
                  handle.to);
      return handle.to;
    case Kind::lamp:
      if (handle.key.empty()) {
        place_light(text, stage, handle.item, point, handle.to);
        return handle.to;
      }
      if (const std::string key = handle.item + ".distance"; stage.has(key))
        assign(key, tidy(stage.get<double>(key) * push, 4));
      [[fallthrough]];
    case Kind::picture:
      assign(handle.key, tidy(to));
      if (handle.item == "rays") text.erase("rays.origin");
      break;
    case Kind::world: assign(handle.key, tidy(stage, point)); break;
    case Kind::sheet:
      for (const std::string_view corner : io::kCorners) {
        const std::string key = handle.item + "." + std::string(corner);
        const Pair at = stage.get<Pair>(key);
        assign(key, tidy(Pair{at[0] + to[0] - handle.at[0], at[1] + to[1] - handle.at[1]}));
      }
      break;
    case Kind::corner: resize(text, stage, *card_of(stage, handle.item), handle.item, to); break;
    case Kind::angle:
      const double degrees = std::atan2(0.5 - to[1], (to[0] - 0.5) * stage.shot.frame().aspect()) / kRadians;
      assign(handle.key, std::round(10 * (degrees < 0 ? degrees + 360 : degrees)) / 10);
  }
  return {};
}

std::vector<Line> frustum_lines(const Stage& stage, std::size_t light) {
  const Light& lamp = stage.shot.placed().lights[light];
  const auto [from, to] = axis_of(stage, light, {});
  std::vector<Line> lines;
  if (lamp.type == LightType::point) {
    const double radius = std::isfinite(lamp.reach) ? lamp.reach : stage.typical_depth / 20;
    add_ball(stage, from, {kWorldAxes[0] * radius, kWorldAxes[1] * radius, kWorldAxes[2] * radius}, lines);
    return lines;
  }
  Frustum frustum(lamp);
  frustum.pose.position = from;
  const double far = std::min(lamp.far, dot(to - from, frustum.pose.forward));
  const bool round = lamp.shape == Shape::round || (lamp.shape == Shape::automatic && lamp.type == LightType::spot);
  for (const double depth : {lamp.near, far})
    add_ring(stage, round ? kRound : 4, [&](double u, double v) { return frustum.point_at({u, v, depth}); }, lines);
  const double edge = round ? 1 / std::numbers::sqrt2 : 1;
  for (const double u : {-edge, edge}) {
    for (const double v : {-edge, edge})
      add_line(stage, frustum.point_at({u, v, lamp.near}), frustum.point_at({u, v, far}), lines);
  }
  return lines;
}

std::vector<Line> outline_of(const Stage& stage, const std::string& item) {
  std::vector<Line> lines;
  if (const Card* card = card_of(stage, item))
    add_ring(stage, 4, [&](double u, double v) { return card->at((u + 1) / 2, (v + 1) / 2); }, lines);
  if (list_of(item) != "volume" || index_of(item) >= stage.shot.scene().volumes.size()) return lines;
  const Volume& volume = stage.shot.scene().volumes[index_of(item)];
  const Double3 centre = to_double3(volume.center);
  Axes axes = turned_axes(volume.rotation);
  for (std::size_t i = 0; i < 3; ++i) axes.at(i) = axes.at(i) * (volume.size.at(i) / 2);
  if (volume.shape == VolumeShape::sphere) add_ball(stage, centre, axes, lines);
  for (std::size_t i = 0; i < 12 && volume.shape == VolumeShape::box; ++i) {
    const Double3 middle =
        centre + axes.at((i + 1) % 3) * (i % 2 == 0 ? 1 : -1) + axes.at((i + 2) % 3) * (i < 6 ? 1 : -1);
    add_line(stage, middle - axes.at(i % 3), middle + axes.at(i % 3), lines);
  }
  return lines;
}

}  // namespace tyndall::viewer
