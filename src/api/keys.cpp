#include "api/keys.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>

#include "tyndall/parameters.h"

namespace tyndall {
namespace {

// Makes a value of the type of the default that it is given.
using Conversion = std::function<Value(const Value&, const ParameterInfo&)>;

// The item of a key such as "light[1].fov", which leaves "fov" in `rest`. Null if the key is not of this list.
template <class Item>
Item* item_of(std::vector<Item>& items, const std::string& list, const std::string& key, std::string& rest) {
  if (!key.starts_with(list + "[")) return nullptr;
  std::size_t index = 0;
  const auto [stop, fault] = std::from_chars(key.data() + list.size() + 1, key.data() + key.size(), index);
  if (fault != std::errc() || !std::string_view(stop).starts_with("].")) return nullptr;
  if (index >= items.size())
    throw InvalidParameter(key, "the list of " + list + "s has " + std::to_string(items.size()) + "; resize it first");
  rest = stop + 2;
  return &items[index];
}

void assign(KeyedScene& keyed, const std::string& key, const Conversion& convert) {
  Scene& scene = keyed.scene;
  std::string rest = key;
  const auto in = [&]<class Owner>(std::span<const Parameter<Owner>> table, Owner* owner) {
    const auto row = std::ranges::find(table, rest, [](const Parameter<Owner>& one) { return one.info.key; });
    if (owner == nullptr || row == table.end()) return false;
    const Value value = convert(row->member.get(Owner()), row->info);
    check_value(key, value, row->info);
    row->member.set(*owner, value);
    return true;
  };
  if (in(scene_parameters(), &scene) || in(billboard_parameters(), &scene) || in(radial_parameters(), &scene.radial) ||
      in(settings_parameters(), &keyed.settings) || in(light_parameters(), item_of(scene.lights, "light", key, rest)) ||
      in(volume_parameters(), item_of(scene.volumes, "volume", key, rest)) ||
      in(beam_parameters(), item_of(scene.beams, "beam", key, rest)))
    return;
  throw InvalidParameter(key,
                         "unknown key; a scene has those of a shot file but for files, casters and sequences, places "
                         "things by `matrix`, and numbers its items as in light[0].fov");
}

template <std::size_t N>
std::array<double, N> spread(const std::string& key, std::span<const double> numbers) {
  if (numbers.size() != 1 && numbers.size() != N)
    throw InvalidParameter(key, "takes " + std::to_string(N) + " numbers, or one for all");
  std::array<double, N> all{};
  for (std::size_t i = 0; i < N; ++i) all.at(i) = numbers[i % numbers.size()];
  return all;
}

Value from_numbers(const std::string& key, std::span<const double> numbers, const Value& like, const Range& range) {
  if (numbers.empty()) return like;
  if (std::holds_alternative<Choice>(like) || std::holds_alternative<std::string>(like))
    throw InvalidParameter(key, "takes text, not numbers");
  if (std::holds_alternative<Pair>(like)) return spread<2>(key, numbers);
  if (std::holds_alternative<Color>(like)) return spread<3>(key, numbers);
  if (std::holds_alternative<Matrix>(like)) {
    if (numbers.size() != 16) throw InvalidParameter(key, "takes 16 numbers, row by row");
    Matrix matrix{};
    for (std::size_t row = 0; row < 4; ++row) matrix.at(row) = spread<4>(key, numbers.subspan(4 * row, 4));
    return matrix;
  }
  if (numbers.size() != 1) throw InvalidParameter(key, "takes one number");
  const double number = numbers.front();
  if (std::holds_alternative<double>(like)) return number;
  if (std::holds_alternative<std::optional<double>>(like)) return std::optional(number);
  const bool is_switch = std::holds_alternative<bool>(like);
  check_range(key, number, is_switch ? Range{0, 1} : range);  // while it cannot yet have overflowed
  if (number != std::round(number)) throw InvalidParameter(key, "takes a whole number");
  return is_switch ? Value(number == 1) : Value(static_cast<int>(number));
}

Value from_text(const std::string& key, const std::string& text, const Value& like, const ParameterInfo& info) {
  if (std::holds_alternative<std::string>(like)) return text;
  if (info.choices.empty()) throw InvalidParameter(key, "takes numbers, not text");
  std::string names;
  for (std::size_t i = 0; i < info.choices.size(); ++i) {
    if (info.choices[i] == text) return Choice{i};
    names += (i == 0 ? "" : ", ") + std::string(info.choices[i]);
  }
  throw InvalidParameter(key, "\"" + text + "\" is none of " + names);
}

ImageView& image_of(Scene& scene, const std::string& key) {
  if (key == "plate.image") return scene.plate.image;
  if (key == "plate.depth") return scene.plate.depth.image;
  if (key == "rays.matte") return scene.radial.matte;
  if (key == "billboards.stripes") return scene.billboards.stripes.image;
  std::string rest;
  if (Light* const light = item_of(scene.lights, "light", key, rest)) {
    if (rest == "shadow") return light->shadow.image;
    if (rest == "cookie") return light->cookie.image;
  }
  throw InvalidParameter(key,
                         "is no image; those are plate.image, plate.depth, light[N].shadow, light[N].cookie, "
                         "rays.matte and billboards.stripes");
}

}  // namespace

void KeyedScene::resize(const std::string& list, std::size_t count) {
  check_range(list + ": the count", static_cast<double>(count), {0, list == "volume" ? kMaxVolumes : 1e6});
  if (list == "light") {
    scene.lights.resize(count);
  } else if (list == "volume") {
    scene.volumes.resize(count);
  } else if (list == "beam") {
    scene.beams.resize(count);
  } else {
    throw Error("a scene has no list \"" + list + "\"; its lists are light, volume and beam");
  }
}

void KeyedScene::set(const std::string& key, std::span<const double> numbers) {
  assign(*this, key,
         [&](const Value& like, const ParameterInfo& info) { return from_numbers(key, numbers, like, info.range); });
}

void KeyedScene::set(const std::string& key, const std::string& text) {
  assign(*this, key, [&](const Value& like, const ParameterInfo& info) { return from_text(key, text, like, info); });
}

void KeyedScene::set(const std::string& key, const ImageView& image) { image_of(scene, key) = image; }

}  // namespace tyndall
