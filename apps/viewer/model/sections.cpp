#include "model/sections.h"

#include <algorithm>
#include <cctype>

#include "io/shot/literal.h"
#include "io/text.h"

namespace tyndall::viewer {
namespace {

using Names = std::initializer_list<std::string_view>;

// In the panels' order. A section that the tables gain comes after these, on the scene's page.
const Names kSceneTitles = {"Rays", "Billboards", "Look", "Scattering", "Noise",
                            "Haze", "Holdout",    "Dust", "Bloom",      "Quality"};
const Names kSetupTitles = {"Plate", "Camera", "World", "Sequence", "Output"};
const Names kLightTitles = {"Light", "Placement", "Shadow", "Cookie", "Rig", "Cone and Shaft"};

bool is_among(std::string_view name, Names names) { return std::ranges::count(names, name) > 0; }

// Its list, or nothing for a key that a shot has one of.
std::string_view list_with(const io::Key& key) {
  const std::string_view first = std::string_view(key.name).substr(0, key.name.find('.'));
  return std::ranges::count(io::kLists, first) > 0 ? first : "";
}

std::string title_of(const io::Key& key) {
  const std::string_view section = key.info.section;
  if (key.name.starts_with("camera.")) return "Camera";
  if (section == "Placement" && list_with(key).empty()) return "World";
  if (section == "Render") return "Quality";
  if (section == "Medium") return "Scattering";
  const bool general = is_among(key.info.key, {"name", "group", "type", "color", "intensity", "dimmer", "splash"});
  if (key.name == "light.matrix") return "Placement";
  return section == "Shaft" || (section == "Light" && !general) ? "Cone and Shaft" : std::string(section);
}

std::string label_for(const io::Key& key, const std::string& title) {
  if (key.name.ends_with(".fov")) return "Field of view";
  std::string label = key.name == "time" || title == "World" ? key.name : key.name.substr(key.name.find('.') + 1);
  if (const std::string own = io::lower_case(title) + "."; label.starts_with(own)) label.erase(0, own.size());
  std::ranges::replace_if(label, [](char letter) { return letter == '.' || letter == '_'; }, ' ');
  label[0] = static_cast<char>(std::toupper(label[0]));
  return label;
}

class Filter {
 public:
  Filter(const OpenShot& shot, const Stage* stage, const std::string& item) : shot_(shot), stage_(stage), item_(item) {}

  [[nodiscard]] bool keeps(const io::Key& key, const std::string& full, const std::string& title) const {
    if (key.name == "camera.matrix") return false;
    if (shot_.typed().find(full) != nullptr) return true;
    if (list_with(key) == "light") return keeps_of_light(key.info.key, title);
    if (is_among(list_with(key), {"card", "opening"})) {
      if (key.info.key == "distance") return has(".top_left");
      return key.info.unit != io::find_key("light.patch").info.unit &&
             !(has(".top_left") && is_among(key.info.key, {"center", "rotation"}));
    }
    if (title == "Camera") return key.info.section != "Placement" && key.name != "camera.fov";
    const auto method = static_cast<Method>(choice("render.method"));
    if (title == "Rays") return method == Method::radial;
    if (title == "Billboards") return method == Method::billboard;
    if (is_among(key.name, {"render.steps", "render.jitter"})) return method == Method::march;
    return method != Method::radial ||
           !is_among(title, {"Scattering", "Noise", "Haze", "Holdout", "Dust", "Bloom", "Look"});
  }

 private:
  [[nodiscard]] bool has(const char* key) const { return shot_.typed().find(item_ + key) != nullptr; }
  [[nodiscard]] std::size_t choice(const std::string& key) const {
    return std::get<Choice>(shown_value(key, shot_, stage_, 0)).index;
  }

  // One more way of placing a light would take the place of the one that it has.
  [[nodiscard]] bool keeps_of_light(std::string_view key, const std::string& title) const {
    if (key == "matrix") return !has(".position") && !has(".in_picture") && !has(".corner") && !has(".rig");
    if (key == "pan" || key == "tilt") return has(".pan") || has(".tilt");
    if (key == "distance") return has(".in_picture") || has(".corner");
    if (title == "Placement") return false;
    if (title == "Rig") return has(".rig");
    if (is_among(key, {"shadow.channel", "shadow.kind", "shadow.range"})) return has(".shadow.file");
    if (is_among(key, {"cookie.layer", "cookie.transfer", "cookie.colorspace"})) return has(".cookie.file");
    if (key == "cookie.file" || key == "cookie.gobo") return !has(".cookie.file") && !has(".cookie.gobo");
    if (title == "Cookie") return has(".cookie.file") || has(".cookie.gobo");
    switch (static_cast<LightType>(choice(item_ + ".type"))) {
      case LightType::sun: return !is_among(key, {"fov", "core", "lens", "radius", "falloff", "falloff_distance"});
      case LightType::spot: return !is_among(key, {"width", "angle", "outside"});
      case LightType::point: break;
    }
    return !key.starts_with("film.") &&
           !is_among(key, {"fov", "width", "angle", "outside", "shape", "edge_fade", "lens", "area_size"});
  }

  const OpenShot& shot_;
  const Stage* stage_;
  const std::string& item_;
};

}  // namespace

std::vector<Section> sections_of(Page page, const std::string& item, const OpenShot& shot, const Stage* stage) {
  std::vector<Section> sections;
  for (const std::string_view title :
       page == Page::item ? kLightTitles : (page == Page::scene ? kSceneTitles : kSetupTitles))
    sections.push_back({std::string(title)});
  const std::string list = page == Page::item ? list_of(item) : "";
  const Filter filter(shot, stage, item);
  for (const io::Key& key : io::all_keys()) {
    if (list_with(key) != list || (page == Page::item && list.empty())) continue;
    const std::string title = title_of(key);
    const std::string full = list.empty() ? key.name : item + key.name.substr(list.size());
    if ((page == Page::setup) != is_among(title, kSetupTitles) || !filter.keeps(key, full, title)) continue;
    if (std::ranges::count(sections, title, &Section::title) == 0) sections.push_back({title});
    std::ranges::find(sections, title, &Section::title)->controls.push_back({full, label_for(key, title), title, &key});
  }
  std::erase_if(sections, [](const Section& section) { return section.controls.empty(); });
  // Few shots have one.
  for (Section& section : sections) {
    std::ranges::stable_partition(section.controls,
                                  [](const Control& control) { return !control.key.starts_with("rays.matte."); });
  }
  return sections;
}

Value shown_value(const std::string& key, const OpenShot& shot, const Stage* stage, int frame) {
  const io::Key& schema = io::find_key(io::schema_name(key));
  const io::Literal* literal = shot.typed().find(key + ".value");
  if (literal == nullptr) literal = shot.typed().find(key);
  if (const io::Literal* keys = shot.typed().find(key + ".keys")) {
    for (const io::Literal& pair : keys->items) {
      if (pair.items.size() == 2 && pair.items[0].number == frame) literal = &pair.items[1];
    }
  }
  // Loading adds the frame's time to this one.
  if (literal == nullptr && key == "time") return schema.default_value;
  try {
    if (literal != nullptr && literal->type != io::Literal::Type::table)
      return io::convert(key, *literal, schema.default_value, schema.info);
    return stage == nullptr ? schema.default_value : stage->value(key);
  } catch (const InvalidParameter&) {
    return schema.default_value;  // Rendering it reports the fault.
  }
}

std::string moved_by(const Control& control) {
  const io::Key& key = *control.schema;
  if (list_with(key) != "light")
    return is_among(list_with(key), {"card", "opening", "matte", "mesh", "anchor"}) ? "light" : "";
  const bool moves = control.section == "Placement" || key.info.key.starts_with("film.") ||
                     is_among(key.info.key, {"fov", "width", "lens", "near", "shadow.thickness"});
  return moves ? control.key.substr(0, control.key.find('.')) : "";
}

}  // namespace tyndall::viewer
