#include "io/edit/values.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/shot/shot_file.h"
#include "io/text.h"
#include "io/tools/drafting.h"

namespace tyndall::io {
namespace {

struct AsToml {
  const ParameterInfo& info;

  // Adding 0 turns -0 into 0.
  std::string operator()(double number) const { return fmt::format("{}", number + 0.); }
  std::string operator()(const std::optional<double>& number) const { return (*this)(number.value_or(0)); }
  std::string operator()(int whole) const { return std::to_string(whole); }
  std::string operator()(bool flag) const { return flag ? "true" : "false"; }
  std::string operator()(const std::string& text) const { return toml_string(text); }
  std::string operator()(Choice choice) const { return toml_string(std::string(info.choices[choice.index])); }
  template <class Item, std::size_t N>
  std::string operator()(const std::array<Item, N>& items) const {
    std::vector<std::string> parts(N);
    std::ranges::transform(items, parts.begin(), *this);
    return "[" + join(parts) + "]";
  }
};

std::string written(const std::string& key, const Value& value) {
  return to_toml(value, find_key(schema_name(key)).info);
}

std::optional<std::string> key_at(const ShotText& text, const std::string& key, double frame) {
  const std::vector<double> frames = key_frames(text, key);
  const auto found = std::ranges::find(frames, frame);
  if (found == frames.end()) return {};
  return item_key(key + ".keys", found - frames.begin());
}

void put_key(ShotText& text, const std::string& key, double frame, const std::string& value) {
  if (const auto pair = key_at(text, key, frame)) return text.set(item_key(*pair, 1), value);
  const std::vector<double> frames = key_frames(text, key);
  const auto later = std::ranges::find_if(frames, [&](double other) { return other > frame; });
  text.insert(key + ".keys", later - frames.begin(), fmt::format("[{}, {}]", frame, value));
}

void erase_rivals(ShotText& text, const std::string& key) {
  const Document before({}, text.text());
  Document after = before;
  after.set(key, "0", {});
  try {
    choose_among_rivals(after);
  } catch (const InvalidParameter&) {
    return;  // The file has rivals elsewhere, which loading it reports.
  }
  for (const auto& [name, entry] : before.entries()) {
    if (after.find(name) == nullptr && !is_within(name, key)) text.erase(name);
  }
}

}  // namespace

std::string to_toml(const Value& value, const ParameterInfo& info) { return std::visit(AsToml{info}, value); }

Source source_of(const ShotText& text, const std::string& key) {
  if (text.has(key + ".keys")) return Source::keys;
  if (text.has(key + ".table")) return Source::table;
  if (text.has(key + ".value")) return Source::drift;
  return text.has(key) ? Source::plain : Source::absent;
}

void assign(ShotText& text, const std::string& key, const Value& value, int frame) {
  switch (source_of(text, key)) {
    case Source::table: throw Error(key + " comes from a table; change it there");
    case Source::keys: return put_key(text, key, frame, written(key, value));
    case Source::drift: return text.set(key + ".value", written(key, value));
    case Source::plain: return text.set(key, written(key, value));
    case Source::absent: break;
  }
  text.set(key, written(key, value));
  erase_rivals(text, key);
}

std::vector<double> key_frames(const ShotText& text, const std::string& key) {
  std::vector<double> frames(text.count(key + ".keys"));
  for (std::size_t i = 0; i < frames.size(); ++i) {
    std::string number = text.value(item_key(item_key(key + ".keys", i), 0)).value_or("");
    std::erase(number, '_');
    frames[i] = to_number(number).value_or(0);
  }
  return frames;
}

std::vector<std::string> keyed(const ShotText& text) {
  std::vector<std::string> keys;
  for (const Outline::Node& node : text.outline().nodes) {
    if (node.key.ends_with(".keys")) keys.emplace_back(parent_of(node.key));
  }
  return keys;
}

void add_key(ShotText& text, const std::string& key, const Value& value, int frame) {
  const Source source = source_of(text, key);
  if (source != Source::plain && source != Source::drift) assign(text, key, value, frame);
  if (source == Source::keys) return;
  const std::string plain = source == Source::drift ? key + ".value" : key;
  const std::string keys = fmt::format("[[{}, {}]]", frame, text.value(plain).value_or(written(key, value)));
  if (source != Source::drift) return text.set(key, "{ keys = " + keys + " }");
  text.set(key + ".keys", keys);
  text.erase(plain);
}

void remove_key(ShotText& text, const std::string& key, double frame) {
  const auto pair = key_at(text, key, frame);
  if (!pair) return;
  if (text.count(key + ".keys") > 1) return text.erase(*pair);
  const std::string last = text.value(item_key(*pair, 1)).value_or("0");
  if (!text.has(key + ".drift")) return text.set(key, last);
  text.set(key + ".value", last);
  text.erase(key + ".keys");
}

void move_key(ShotText& text, const std::string& key, double from, double to) {
  const auto pair = key_at(text, key, from);
  if (!pair || from == to) return;
  put_key(text, key, to, text.value(item_key(*pair, 1)).value_or("0"));
  remove_key(text, key, from);
}

}  // namespace tyndall::io
