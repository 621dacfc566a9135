#include "io/shot/reference_page.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/shot/schema.h"

namespace tyndall::io {
namespace {

constexpr std::string_view kIntroduction = R"(# Parameters

Every key of a [shot file](shot-file.md). Keys that start with `light.` go in a `[[light]]` table, and likewise for
`volume`, `beam`, `mesh`, `card`, `opening`, `matte` and `anchor`.
[Controls](controls.md) says how they work together, and
[Sequences](sequences.md#animating-a-key) how to animate them.

This page is made from the parameter table by `tyndall parameters > docs/parameters.md`.
)";

std::string describe_default(const Key& key) {
  const Value& value = key.default_value;
  if (const auto* number = std::get_if<double>(&value)) return fmt::format("`{}`", *number);
  if (const auto* whole = std::get_if<int>(&value)) return fmt::format("`{}`", *whole);
  if (const auto* pair = std::get_if<Pair>(&value)) return fmt::format("`[{}]`", fmt::join(*pair, ", "));
  if (const auto* color = std::get_if<Color>(&value)) return fmt::format("`[{}]`", fmt::join(*color, ", "));
  if (const auto* choice = std::get_if<Choice>(&value)) return fmt::format("`\"{}\"`", key.info.choices[choice->index]);
  if (const auto* flag = std::get_if<bool>(&value)) return fmt::format("`{}`", *flag);
  if (const auto* text = std::get_if<std::string>(&value); text != nullptr && !text->empty()) {
    return fmt::format("`\"{}\"`", *text);
  }
  return "none";
}

std::string describe_values(const Key& key) {
  const Value& value = key.default_value;
  if (std::holds_alternative<double>(value) || std::holds_alternative<std::optional<double>>(value)) {
    return describe(key.info.range);
  }
  const bool has_range =
      std::holds_alternative<int>(value) || std::holds_alternative<Pair>(value) || std::holds_alternative<Color>(value);
  return describe_type(value, key.info) + (has_range ? ", " + describe(key.info.range) : "");
}

}  // namespace

std::string reference_page() {
  std::vector<std::string_view> sections;
  for (const Key& key : all_keys()) {
    if (std::ranges::count(sections, key.info.section) == 0) sections.push_back(key.info.section);
  }

  std::string page(kIntroduction);
  for (const std::string_view section : sections) {
    page += fmt::format("\n## {}\n\n| Key | Default | Values | Unit | Meaning |\n|---|---|---|---|---|\n", section);
    for (const Key& key : all_keys()) {
      if (key.info.section != section) continue;
      page += fmt::format("| `{}` | {} | {} | {} | {} |\n", key.name, describe_default(key), describe_values(key),
                          key.info.unit, key.info.help);
    }
  }
  return page;
}

}  // namespace tyndall::io
