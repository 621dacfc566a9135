#include "model/stage.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "io/shot/literal.h"
#include "io/shot/rig.h"
#include "io/tools/drafting.h"

namespace tyndall::viewer {
namespace {

template <class Owner>
std::optional<Value> look_up(std::span<const Parameter<Owner>> table, const Owner& owner, std::string_view key) {
  for (const auto& [member, info] : table) {
    if (info.key == key) return member.get(owner);
  }
  return {};
}

std::vector<double> cues_of(io::Document document, const io::ShotSource& source) {
  std::vector<std::filesystem::path> files;
  std::vector<std::string> notes;
  const io::Locator locate = [&](const std::string& name) { return source.locate(name); };
  io::expand_rigs(document, locate, files, notes);
  std::set<double> frames;
  for (const auto& [key, entry] : document.entries()) {
    if (!key.ends_with(".keys") || entry.origin.starts_with(source.path().string() + ":")) continue;
    for (const io::Literal& pair : entry.value.items) frames.insert(pair.items[0].number);
  }
  return {frames.begin(), frames.end()};
}

}  // namespace

std::string list_of(const std::string& item) { return item.substr(0, item.find('[')); }

std::string label_of(const io::Document& document, const std::string& item) {
  const io::Literal* name = document.find(item + ".name");
  return name != nullptr && !name->text.empty() ? name->text : list_of(item) + " " + std::to_string(index_of(item));
}

Stage::Stage(const io::ShotSource& source, const std::string& text, int at, io::ShotCache& cache)
    : frame(at),
      shot(source, Pass::composite, at, cache),
      typed(source.path().string(), text),
      document(source.document_at(at)),
      camera(shot.scene().camera, shot.frame().aspect()),
      frames(source.frames()) {
  for (std::size_t i = 0; i < document.count("light"); ++i) {
    const std::string own = io::item_key("light", i);
    Lamp lamp{label_of(document, own), own};
    // A fixture is a copy of its rig's table, and so was written where that was.
    for (std::size_t k = 0; k < typed.count("light"); ++k) {
      const std::string rig = io::item_key("light", k);
      if (typed.find(rig + ".rig.file") == nullptr || (i != k && i < typed.count("light"))) continue;
      if (typed.entries().at(rig).origin == document.entries().at(own).origin) lamp = {lamp.label, rig, true};
    }
    lamps.push_back(lamp);
  }
  if (std::ranges::any_of(lamps, &Lamp::is_fixture)) cues = cues_of(typed, source);
  if (!shot.scene().plate.depth.image.empty())
    typical_depth = io::depth_quantile(Viewpoint(shot.scene()), shot.frame().picture(), 0.5, 10);
}

Value Stage::value(const std::string& key) const {
  std::optional<Value> found = look_up(scene_parameters(), shot.scene(), key);
  if (!found) found = look_up(radial_parameters(), shot.scene().radial, key);
  if (key.starts_with("light[") && index_of(key) < shot.placed().lights.size())
    found = look_up(light_parameters(), shot.placed().lights[index_of(key)], key.substr(key.find('.') + 1));
  return found ? *found : io::value_of(document, key);
}

Double3 Stage::point_at(Pair at, double depth) const { return camera.point_at({2 * at[0] - 1, 1 - 2 * at[1], depth}); }

std::optional<Pair> Stage::seen_at(Double3 point) const {
  const Double3 place = camera.place_of(point);
  if (place.z < 1e-4 * typical_depth) return {};
  return Pair{(place.x + 1) / 2, (1 - place.y) / 2};
}

std::optional<double> Stage::surface_depth(Pair at) const {
  if (shot.scene().plate.depth.image.empty() || std::ranges::min(at) < 0 || std::ranges::max(at) >= 1) return {};
  const Rect picture = shot.frame().picture();
  const float depth = Viewpoint(shot.scene())
                          .depth(picture.x + static_cast<int>(at[0] * picture.width),
                                 picture.y + static_cast<int>(at[1] * picture.height));
  return depth < kSkyDepth ? std::optional<double>(depth) : std::nullopt;
}

}  // namespace tyndall::viewer
