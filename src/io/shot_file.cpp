#include "io/shot_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "io/text.h"

namespace tyndall::io {
namespace {

using Type = Literal::Type;

// The schema's name for a key: "light[1].fov" is "light.fov".
std::string schema_name(const std::string& key) {
  const std::string list = key.substr(0, key.find('['));
  return std::ranges::count(kLists, list) > 0 ? list + key.substr(key.find(']') + 1) : key;
}

std::string quote(const Literal& literal) {
  return literal.type == Type::string ? fmt::format("\"{}\"", literal.text) : literal.text;
}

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

template <std::size_t N>
std::optional<std::array<double, N>> to_numbers(const Literal& literal) {
  if (literal.items.size() != N || std::ranges::count(literal.items, Type::number, &Literal::type) != N) return {};
  std::array<double, N> numbers{};
  std::ranges::transform(literal.items, numbers.begin(), &Literal::number);
  return numbers;
}

std::optional<Matrix> to_matrix(const Literal& literal) {
  Matrix matrix{};
  if (literal.items.size() != matrix.size()) return {};
  for (std::size_t i = 0; i < matrix.size(); ++i) {
    const auto row = to_numbers<4>(literal.items[i]);
    if (!row) return {};
    matrix.at(i) = *row;
  }
  return matrix;
}

// The literal as a value of the same type as `like`, where it can be one.
std::optional<Value> convert(const std::string& key, const Literal& literal, const Value& like,
                             const ParameterInfo& info) {
  const double number = literal.number;
  if (literal.type == Type::number) {
    if (std::holds_alternative<double>(like)) return number;
    if (std::holds_alternative<std::optional<double>>(like)) return Value(std::optional(number));
    if (std::holds_alternative<Pair>(like)) return Pair{number, number};
    if (std::holds_alternative<Color>(like)) return Color{number, number, number};
    if (std::holds_alternative<int>(like) && number == std::round(number)) {
      check_range(key, number, info.range);  // while it cannot yet have overflowed
      return static_cast<int>(number);
    }
  } else if (literal.type == Type::boolean) {
    if (std::holds_alternative<bool>(like)) return number != 0;
  } else if (literal.type == Type::string) {
    if (std::holds_alternative<std::string>(like)) return literal.text;
    const auto choice = std::ranges::find(info.choices, literal.text);
    if (choice != info.choices.end()) return Choice{static_cast<std::size_t>(choice - info.choices.begin())};
  } else if (std::holds_alternative<Pair>(like)) {
    return to_numbers<2>(literal);
  } else if (std::holds_alternative<Color>(like)) {
    return to_numbers<3>(literal);
  } else if (std::holds_alternative<Matrix>(like)) {
    return to_matrix(literal);
  }
  return {};
}

template <class Owner>
void read_table(const Document& document, std::span<const Parameter<Owner>> table, Owner& owner,
                const std::string& prefix = {}) {
  for (const auto& [member, info] : table) {
    const std::string key = prefix + std::string(info.key);
    const Value like = member.get(owner);
    const Literal* literal = document.find(key);
    if (literal == nullptr) {
      if (info.required) throw InvalidParameter(key, "is missing; add it, as " + describe_type(like, info));
    } else if (const std::optional<Value> value = convert(key, *literal, like, info)) {
      member.set(owner, *value);
    } else {
      const std::string found = literal->type == Type::array ? "" : ", not " + quote(*literal);
      throw InvalidParameter(key, "must be " + describe_type(like, info) + found);
    }
  }
}

// A shadow or cookie that is written out without its file would silently do nothing.
void check_has_file(const Document& document, const std::string& table) {
  const bool has_keys =
      std::ranges::any_of(document.entries(), [&](const auto& entry) { return parent_of(entry.first) == table; });
  if (has_keys && document.find(table) != nullptr && document.find(table + ".file") == nullptr) {
    throw InvalidParameter(table + ".file", "is missing; name the image, or remove " + schema_name(table));
  }
}

template <class Item>
void read_item(const Document& document, std::string_view list, std::span<const Parameter<Item>> table,
               std::vector<Item>& items) {
  const std::string prefix = item_key(list, items.size()) + ".";
  Item item;
  read_table(document, table, item, prefix);
  if (!item.name.empty() && std::ranges::count(items, item.name, &Item::name) > 0) {
    throw InvalidParameter(prefix + "name", fmt::format("another {} is named \"{}\"; rename one", list, item.name));
  }
  items.push_back(item);
}

// Of two keys for one thing, the one from the command line wins. In one place they are ambiguous.
void choose_density(const Document& document, Medium& medium) {
  if (document.find("medium.extinction") == nullptr || !medium.visibility) return;
  const bool by_visibility = document.was_set("medium.visibility");
  if (by_visibility == document.was_set("medium.extinction")) {
    throw InvalidParameter("medium.visibility", "replaces medium.extinction; keep one of the two");
  }
  if (!by_visibility) medium.visibility.reset();
}

}  // namespace

ShotFile interpret(const Document& document) {
  for (const auto& [key, entry] : document.entries()) check_key(key, entry.value);

  ShotFile shot;
  read_table(document, plate_source_parameters(), shot.plate);
  read_table(document, scene_parameters(), shot.scene);
  read_table(document, settings_parameters(), shot.settings);
  choose_density(document, shot.scene.medium);
  for (std::size_t i = document.count("volume"); i > 0; --i) {
    read_item(document, "volume", volume_parameters(), shot.scene.volumes);
  }
  shot.lights.resize(document.count("light"));
  for (std::size_t i = 0; i < shot.lights.size(); ++i) {
    read_item(document, "light", light_parameters(), shot.scene.lights);
    read_table(document, light_source_parameters(), shot.lights[i], light_prefix(i));
    check_has_file(document, light_prefix(i) + "shadow");
    check_has_file(document, light_prefix(i) + "cookie");
  }
  return shot;
}

}  // namespace tyndall::io
