#include "controls.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <numeric>

#include "io/shot/schema.h"
#include "io/text.h"
#include "scene/table.h"

namespace tyndall::ofx {
namespace {

using Names = std::initializer_list<std::string_view>;

constexpr auto kPlacings =
    std::to_array<std::string_view>({"rotation", "target", "matrix", "file", "picture", "picture and patch"});
constexpr auto kChannels = std::to_array<std::string_view>({"red", "green", "blue", "alpha"});
constexpr auto kPasses = std::to_array<std::string_view>({"composite", "light"});
constexpr auto kDevices = std::to_array<std::string_view>({"cpu", "cuda"});

bool is_among(std::string_view name, Names names) { return std::ranges::contains(names, name); }

Choice choice_of(auto enumerator) { return {static_cast<std::size_t>(enumerator)}; }

Control size_control(const char* key, std::string_view section, std::string_view help) {
  return {key,
          {.unit = "pixels", .range = {0, kMaxImageSide}, .slider = {0, 4096}, .section = section, .help = help},
          Pair{}};
}

Control channel_control(const char* key, std::string_view section) {
  return {
      key, {.choices = kChannels, .section = section, .help = "The channel of the clip that holds depth."}, Choice{}};
}

// clang-format off
std::vector<Control> own_controls() {
  return {
    {"output.pass", {.choices = kPasses, .section = "Output", .help = "The source with the light added, or the light alone."}, Choice{}},
    {"output.mix", {.range = kFraction, .slider = kFraction, .section = "Output", .help = "Multiplies the mask."}, 1.},
    {"output.invert_mask", {.section = "Output", .help = "Applies the effect where the Mask clip is black."}, false},
    {"shot.file", {.section = "Shot", .help = "A shot file, for many lights, meshes, cards and volumes."}, std::string()},
    {"shot.own_camera", {.section = "Shot", .help = "The node's camera replaces the shot's."}, false},
    {"shot.own_look", {.section = "Shot", .help = "The node's air and look replace the shot's."}, false},
    {"shot.own_light", {.section = "Shot", .help = "The node's light is added to the shot's."}, false},
    {"shot.settings", {.section = "Shot", .help = "Further keys, one KEY=VALUE a line, as for --set. They come last."}, std::string()},
    {"shot.frame_offset", {.unit = "frames", .range = kCoordinate, .slider = {-1000, 1000}, .section = "Shot",
                           .help = "Added to the host's frame, to give that of the shot and of .chan files."}, 0},
    size_control("plate.format", "Plate", "The size of the picture that the camera sees. At 0 it is that of the source, or the project's if the source has overscan or is cropped."),
    channel_control("plate.depth.component", "Plate"),
    size_control("light.shadow.format", "Shadow", "The size of the Shadow clip's picture. At 0 it is all that the clip holds."),
    channel_control("light.shadow.component", "Shadow"),
    size_control("light.cookie.format", "Cookie", "The size of the Cookie clip's picture. At 0 it is all that the clip holds."),
    {"render.device", {.choices = kDevices, .section = "Render", .help = "For images in the CPU's memory. Those that the host keeps on a CUDA card are rendered there."}, Choice{}},
  };
}

void add_placing(std::vector<Control>& controls, const std::string& prefix, std::string_view section, std::size_t ways, Placing first) {
  controls.push_back({prefix + "placement", {.choices = std::span(kPlacings).first(ways), .section = section,
                      .help = "Which of the controls below place it."}, choice_of(first)});
  for (std::size_t i = 0; i < 3; ++i) {
    controls.push_back({prefix + "xyz"[i] + "_axis", {.range = kCoordinate, .slider = {-1, 1}, .spatial = true, .section = section,
                        .help = "A column of its matrix, whose last is the position. It looks down its -Z with +Y up."},
                        Vector{kIdentity[0].at(i), kIdentity[1].at(i), kIdentity[2].at(i)}});
  }
  controls.push_back({prefix + "lens_from_file", {.section = section,
                      .help = "Takes the angle of view from the file too."}, true});
}
// clang-format on

// Clips stand in for images, and one light needs no name.
bool is_offered(const io::Key& key) {
  if (std::holds_alternative<std::string>(key.default_value)) {
    return is_among(io::leaf_of(key.name), {"from", "node"}) ||
           is_among(key.name, {"rays.light", "billboards.light", "billboards.stripes.file"});
  }
  return key.info.section != "Output" && !is_among(io::leaf_of(key.name), {"matrix", "vertical_fov"}) &&
         !is_among(key.name, {"plate.size", "ground.height", "camera.fov", "medium.height.up", "light.pan",
                              "light.tilt", "light.corner", "light.shadow.casters"});
}

// A new node shows a sun behind the set, which needs no scale, and what it knows of the shadows.
Value initial_value(Effect effect, const io::Key& key) {
  const std::map<std::string_view, Value> chosen = {
      {"world.up", choice_of(UpAxis::y)},
      {"camera.target", Vector{0, 0, -1}},
      {"camera.rotation_order", choice_of(io::RotationOrder::zxy)},
      {"light.rotation_order", choice_of(io::RotationOrder::zxy)},
      {"light.type", choice_of(LightType::sun)},
      {"light.position", Vector{0, 4, -10}},
      {"light.target", Vector{0, 0, -8}},
      {"light.in_picture", effect == Effect::billboards ? Pair{1.5, -2} : Pair{0.65, 0.2}},
      {"light.patch", Pair{0.45, 0.85}},
      {"light.distance", 10.},
      {"light.shadow.estimate", effect == Effect::light},
      {"medium.anisotropy", 0.6},
      {"rays.origin", choice_of(RayOrigin::center)},
      {"rays.center", Pair{0.65, 0.2}},
  };
  return chosen.contains(key.name) ? chosen.at(key.name) : key.default_value;
}

Control control_for(Effect effect, const io::Key& key) {
  Control control{key.name, key.info, initial_value(effect, key), key.default_value, !key.name.ends_with(".transfer")};
  ParameterInfo& info = control.info;
  if (info.section == "Placement") info.section = key.name.starts_with("light.") ? "Light" : "Camera";
  if (key.name == "time") info.section = "Shot";
  if (key.name == "render.method") info.choices = info.choices.first(static_cast<std::size_t>(Method::radial));
  if (key.name == "light.in_picture" || key.name == "light.patch") info.slider = {-2, 3};

  // A host's number cannot be infinite, or left out.
  const double* number = std::get_if<double>(&key.default_value);
  const bool endless = number != nullptr && std::isinf(*number);
  const bool optional = std::holds_alternative<std::optional<double>>(key.default_value);
  control.switched = endless || optional || key.name == "light.width";
  if (endless) control.initial = info.slider.max;
  if (optional) control.initial = std::midpoint(info.slider.min, info.slider.max);
  return control;
}

std::vector<std::string_view> sections_of(Effect effect) {
  if (effect == Effect::rays) return {"Output", "Rays", "Plate", "Camera", "Light", "Shot", "Render"};
  return {"Output", effect == Effect::light ? "" : "Billboards",
          "Light",  "Shaft",
          "Shadow", "Cookie",
          "Medium", effect == Effect::light ? "Noise" : "",
          "Dust",   "Bloom",
          "Haze",   "Holdout",
          "Look",   "Camera",
          "Plate",  "Shot",
          "Render"};
}

// The ways of placing that read a key of a camera or a light. Empty if it is not of its place.
std::vector<Placing> placings_of(std::string_view leaf) {
  if (leaf == "position") return {Placing::rotation, Placing::target, Placing::matrix};
  if (leaf == "rotation") return {Placing::rotation};
  if (leaf == "rotation_order") return {Placing::rotation, Placing::file};
  if (leaf == "target") return {Placing::target};
  if (leaf.ends_with("_axis")) return {Placing::matrix};
  if (is_among(leaf, {"from", "node", "lens_from_file"})) return {Placing::file};
  if (leaf == "in_picture" || leaf == "distance") return {Placing::picture, Placing::patch};
  if (leaf == "patch") return {Placing::patch};
  return {};
}

bool is_of_place(const Control& control) {
  return is_among(io::parent_of(control.key), {"camera", "light"}) &&
         (control.key.ends_with(".placement") || !placings_of(io::leaf_of(control.key)).empty());
}

bool is_idle_in(Effect effect, const Control& control) {
  if (effect != Effect::light && is_among(control.key, {"render.method", "render.steps", "render.jitter"})) return true;
  if (effect != Effect::rays) return false;
  return control.key == "plate.edges" ||
         (control.info.section == "Light" && !is_of_place(control) && control.key != "light.type");
}

std::vector<Control> list_controls(Effect effect) {
  std::vector<Control> all = own_controls();
  add_placing(all, "camera.", "Camera", 4, Placing::rotation);
  add_placing(all, "light.", "Light", kPlacings.size(), Placing::picture);
  for (const io::Key& key : io::all_keys()) {
    if (is_offered(key)) all.push_back(control_for(effect, key));
  }
  // What a camera or light is and where it stands come first, and the rarer ways of placing it last.
  std::ranges::stable_sort(all, {}, [](const Control& control) {
    if (!is_of_place(control)) return control.key == "light.type" ? 0 : 2;
    return control.key.ends_with("_axis") || placings_of(io::leaf_of(control.key)) == std::vector{Placing::file} ? 3
                                                                                                                 : 1;
  });
  std::vector<Control> controls;
  for (const std::string_view section : sections_of(effect)) {
    std::ranges::copy_if(all, std::back_inserter(controls), [&](const Control& control) {
      return control.info.section == section && !is_idle_in(effect, control);
    });
  }
  return controls;
}

bool suits_placing(const std::string& key, const Values& values) {
  const std::string owner(io::parent_of(key));
  if (owner != "camera" && owner != "light") return true;
  const auto placing = values.choice<Placing>(owner + ".placement");
  if (is_among(key, {"camera.focal", "camera.width", "light.fov"}))
    return placing != Placing::file || !values.get<bool>(owner + ".lens_from_file");
  if (key == "light.distance" && values.choice<LightType>("light.type") == LightType::sun) return false;
  const std::vector<Placing> ways = placings_of(io::leaf_of(key));
  return ways.empty() || std::ranges::contains(ways, placing);
}

bool suits_rivals(const std::string& key, const Values& values) {
  const auto from = [&](RayOrigin origin) { return values.choice<RayOrigin>("rays.origin") == origin; };
  if (key == "rays.center") return from(RayOrigin::center);
  if (key == "rays.light") return from(RayOrigin::light);
  if (key == "rays.angle" || key == "rays.length") return from(RayOrigin::direction);
  return key != "medium.extinction" || !values.all.contains("medium.visibility");
}

bool rays_follow_light(const Values& values) { return values.choice<RayOrigin>("rays.origin") == RayOrigin::light; }

}  // namespace

std::string Control::name() const {
  std::string name = key;
  std::ranges::replace(name, '.', '_');
  return name;
}

const std::vector<Control>& controls_of(Effect effect) {
  static const std::array lists = {list_controls(Effect::light), list_controls(Effect::rays),
                                   list_controls(Effect::billboards)};
  return lists.at(static_cast<std::size_t>(effect));
}

bool has_own_camera(Effect effect, const Values& values) {
  if (values.has_shot_file()) return values.get<bool>("shot.own_camera");
  return effect != Effect::rays || rays_follow_light(values) ||
         values.choice<DepthKind>("plate.depth.kind") != DepthKind::z;
}

bool has_own_light(Effect effect, const Values& values) {
  if (values.has_shot_file()) return values.get<bool>("shot.own_light");
  return effect != Effect::rays || rays_follow_light(values);
}

bool has_own_look(const Values& values) { return !values.has_shot_file() || values.get<bool>("shot.own_look"); }

bool is_of_look(const Control& control) {
  return !control.key.starts_with("light.") &&
         !is_among(control.info.section, {"Output", "Camera", "Plate", "Shot", "Render"});
}

bool applies(Effect effect, const Control& control, const Values& values) {
  if (control.key.starts_with("shot.own_")) return values.has_shot_file();
  if (control.key.starts_with("light.")) return has_own_light(effect, values) && suits_placing(control.key, values);
  if (control.info.section == "Camera") return has_own_camera(effect, values) && suits_placing(control.key, values);
  return !is_of_look(control) || (has_own_look(values) && suits_rivals(control.key, values));
}

}  // namespace tyndall::ofx
