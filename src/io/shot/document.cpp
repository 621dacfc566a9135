#include "io/shot/document.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "io/limits.h"
#include "io/text.h"
#include "tyndall/parameters.h"

namespace tyndall::io {
namespace {

using Entries = std::map<std::string, Document::Entry>;
using Type = Literal::Type;

Literal to_literal(const toml::node& node) {
  if (const auto* whole = node.as_integer()) return number_literal(static_cast<double>(whole->get()));
  if (const auto* number = node.as_floating_point()) return number_literal(number->get());
  if (const auto* text = node.as_string()) return {Type::string, 0, text->get(), {}};
  if (const auto* flag = node.as_boolean())
    return {Type::boolean, flag->get() ? 1. : 0., flag->get() ? "true" : "false", {}};
  if (node.is_table()) return {Type::table, 0, "a table", {}};
  const auto* array = node.as_array();
  if (array == nullptr) return {Type::other, 0, "a date or time", {}};

  Literal list{Type::array, 0, "a list", {}};
  for (const toml::node& item : *array) list.items.push_back(to_literal(item));
  return list;
}

template <class Locate>
void flatten(Entries& entries, const std::string& key, const toml::node& node, const Locate& locate) {
  entries[key] = {to_literal(node), locate(node)};
  if (const auto* table = node.as_table()) {
    for (const auto& [name, child] : *table) flatten(entries, key + "." + std::string(name.str()), child, locate);
  }
}

toml::table parse_shot_file(const std::string& file, const std::string& text) {
  check_nesting(text, file);
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    const bool in_path = error.description().contains("escape sequence");
    throw Error(fmt::format("{}:{}:{}: {}; {}", file, error.source().begin.line, error.source().begin.column,
                            error.description(),
                            in_path ? "write a path with forward slashes" : "a shot file is TOML, in UTF-8"));
  }
}

// People type .5 and bare words at a command line, though TOML has neither.
Literal bare_literal(const std::string& text) {
  if (text.starts_with('[') && text.ends_with(']') && !text.substr(1).contains('[')) {
    Literal list{Type::array, 0, "a list", {}};
    for (const std::string& item : split(text.substr(1, text.size() - 2), ','))
      list.items.push_back(bare_literal(std::string(trim(item))));
    return list;
  }
  const std::optional<double> number = to_number(text);
  return number ? number_literal(*number) : Literal{Type::string, 0, text, {}};
}

}  // namespace

Literal number_literal(double number) { return {Type::number, number, fmt::format("{}", number), {}}; }

std::string item_key(std::string_view list, std::size_t index) { return fmt::format("{}[{}]", list, index); }

bool names_file(const std::string& key) {
  return key == "plate.image" || key.ends_with(".file") || key.ends_with(".from") || key.ends_with(".table");
}

Document::Document(std::string file, const std::string& text) : file_(std::move(file)) {
  const auto locate = [&](const toml::node& node) { return fmt::format("{}:{}", file_, node.source().begin.line); };
  const toml::table root = parse_shot_file(file_, text);
  for (const auto& [name, node] : root) {
    if (std::ranges::count(kLists, name.str()) == 0) {
      flatten(entries_, std::string(name.str()), node, locate);
    } else if (const auto* items = node.as_array()) {
      if (items->size() > kMostItems) {
        throw Error(fmt::format("{}: a shot can have {} of [[{}]]; divide it", locate(node), kMostItems, name.str()));
      }
      for (std::size_t i = 0; i < items->size(); ++i) flatten(entries_, item_key(name.str(), i), (*items)[i], locate);
    } else {
      throw Error(fmt::format("{0}: {1}: a shot has a list of {1}s; start each with [[{1}]], in double brackets",
                              locate(node), name.str()));
    }
  }
}

std::size_t Document::count(std::string_view list) const {
  // They are numbered with no gaps. Loops ask on every turn, so the end is found by halving.
  std::size_t most = 1;
  while (entries_.contains(item_key(list, most - 1))) most *= 2;
  const auto indices = std::views::iota(std::size_t{0}, most);
  return *std::ranges::partition_point(indices, [&](std::size_t i) { return entries_.contains(item_key(list, i)); });
}

void Document::set(const std::string& key, const std::string& text, const std::string& origin) {
  check_nesting(key + "=" + text, origin.substr(0, 80));
  erase(key);
  try {
    const toml::table parsed = toml::parse("value = " + text);
    flatten(entries_, key, parsed.at("value"), [&](const toml::node&) { return origin; });
  } catch (const toml::parse_error&) {
    entries_[key] = {bare_literal(text), origin};
  }
  for (const auto& [rest, entry] : below(key)) entries_.at(key + rest).was_set = true;
}

void Document::put(const std::string& key, const Literal& value) {
  const Entry entry = {value, origin_of(key), was_set(key)};
  erase(key);
  entries_[key] = entry;
}

std::map<std::string, Document::Entry> Document::below(const std::string& key) const {
  Entries found;
  for (auto entry = entries_.lower_bound(key); entry != entries_.end() && entry->first.starts_with(key); ++entry) {
    if (is_within(entry->first, key)) found[entry->first.substr(key.size())] = entry->second;
  }
  return found;
}

void Document::erase(const std::string& key) {
  for (const auto& [rest, entry] : below(key)) entries_.erase(key + rest);
}

const Literal* Document::find(const std::string& key) const {
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : &found->second.value;
}

std::string Document::origin_of(std::string key) const {
  while (!key.empty() && !entries_.contains(key)) key.resize(parent_of(key).size());
  return key.empty() ? file_ : entries_.at(key).origin;
}

void Document::fail(const InvalidParameter& fault) const {
  const std::string& key = fault.key();
  const std::string_view problem = std::string_view(fault.what()).substr(key.size());
  std::string origin = origin_of(key);
  for (const auto& [name, entry] : entries_) {
    if (!entry.was_set || was_set(key) || origin.contains(entry.origin) || problem.contains("unknown key")) continue;
    const bool cited = parent_of(name) == parent_of(key) && problem.contains(leaf_of(name));
    if (cited || is_within(name, key))
      origin = entries_.contains(key) ? fmt::format("{} with {}", origin, entry.origin) : entry.origin;
  }
  throw Error(fmt::format("{}: {}", origin, fault.what()));
}

}  // namespace tyndall::io
