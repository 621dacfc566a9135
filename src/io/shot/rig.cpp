#include "io/shot/rig.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "io/limits.h"
#include "io/shot/literal.h"
#include "io/shot/number_table.h"
#include "io/shot/schema.h"
#include "io/text.h"

namespace tyndall::io {
namespace {

using Type = Literal::Type;
using Row = NumberTable::Row;

// The columns that make up one of a light's keys.
struct Field {
  std::string key;
  std::vector<std::string> names;
  std::vector<std::size_t> columns{};
};

// Any other key of a light that is a number can be a column too.
std::vector<Field> known_fields() {
  std::vector<Field> fields = {{"name", {"name"}},
                               {"name", {"fixture"}},
                               {"position", {"x", "y", "z"}},
                               {"target", {"target_x", "target_y", "target_z"}},
                               {"fov", {"zoom"}},
                               {"color", {"r", "g", "b"}},
                               {"color", {"red", "green", "blue"}},
                               {"color", {"color"}},
                               {"color", {"colour"}},
                               {"cookie.gobo", {"gobo"}},
                               {"cookie.file", {"gobo"}},
                               {"cookie.rotation", {"gobo_rotation"}}};
  for (const Key& key : all_keys()) {
    if (parent_of(key.name) != "light" || !std::holds_alternative<double>(key.default_value)) continue;
    fields.push_back({std::string(leaf_of(key.name)), {std::string(leaf_of(key.name))}});
  }
  return fields;
}

// "Target X (m)" is target_x.
std::string plain_name(const std::string& title) {
  std::string name = lower_case(trim(title.substr(0, title.find_first_of("(["))));
  std::ranges::replace_if(name, [](char letter) { return letter == ' ' || letter == '.' || letter == '-'; }, '_');
  return name;
}

Literal list_of(std::vector<Literal> items) { return {Type::array, 0, "a list", std::move(items)}; }
Literal word(const std::string& text) { return {Type::string, 0, text, {}}; }

class RigTable {
 public:
  RigTable(const std::filesystem::path& path, std::vector<std::string>& notes)
      : file_(path.string()), table_(path, NumberTable::Rows::any) {
    std::vector<std::string> names(table_.names().size());
    std::ranges::transform(table_.names(), names.begin(), plain_name);
    for (const std::string& title : table_.names()) {
      if (lower_case(title).contains("(rad") || lower_case(title).contains("[rad"))
        throw Error(fmt::format("{} has the column \"{}\"; give angles in degrees", file_, title));
    }
    std::vector<std::string> known;
    for (Field& field : known_fields()) {
      std::ranges::copy(field.names, std::back_inserter(known));
      add_field(field, names);
    }
    for (const std::string& name : names) {
      if (name.empty() || std::ranges::count(known, name) > 0) continue;
      const auto near = name.size() > 3 ? nearest(name, known) : std::nullopt;
      notes.push_back(
          fmt::format("{}: the column \"{}\" is not used{}", file_, name, near ? "; did you mean " + *near + "?" : ""));
    }
    if (fields_.empty() || fields_.front().key != "name")
      throw Error(file_ + " has no column \"name\"; each row needs its fixture's");

    std::vector<const Row*> as_written;
    for (const Row& row : table_.rows()) {
      rows_[name_of(row)].push_back(as_written.emplace_back(&row));
    }
    std::ranges::sort(as_written, {}, &Row::line);
    std::set<std::string> seen;
    std::map<std::string, std::string> first_alike;
    for (const Row* row : as_written) {
      if (name_of(*row).empty()) table_.fail(row->line, "the fixture's name is missing; fill it in");
      if (!seen.insert(name_of(*row)).second) continue;
      const std::string& name = fixtures.emplace_back(name_of(*row));
      const auto [alike, is_new] =
          first_alike.emplace(lower_case(name.substr(0, name.find_last_not_of(".,") + 1)), name);
      if (is_new) continue;
      notes.push_back(fmt::format(R"({}:{}: "{}" and "{}" are two fixtures; if they are one, spell them alike)", file_,
                                  row->line, alike->second, name));
    }
  }

  // Into the light under `prefix`, unless the command line has set the same key.
  void write(const std::string& fixture, const std::string& prefix, const Literal& interpolation,
             Document& document) const {
    document.put(prefix + "name", word(fixture));
    for (const Field& field : std::span(fields_).subspan(1)) {
      std::vector<Literal> keys;
      int line = 0;
      for (const Row* const own : rows_.at(fixture)) {
        const Row& row = *own;
        const auto is_blank = [&](std::size_t column) { return row.cells[column].empty(); };
        if (std::ranges::all_of(field.columns, is_blank)) continue;
        if (!keys.empty() && keys.back().items[0].number == row.frame) {
          table_.fail(row.line,
                      fmt::format("{} has its {} for this frame on line {} too; keep one", fixture, field.key, line));
        }
        line = row.line;
        keys.push_back(list_of({number_literal(row.frame), checked(field, row)}));
      }
      const std::string key = prefix + field.key;
      if (keys.empty() || document.was_set(key)) continue;
      const std::string origin = fmt::format("{}:{}", file_, line);
      document.erase(key);
      document.insert(key, {{Type::table, 0, "a table", {}}, origin});
      document.insert(key + ".keys", {list_of(keys), origin});
      document.insert(key + ".interpolation", {interpolation, origin});
    }
  }

  [[noreturn]] void fail(const std::string& fixture, const std::string& problem) const {
    table_.fail(rows_.at(fixture).front()->line, fixture + " " + problem);
  }

  std::vector<std::string> fixtures;

 private:
  [[nodiscard]] const std::string& name_of(const Row& row) const { return row.cells[fields_.front().columns[0]]; }

  void add_field(Field& field, const std::vector<std::string>& names) {
    for (const std::string& name : field.names) {
      if (std::ranges::count(names, name) > 1)
        throw Error(fmt::format("{} has two columns \"{}\"; keep one", file_, name));
      if (std::ranges::count(names, name) == 1) field.columns.push_back(std::ranges::find(names, name) - names.begin());
    }
    if (field.columns.empty()) return;
    if (field.columns.size() < field.names.size())
      throw Error(fmt::format("{} needs all of the columns {}", file_, join(field.names)));
    if (std::ranges::count(fields_, field.key, &Field::key) > 0)
      throw Error(fmt::format("{} gives the {} twice; keep one", file_, field.key));
    fields_.push_back(field);
  }

  // As a colour picker gives it, in sRGB.
  [[nodiscard]] Literal hex_color(const Row& row, std::string_view text) const {
    if (text.starts_with('#')) text.remove_prefix(1);
    unsigned bits = 0;
    if (text.size() != 6 || std::from_chars(text.begin(), text.end(), bits, 16).ptr != text.end()) {
      table_.fail(row.line, "a colour is written as #ffb040, or in the columns r, g and b");
    }
    std::array<float, 3> color{};
    for (unsigned c = 0; c < 3; ++c) color.at(c) = static_cast<float>((bits >> (16 - 8 * c)) & 255U) / 255;
    decoder_for({Curve::srgb})({color.data(), 1, 1, 3});
    return list_of({number_literal(color[0]), number_literal(color[1]), number_literal(color[2])});
  }

  [[nodiscard]] Literal value(const Field& field, const Row& row) const {
    const std::string& cell = row.cells[field.columns[0]];
    const bool is_file = cell.contains('.');
    if (field.key == "cookie.file") return word(is_file ? cell : "");
    if (field.key == "cookie.gobo") return word(is_file || lower_case(cell) == "open" ? "none" : lower_case(cell));
    if (field.key == "color" && field.columns.size() == 1) return hex_color(row, cell);
    std::vector<Literal> numbers;
    for (const std::size_t column : field.columns) {
      numbers.push_back(number_literal(table_.number(row, column)));
      if (field.key == "color" && numbers.back().number > 1)
        table_.fail(row.line, "a colour's parts are 0 to 1, or 0% to 100%");
    }
    return numbers.size() == 1 ? numbers[0] : list_of(numbers);
  }

  // While the line is known.
  [[nodiscard]] Literal checked(const Field& field, const Row& row) const {
    const Key& key = find_key("light." + field.key);
    Literal literal = value(field, row);
    try {
      check_value(field.names[0], convert(field.names[0], literal, key.default_value, key.info), key.info);
    } catch (const InvalidParameter& fault) {
      table_.fail(row.line, fault.what());
    }
    return literal;
  }

  std::string file_;
  NumberTable table_;
  std::vector<Field> fields_;
  std::map<std::string, std::vector<const Row*>> rows_;  // by fixture
};

// What the table gives replaces the light's own other way of saying it.
void drop_rivals(Document& document, const std::string& prefix, const std::string& table) {
  const auto from_table = [&](const char* key) {
    return document.find(prefix + key) != nullptr && document.entries().at(prefix + key).origin.starts_with(table);
  };
  const auto aims = {"target", "rotation", "pan", "tilt", "patch"};
  if (std::ranges::none_of(aims, from_table)) return;
  const bool turned = from_table("pan") || from_table("tilt");
  for (const char* key : aims) {
    const bool goes_with = turned && (std::string_view(key) == "pan" || std::string_view(key) == "tilt");
    if (!from_table(key) && !goes_with && !document.was_set(prefix + key)) document.erase(prefix + key);
  }
}

}  // namespace

void expand_rigs(Document& document, const Locator& locate, std::vector<std::filesystem::path>& files,
                 std::vector<std::string>& notes) {
  std::size_t count = document.count("light");
  for (std::size_t i = 0; i < count; ++i) {
    const std::string light = item_key("light", i);
    if (document.below(light + ".rig").empty()) continue;
    const std::string key = light + ".rig.file";
    if (document.find(key) == nullptr) throw InvalidParameter(key, R"(is missing; write rig = { file = "cues.csv" })");
    const std::filesystem::path path = files.emplace_back(locate(std::get<std::string>(value_of(document, key))));
    const Literal interpolation =
        word(std::string(kInterpolations.at(std::get<Choice>(value_of(document, light + ".rig.interpolation")).index)));
    // Any other key is left to be reported.
    for (const char* own : {".rig.file", ".rig.interpolation"}) document.erase(light + own);
    if (document.below(light + ".rig").size() == 1) document.erase(light + ".rig");
    const auto pattern = document.below(light);
    on_behalf_of(key, [&] {
      const RigTable table(path, notes);
      check_count(count + table.fixtures.size() - 1, kMostItems, "lights", "divide the shot");
      for (const std::string& fixture : table.fixtures) {
        const std::string own = fixture == table.fixtures.front() ? light : item_key("light", count++);
        for (const auto& [rest, entry] : pattern) document.insert(own + rest, entry);
        table.write(fixture, own + ".", interpolation, document);
        drop_rivals(document, own + ".", path.string());
        const auto has = [&](const char* name) { return document.find(own + name) != nullptr; };
        if (std::ranges::none_of(std::array{".position", ".matrix", ".from", ".in_picture"}, has))
          table.fail(fixture, "has no x, y and z on any row; add them, or correct its name");
      }
    });
  }
}

}  // namespace tyndall::io
