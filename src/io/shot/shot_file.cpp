#include "io/shot/shot_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

#include "io/shot/literal.h"
#include "io/text.h"

namespace tyndall::io {
namespace {

using Type = Literal::Type;

// The keys and tables directly inside a table.
std::vector<std::string> children_of(std::string_view table) {
  std::vector<std::string> children;
  for (const Key& key : all_keys()) {
    for (std::string_view name = key.name; !name.empty(); name = parent_of(name)) {
      if (parent_of(name) == table && std::ranges::count(children, leaf_of(name)) == 0) {
        children.emplace_back(leaf_of(name));
      }
    }
  }
  return children;
}

std::string remedy_for_unknown(std::string_view name) {
  // The slip is in the outermost part that is unknown.
  while (!parent_of(name).empty() && !is_table(parent_of(name))) name = parent_of(name);
  if (is_key(name)) return fmt::format("{} holds a value, not a table", name);

  const auto moved = [&](const Key& key) { return leaf_of(key.name) == leaf_of(name); };
  if (std::ranges::count_if(all_keys(), moved) == 1) {
    return fmt::format("did you mean {}?", std::ranges::find_if(all_keys(), moved)->name);
  }
  const std::string_view table = parent_of(name);
  const std::vector<std::string> siblings = children_of(table);
  if (const auto near = nearest(leaf_of(name), siblings)) {
    return fmt::format("did you mean {}{}{}?", table, table.empty() ? "" : ".", *near);
  }
  return fmt::format("{} takes {}", table.empty() ? "a shot file" : table, join(siblings));
}

void check_key(const std::string& key, const Literal& value) {
  const std::string name = schema_name(key);
  if (is_key(name)) return;
  if (!is_table(name)) throw InvalidParameter(key, "unknown key; " + remedy_for_unknown(name));
  if (value.type != Type::table) {
    const std::string example = is_key(name + ".file") ? R"(such as { file = "name.exr" })" : "such as [" + name + "]";
    throw InvalidParameter(key, fmt::format("must be a table, {}, not {}", example, quote(value)));
  }
}

template <class Owner>
void read_table(const Document& document, std::span<const Parameter<Owner>> table, Owner& owner,
                const std::string& prefix = {}) {
  for (const auto& [member, info] : table) {
    const std::string key = prefix + std::string(info.key);
    if (const Literal* literal = document.find(key)) member.set(owner, convert(key, *literal, member.get(owner), info));
  }
}

// The core never sees these keys.
template <class Owner>
void read_and_check(const Document& document, std::span<const Parameter<Owner>> table, Owner& owner,
                    const std::string& prefix = {}) {
  read_table(document, table, owner, prefix);
  for (const auto& [member, info] : table) check_value(prefix + std::string(info.key), member.get(owner), info);
}

// A shadow or cookie that is written out without its file would silently do nothing.
void check_has_file(const Document& document, const std::string& table, std::initializer_list<const char*> needless) {
  const auto needs_file = [&](const auto& entry) {
    return !entry.first.empty() && std::ranges::count(needless, entry.first) == 0;
  };
  if (document.find(table) != nullptr && document.find(table + ".file") == nullptr &&
      document.find(table + ".gobo") == nullptr && std::ranges::any_of(document.below(table), needs_file)) {
    throw InvalidParameter(table + ".file", "is missing; name the image, or remove " + schema_name(table));
  }
}

template <class Item>
void read_item(const Document& document, std::string_view list, std::span<const Parameter<Item>> table,
               std::vector<Item>& items, Item item = {}) {
  const std::string prefix = item_key(list, items.size()) + ".";
  read_table(document, table, item, prefix);
  if (!item.name.empty() && std::ranges::count(items, item.name, &Item::name) > 0) {
    throw InvalidParameter(prefix + "name", fmt::format("another {} is named \"{}\"; rename one", list, item.name));
  }
  items.push_back(item);
}

// A list whose items are checked as they are read.
template <class Item>
std::vector<Item> read_list(const Document& document, std::string_view list, std::span<const Parameter<Item>> table,
                            std::initializer_list<const char*> needed, const Item& defaults = {}) {
  std::vector<Item> items;
  for (std::size_t i = 0; i < document.count(list); ++i) {
    const std::string prefix = item_key(list, i) + ".";
    read_item(document, list, table, items, defaults);
    for (const auto& [member, info] : table)
      check_value(prefix + std::string(info.key), member.get(items.back()), info);
    for (const char* key : needed) {
      if (document.find(prefix + key) == nullptr)
        throw InvalidParameter(prefix + key, fmt::format("is missing; each [[{}]] needs it", list));
    }
  }
  return items;
}

using Rival = std::initializer_list<const char*>;  // keys that go together

void choose(Document& document, const std::string& prefix, std::initializer_list<Rival> rivals) {
  const auto was_set = [&](const char* key) { return document.was_set(prefix + key); };
  const bool overridden = std::ranges::any_of(rivals, [&](Rival rival) { return std::ranges::any_of(rival, was_set); });
  std::string kept;
  for (const Rival rival : rivals) {
    const auto* given =
        std::ranges::find_if(rival, [&](const char* key) { return document.find(prefix + key) != nullptr; });
    if (given == rival.end()) continue;
    if (overridden && std::ranges::none_of(rival, was_set)) {
      for (const char* key : rival) document.erase(prefix + key);
    } else if (kept.empty()) {
      kept = prefix + *given;
    } else {
      throw InvalidParameter(prefix + *given, "replaces " + kept + "; keep one of the two");
    }
  }
}

void read_rays(const Document& document, Radial& radial) {
  const auto typed = [&](const char* key) { return document.find(key) != nullptr; };
  if (typed("rays.light") || document.count("light") > 0) radial.origin = RayOrigin::light;
  if (typed("rays.center")) radial.origin = RayOrigin::center;
  if (typed("rays.angle") || typed("rays.length")) radial.origin = RayOrigin::direction;
  read_table(document, radial_parameters(), radial);
  check_has_file(document, "rays.matte", {});
}

}  // namespace

void choose_among_rivals(Document& document) {
  choose(document, "medium.", {{"extinction"}, {"visibility"}});
  choose(document, "rays.", {{"center"}, {"light"}, {"angle", "length"}});
  for (std::size_t i = 0; i <= document.count("light"); ++i) {
    const std::string prefix = i == 0 ? "camera." : light_prefix(i - 1);
    choose(document, prefix,
           {{"matrix"}, {"position", "in_picture", "corner", "target", "rotation", "pan", "tilt", "patch"}, {"from"}});
    choose(document, prefix, {{"position"}, {"in_picture"}, {"corner"}});
    choose(document, prefix, {{"target"}, {"rotation"}, {"pan", "tilt"}, {"patch"}});
    choose(document, prefix, {{"focal"}, {"fov"}, {"vertical_fov"}});
  }
  for (const char* list : {"card", "opening"}) {
    for (std::size_t i = 0; i < document.count(list); ++i) {
      const std::string prefix = item_key(list, i) + ".";
      choose(document, prefix,
             {{"center", "rotation"}, {"top_left", "top_right", "bottom_right", "bottom_left", "distance"}});
      choose(document, prefix, {{"size"}, {"distance"}});
    }
  }
}

void check_keys(const Document& document) {
  for (const auto& [key, entry] : document.entries()) check_key(key, entry.value);
}

ShotFile interpret(const Document& document) {
  ShotFile shot;
  read_and_check(document, setup_parameters(), shot.setup);
  read_and_check(document, placement_parameters(), shot.camera, "camera.");
  read_table(document, scene_parameters(), shot.scene);
  read_table(document, settings_parameters(), shot.settings);
  read_rays(document, shot.scene.radial);
  for (std::size_t i = document.count("volume"); i > 0; --i) {
    read_item(document, "volume", volume_parameters(), shot.scene.volumes);
  }
  shot.lights.resize(document.count("light"));
  for (std::size_t i = 0; i < shot.lights.size(); ++i) {
    read_item(document, "light", light_parameters(), shot.scene.lights);
    read_and_check(document, light_source_parameters(), shot.lights[i], light_prefix(i));
    read_and_check(document, placement_parameters(), shot.lights[i].placement, light_prefix(i));
    check_has_file(document, light_prefix(i) + "shadow",
                   {".casters", ".estimate", ".thickness", ".resolution", ".maps"});
    check_has_file(document, light_prefix(i) + "cookie", {});
  }
  read_table(document, billboard_parameters(), shot.scene);
  shot.scene.beams = read_list(document, "beam", beam_parameters(), {"position"});
  shot.meshes = read_list(document, "mesh", mesh_parameters(), {"file"});
  shot.cards = read_list(document, "card", card_parameters(), {});
  shot.openings = read_list(document, "opening", opening_parameters(), {}, kOpening);
  shot.mattes = read_list(document, "matte", matte_parameters(), {"file", "distance"});
  shot.anchors = read_list(document, "anchor", anchor_parameters(), {"at", "distance"});
  return shot;
}

}  // namespace tyndall::io
