#include "tyndall/parameters.h"

#include <cmath>
#include <set>

#include "fixture.h"
#include "io/shot/reference_page.h"
#include "io/shot/schema.h"

namespace tyndall::io {
namespace {

TEST(ParameterTable, RowsAreCompleteAndUnique) {
  std::set<std::string> names;
  for (const Key& key : all_keys()) {
    SCOPED_TRACE(key.name);
    EXPECT_TRUE(names.insert(key.name).second);
    EXPECT_FALSE(is_table(key.name));
    EXPECT_FALSE(key.info.section.empty());
    EXPECT_TRUE(key.info.help.ends_with('.'));
    EXPECT_EQ(std::holds_alternative<Choice>(key.default_value), !key.info.choices.empty());
  }
}

TEST(ParameterTable, SlidersLieWithinHardRanges) {
  for (const auto& [name, info, value] : all_keys()) {
    if (std::holds_alternative<double>(value) || std::holds_alternative<int>(value) ||
        std::holds_alternative<Color>(value)) {
      EXPECT_LT(info.slider.min, info.slider.max) << name;
      EXPECT_TRUE(info.range.contains(info.slider.min) && info.range.contains(info.slider.max)) << name;
      EXPECT_LT(info.slider.max, Range{}.max) << name;
    }
  }
}

// Catches a row copied from another with its member left as it was.
template <class Owner>
void expect_distinct_numbers(std::span<const Parameter<Owner>> table) {
  Owner owner;
  const auto mark = [&](const Parameter<Owner>& row) { return 1000.0 + static_cast<double>(&row - table.data()); };
  const auto is_number = [&](const Parameter<Owner>& row) {
    return std::holds_alternative<double>(row.member.get(owner));
  };
  for (const auto& row : table) {
    if (is_number(row)) row.member.set(owner, mark(row));
  }
  for (const auto& row : table) {
    if (!is_number(row)) continue;
    EXPECT_EQ(std::get<double>(row.member.get(owner)), mark(row)) << row.info.key;
  }
}

TEST(ParameterTable, EachRowHasAMemberOfItsOwn) {
  expect_distinct_numbers(scene_parameters());
  expect_distinct_numbers(light_parameters());
  expect_distinct_numbers(billboard_parameters());
  expect_distinct_numbers(settings_parameters());
}

TEST(Range, IsDescribedInWords) {
  EXPECT_EQ(describe({-0.999, 0.999}), "-0.999 to 0.999");
  EXPECT_EQ(describe({.min = 0}), "0 or more");
  EXPECT_EQ(describe({0, 179, true}), "above 0, up to 179");
  EXPECT_EQ(describe({0, INFINITY, true}), "above 0, or inf");
}

TEST(ReferencePage, IsWhatTheDocsHold) {
  EXPECT_EQ(read_text(TYNDALL_SOURCE_DIR "/docs/parameters.md"), reference_page())
      << "Run: build/bin/tyndall parameters > docs/parameters.md";
}

}  // namespace
}  // namespace tyndall::io
