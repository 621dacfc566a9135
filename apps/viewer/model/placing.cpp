#include "model/placing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/edit/values.h"
#include "io/text.h"
#include "optics/air.h"

namespace tyndall::viewer {
namespace {

double rounded(double number, double decimals) {
  const double scale = std::pow(10., std::abs(decimals));
  return decimals < 0 ? std::round(number / scale) * scale : std::round(number * scale) / scale;
}

Matrix tidy(const Stage& stage, const Pose& pose) {
  const auto axis = [](Double3 a) { return Double3{rounded(a.x, 7), rounded(a.y, 7), rounded(a.z, 7)}; };
  return matrix_from(to_double3(viewer::tidy(stage, pose.position)), axis(pose.right), axis(pose.up),
                     axis(pose.forward));
}

// By the shortest way.
Pose swung(Pose pose, Double3 forward) {
  const Double3 axis = cross(pose.forward, forward);
  const double degrees = std::atan2(length(axis), dot(pose.forward, forward)) / kRadians;
  const Double3 about = length(axis) > 1e-12 ? unit(axis) : pose.up;
  for (Double3* each : {&pose.right, &pose.up, &pose.forward}) *each = turned(*each, about, degrees);
  return pose;
}

// The turns about X, Y and Z that make a pose, when they are taken in the order of three letters.
Vector rotation_of(const Pose& pose, std::string_view order) {
  const std::array columns = {to_vector(pose.right), to_vector(pose.up), to_vector(pose.forward * -1)};
  const int i = order[0] - 'x', j = order[1] - 'x', k = order[2] - 'x';
  const double sign = (i + 1) % 3 == j ? 1 : -1;
  Vector degrees{};
  degrees.at(i) = std::atan2(sign * columns.at(j).at(k), columns.at(k).at(k));
  degrees.at(j) = std::asin(std::clamp(-sign * columns.at(i).at(k), -1., 1.));
  degrees.at(k) = std::atan2(sign * columns.at(i).at(j), columns.at(i).at(i));
  for (double& angle : degrees) angle = rounded(angle / kRadians, 3);
  return degrees;
}

// Of the two ways that a head can point there, the one nearer to where it was.
Pair pan_and_tilt(Double3 forward, UpAxis up, Pair before) {
  const Double3 way = up == UpAxis::z ? forward : Double3{forward.x, -forward.z, forward.y};
  const double sign = before[1] < 0 ? -1 : 1;
  const double pan = std::atan2(-sign * way.x, sign * way.y) / kRadians;
  return {rounded(before[0] + std::remainder(pan - before[0], 360), 2),
          rounded(sign * std::acos(std::clamp(-way.z, -1., 1.)) / kRadians, 2)};
}

// Types what the light has from a header, a model or a .chan file.
void cut_loose(io::ShotText& text, const Stage& stage, const std::string& item) {
  if (!text.has(item + ".from") && !io::needs_header(stage.document, item + ".")) return;
  const Light& light = stage.shot.placed().lights[index_of(item)];
  for (const auto& [member, info] : light_parameters()) {
    const std::string key = item + "." + std::string(info.key);
    Value value = info.key == "matrix" ? tidy(stage, Pose(light.matrix)) : member.get(light);
    if (auto* number = std::get_if<double>(&value)) *number = viewer::tidy(*number, 7);
    if (auto* color = std::get_if<Color>(&value))
      *color = {rounded((*color)[0], 6), rounded((*color)[1], 6), rounded((*color)[2], 6)};
    const bool is_default = info.key != "matrix" && io::to_toml(value, info) == io::to_toml(member.get({}), info);
    if (!is_default && !text.has(key)) io::assign(text, key, value, stage.frame);
  }
  text.erase(item + ".node");
}

std::string free_name(const io::ShotText& text, const std::string& list, std::string stem) {
  const io::Document document({}, text.text());
  const auto is_taken = [&](const std::string& name) {
    for (std::size_t i = 0; i < document.count(list); ++i) {
      if (label_of(document, io::item_key(list, i)) == name) return true;
    }
    return false;
  };
  if (!is_taken(stem)) return stem;
  if (const std::size_t bar = stem.rfind('_'); bar != std::string::npos && io::to_number(stem.substr(bar + 1)))
    stem.resize(bar);
  int number = 2;
  while (is_taken(fmt::format("{}_{}", stem, number))) ++number;
  return fmt::format("{}_{}", stem, number);
}

std::string add_named(io::ShotText& text, const std::string& list, const std::string& stem) {
  const std::string name = free_name(text, list, stem);
  const std::string item = text.add_item(list);
  io::assign(text, item + ".name", name, 0);
  return item;
}

// The irradiance at which a beam that is a quarter of the view's depth across shows well.
double fair_irradiance(const Stage& stage) {
  const Scene& scene = stage.shot.scene();
  const double share = extinction_of(scene.medium) * stage.typical_depth / 4 * scene.look.brightness;
  return share > 0 ? 2.5 / share : 5;
}

}  // namespace

double tidy(double number, int digits) {
  return std::isnormal(number) ? rounded(number, digits - 1 - std::floor(std::log10(std::abs(number)))) : number;
}

Vector tidy(const Stage& stage, Double3 point) {
  const double decimals = 4 - std::ceil(std::log10(stage.typical_depth));
  return {rounded(point.x, decimals), rounded(point.y, decimals), rounded(point.z, decimals)};
}

Pair tidy(Pair at) { return {rounded(at[0], 4), rounded(at[1], 4)}; }

void place_light(io::ShotText& text, const Stage& stage, const std::string& item, Double3 from, Double3 to) {
  if (length(to - from) < 1e-2 * stage.typical_depth) return;
  const auto has = [&](const char* key) { return stage.has(item + key); };
  const auto assign = [&](const char* key, const Value& value) { io::assign(text, item + key, value, stage.frame); };
  const Light& light = stage.shot.placed().lights[index_of(item)];
  Pose pose(light.matrix);
  const bool moves = length(from - pose.position) > 0;
  if (light.type != LightType::point) pose = swung(pose, unit(to - from));
  pose.position = from;
  if (!has(".position")) {
    cut_loose(text, stage, item);
    return assign(".matrix", tidy(stage, pose));
  }
  if (moves) assign(".position", tidy(stage, from));
  if (light.type == LightType::point) return;
  if (has(".target")) {
    if (length(to - to_double3(stage.get<Vector>(item + ".target"))) > 0) assign(".target", tidy(stage, to));
  } else if (has(".rotation")) {
    const std::size_t order = std::max<std::size_t>(stage.get<Choice>(item + ".rotation_order").index, 1);
    assign(".rotation", rotation_of(pose, io::find_key("light.rotation_order").info.choices[order]));
    if (!text.has(item + ".rotation_order")) assign(".rotation_order", Choice{order});
  } else if (has(".pan") || has(".tilt")) {
    const Pair before = {stage.get<double>(item + ".pan"), stage.get<double>(item + ".tilt")};
    const auto [pan, tilt] = pan_and_tilt(pose.forward, stage.shot.file().setup.up, before);
    assign(".pan", pan);
    assign(".tilt", tilt);
  }
}

bool has_casters(const Stage& stage) {
  const io::ShotFile& file = stage.shot.file();
  return file.meshes.size() + file.cards.size() + file.openings.size() + file.mattes.size() > 0;
}

void drop_fixed_map(io::ShotText& text, const Stage& stage, const std::string& item, bool estimate) {
  cut_loose(text, stage, item);
  const Light& light = stage.shot.placed().lights[index_of(item)];
  const auto assign = [&](const char* key, const Value& value) { io::assign(text, item + key, value, stage.frame); };
  if (estimate) assign(".shadow.estimate", true);
  for (const char* key : {".file", ".channel", ".kind", ".range", ".casters"}) text.erase(item + ".shadow" + key);
  // The map gave the light's picture its shape.
  if (const ImageView& map = light.shadow.image; map.width != map.height && light.type != LightType::point)
    assign(".film.scale", tidy(Pair{light.film.scale[0], light.film.scale[1] * map.height / map.width}));
}

std::string add_light(io::ShotText& text, const Stage& stage, LightType type) {
  const Choice choice{static_cast<std::size_t>(type)};
  const std::string item = add_named(text, "light", std::string(io::find_key("light.type").info.choices[choice.index]));
  const auto assign = [&](const char* key, const Value& value) { io::assign(text, item + key, value, 0); };
  const double depth = 0.7 * std::min(stage.typical_depth, stage.surface_depth({0.5, 0.5}).value_or(kInfinity));
  const Pair at = type == LightType::point ? Pair{0.5, 0.4} : Pair{0.7, 0.12};
  const Double3 from = stage.point_at(at, depth);
  const Double3 to = stage.point_at({0.5, 0.8}, depth);
  assign(".type", choice);
  // Where the camera has no pose, every light must be placed by the picture.
  if (!stage.has("camera.from") && io::needs_header(stage.document, "camera.") &&
      stage.shot.scene().camera.matrix == kIdentity) {
    assign(".in_picture", at);
    if (type != LightType::sun) assign(".distance", tidy(length(from), 3));
    if (type == LightType::spot) assign(".target", tidy(stage, to));
  } else {
    if (stage.shot.file().setup.up == UpAxis::none && type != LightType::point)
      io::assign(text, "world.up", Choice{static_cast<std::size_t>(likely_up(stage.shot.scene()))}, 0);
    assign(".position", tidy(stage, from));
    if (type != LightType::point) assign(".target", tidy(stage, to));
  }
  const double reach = length(to - from);
  const std::array gains = {0.4 * reach * reach, 0.15, 0.02 * reach * reach};
  assign(".intensity", tidy(fair_irradiance(stage) * gains.at(choice.index), 2));
  if (type == LightType::spot) assign(".edge_fade", 0.4);
  if (type != LightType::sun) assign(".core", tidy(reach / 20, 1));
  return item;
}

std::string add_opening(io::ShotText& text, const Stage& stage) {
  const std::string item = add_named(text, "opening", "window");
  const std::array<Pair, 4> corners = {{{0.42, 0.25}, {0.58, 0.25}, {0.58, 0.55}, {0.42, 0.55}}};
  for (std::size_t i = 0; i < corners.size(); ++i)
    io::assign(text, item + "." + std::string(io::kCorners.at(i)), corners.at(i), 0);
  io::assign(text, item + ".distance", tidy(stage.surface_depth({0.5, 0.4}).value_or(stage.typical_depth), 3), 0);
  return item;
}

std::string add_volume(io::ShotText& text, const Stage& stage) {
  const std::string item = add_named(text, "volume", "smoke");
  const double size = tidy(stage.typical_depth / 3, 2);
  io::assign(text, item + ".shape", Choice{static_cast<std::size_t>(VolumeShape::sphere)}, 0);
  io::assign(text, item + ".center", tidy(stage, stage.point_at({0.5, 0.55}, 0.7 * stage.typical_depth)), 0);
  io::assign(text, item + ".size", Vector{size, size, size}, 0);
  io::assign(text, item + ".density", 3., 0);
  return item;
}

std::string duplicate(io::ShotText& text, const std::string& item) {
  if (text.has(item + ".rig")) throw Error("a rig's fixtures have their names from its table; add rows there");
  const std::string name = free_name(text, list_of(item), label_of(io::Document({}, text.text()), item));
  const std::string copy = text.duplicate_item(item);
  if (text.has(item + ".name")) rename(text, copy, name);
  return copy;
}

void rename(io::ShotText& text, const std::string& item, const std::string& name) {
  // A light finds itself in a model by its name.
  const io::Document document({}, text.text());
  const io::Literal* from = document.find(item + ".from");
  if (from != nullptr && io::Model::is_model(from->text) && text.has(item + ".name") && !text.has(item + ".node"))
    io::assign(text, item + ".node", label_of(document, item), 0);
  io::assign(text, item + ".name", name, 0);
}

}  // namespace tyndall::viewer
