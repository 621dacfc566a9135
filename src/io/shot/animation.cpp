#include "io/shot/animation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "io/camera/pose.h"
#include "io/shot/literal.h"
#include "io/shot/number_table.h"
#include "io/shot/schema.h"
#include "io/text.h"

namespace tyndall::io {
namespace {

using Numbers = Track::Numbers;
using Type = Literal::Type;

constexpr auto kParts = std::to_array<std::string_view>({"keys", "table", "value", "column", "interpolation", "drift"});

// Nothing for a value that cannot be interpolated.
Numbers numbers_of(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return {*number};
  if (const auto* number = std::get_if<std::optional<double>>(&value)) return {number->value_or(0)};
  if (const auto* whole = std::get_if<int>(&value)) return {static_cast<double>(*whole)};
  if (const auto* pair = std::get_if<Pair>(&value)) return {pair->begin(), pair->end()};
  if (const auto* color = std::get_if<Color>(&value)) return {color->begin(), color->end()};
  return {};
}

// One is a number, and sixteen are a matrix.
Literal literal_of(std::span<const double> numbers) {
  if (numbers.size() == 1) return number_literal(numbers.front());
  Literal list{Type::array, 0, "a list", {}};
  const std::size_t each = numbers.size() == 16 ? 4 : 1;
  for (std::size_t i = 0; i < numbers.size(); i += each) list.items.push_back(literal_of(numbers.subspan(i, each)));
  return list;
}

Literal literal_of(const Matrix& matrix) {
  Numbers numbers;
  for (const auto& row : matrix) numbers.insert(numbers.end(), row.begin(), row.end());
  return literal_of(numbers);
}

void check_parts(const Document& document, const std::string& key) {
  for (const auto& [rest, entry] : document.below(key)) {
    const std::string name = key + rest;
    if (parent_of(name) != key || std::ranges::count(kParts, leaf_of(name)) > 0) continue;
    throw InvalidParameter(name, "unknown key; an animation takes keys, table, column, interpolation, value and drift");
  }
  const auto given = [&](const char* part) { return document.find(key + part) == nullptr ? 0 : 1; };
  if (given(".keys") + given(".table") + given(".value") != 1) {
    throw InvalidParameter(key, "as an animation, needs just one of keys, table and value");
  }
}

}  // namespace

Animation::Animation(Document& document, Locator locate) : locate_(std::move(locate)) {
  std::vector<std::string> keys;
  for (const auto& [key, entry] : document.entries()) {
    if (entry.value.type == Type::table && is_key(schema_name(key))) keys.push_back(key);
  }
  for (const std::string& key : keys) {
    add(document, key);
    document.put(key, {});
  }
  add_chan(document, "camera.");
  for (std::size_t i = 0; i < document.count("light"); ++i) add_chan(document, light_prefix(i));
}

void Animation::add(const Document& document, const std::string& key) {
  if (key.starts_with("sequence.") || key.ends_with(".name") || key.ends_with(".from") || key.contains(".rig.")) {
    throw InvalidParameter(key, "cannot be animated; give it one value");
  }
  check_parts(document, key);
  Channel channel{key, find_key(schema_name(key)).default_value};
  if (const Literal* name = document.find(key + ".interpolation")) {
    const Value choice = convert(key + ".interpolation", *name, Choice{}, {.choices = kInterpolations});
    channel.track = Track(static_cast<Interpolation>(std::get<Choice>(choice).index));
  }
  if (const Literal* value = document.find(key + ".value")) add_key(channel, 0, *value);
  if (const Literal* file = document.find(key + ".table")) add_table(channel, *file, document.find(key + ".column"));
  if (const Literal* keys = document.find(key + ".keys")) {
    std::vector<Literal> pairs = keys->items;
    const auto is_pair = [](const Literal& pair) {
      return pair.items.size() == 2 && pair.items[0].type == Type::number && std::isfinite(pair.items[0].number);
    };
    if (pairs.empty() || !std::ranges::all_of(pairs, is_pair)) {
      throw InvalidParameter(key + ".keys", "must be a list of [frame, value], such as [[1, 0], [24, 5]]");
    }
    std::ranges::stable_sort(pairs, {}, [](const Literal& pair) { return pair.items[0].number; });
    for (const Literal& pair : pairs) add_key(channel, pair.items[0].number, pair.items[1]);
  }
  if (const Literal* drift = document.find(key + ".drift")) {
    if (numbers_of(channel.like).empty()) throw InvalidParameter(key + ".drift", "only a number or a vector can drift");
    channel.drift = numbers_of(convert(key + ".drift", *drift, channel.like, {.spatial = true}));
  }
  channels_.push_back(channel);
}

void Animation::add_key(Channel& channel, double frame, const Literal& value) {
  if (!channel.track.frames().empty() && channel.track.frames().back() == frame) {
    throw InvalidParameter(channel.key, fmt::format("has two keys at frame {}; keep one", frame));
  }
  const Value converted = convert(channel.key, value, channel.like, find_key(schema_name(channel.key)).info);
  if (const auto* matrix = std::get_if<Matrix>(&converted)) {
    check_value(channel.key, converted, {});
    return channel.track.add(frame, *matrix);
  }
  channel.track.add(frame, numbers_of(converted));
  if (numbers_of(converted).empty()) channel.words.push_back(value);
}

void Animation::add_table(Channel& channel, const Literal& file, const Literal* column) {
  const std::string key = channel.key + ".table";
  const std::filesystem::path& path =
      files_.emplace_back(locate_(std::get<std::string>(convert(key, file, std::string(), {}))));
  channel.file = path.string();
  on_behalf_of(key, [&] {
    const NumberTable table(path);
    std::vector<std::size_t> columns;
    for (std::size_t i = 0; column == nullptr && i < table.columns(); ++i) columns.push_back(i);
    if (column != nullptr) {
      for (const Literal& name : column->type == Type::array ? column->items : std::vector{*column}) {
        columns.push_back(table.column_named(name.text));
      }
    }
    const std::size_t wanted = std::holds_alternative<Matrix>(channel.like) ? 16 : numbers_of(channel.like).size();
    if (wanted > 0 && columns.size() != wanted && columns.size() != 1) {
      throw Error(fmt::format("{} gives {} values a frame where {} are wanted; choose by name with `column`",
                              channel.file, columns.size(), wanted));
    }
    for (const NumberTable::Row& row : table.rows()) {
      Numbers numbers(columns.size());
      std::ranges::transform(columns, numbers.begin(), [&](std::size_t i) { return table.number(row, i); });
      Literal value = literal_of(numbers);
      if (std::holds_alternative<bool>(channel.like)) value.type = Type::boolean;
      add_key(channel, row.frame, value);
    }
  });
}

// A .chan file is the keys of a matrix and, unless the shot has its own lens, of a vertical field of view.
void Animation::add_chan(Document& document, const std::string& prefix) {
  const std::string key = prefix + "from";
  const Literal* from = document.find(key);
  if (from == nullptr || !lower_case(from->text).ends_with(".chan")) return;
  const std::string file = files_.emplace_back(locate_(from->text)).string();
  const auto order = static_cast<RotationOrder>(std::get<Choice>(value_of(document, prefix + "rotation_order")).index);
  const auto typed = [&](const char* name) { return document.find(prefix + name) != nullptr; };

  Channel pose{.key = prefix + "matrix", .like = kIdentity, .file = file};
  Channel lens{.key = prefix + "vertical_fov", .like = 0., .file = file};
  on_behalf_of(key, [&] {
    const NumberTable table(file);
    if (table.columns() != 6 && table.columns() != 7) {
      throw Error(
          fmt::format("{} has {} columns, where a camera has 7 or 8: frame, position, rotation and perhaps its "
                      "vertical field of view. A curve is read with `table`",
                      file, table.columns() + 1));
    }
    for (const NumberTable::Row& row : table.rows()) {
      const auto triple = [&](std::size_t i) {
        return Vector{table.number(row, i), table.number(row, i + 1), table.number(row, i + 2)};
      };
      if (order == RotationOrder::none && needs_order(triple(3))) {
        throw Error(file +
                    R"( does not hold its rotation order; set `rotation_order`: "zxy" from Nuke, "xyz" from Blender)");
      }
      pose.track.add(row.frame, matrix_from_rotation(triple(0), triple(3), order));
      if (table.columns() == 7) lens.track.add(row.frame, Numbers{table.number(row, 6)});
    }
  });
  channels_.push_back(pose);
  if (lens.track.frames().empty() || typed("focal") || typed("fov") || typed("vertical_fov")) return;
  channels_.push_back(lens);
}

void Animation::apply(Document& document, std::optional<int> frame, double offset, double fps) const {
  const double moment = frame.value_or(0) + offset;
  for (const auto& [key, like, track, words, drift, file] : channels_) {
    const Numbers& frames = track.frames();
    if (!frame && frames.size() > 1) throw InvalidParameter(key, "is animated; choose the frames with --frames");
    if (frame && !file.empty() && frames.size() > 1 && (*frame < frames.front() || *frame > frames.back())) {
      throw InvalidParameter(
          key, fmt::format("{} runs from frame {} to {}; extend it to frame {}, or choose other frames", file,
                           frames.front(), frames.back(), *frame));
    }
    if (!words.empty()) {
      document.put(key, words[track.key_at(moment)]);
    } else if (std::holds_alternative<Matrix>(like)) {
      document.put(key, literal_of(track.pose_at(moment)));
    } else {
      Numbers numbers = track.numbers_at(moment);
      for (std::size_t i = 0; i < drift.size(); ++i) numbers[i] += drift[i] * moment / fps;
      if (std::holds_alternative<int>(like)) numbers[0] = std::round(numbers[0]);
      document.put(key, literal_of(numbers));
    }
  }
}

std::set<std::string> Animation::file_names() const {
  std::set<std::string> names;
  for (const Channel& channel : channels_) {
    if (names_file(channel.key)) names.insert_range(channel.words | std::views::transform(&Literal::text));
  }
  return names;
}

bool Animation::drives(const std::string& key) const { return std::ranges::count(channels_, key, &Channel::key) > 0; }

}  // namespace tyndall::io
