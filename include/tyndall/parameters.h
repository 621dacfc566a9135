// The parameter table. Validation, the shot file, --set and the reference page all come from it, so a new parameter is
// one member with a default in scene.h and one row in a table of src/scene.
#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>

#include "tyndall/error.h"
#include "tyndall/scene.h"

namespace tyndall {

inline constexpr int kMaxImageSide = 32768;
inline constexpr int kMaxVolumes = 16;

// An interval, by default that of the finite numbers. NaN is in none.
struct Range {
  double min = std::numeric_limits<double>::lowest();
  double max = std::numeric_limits<double>::max();
  bool excludes_min = false;

  [[nodiscard]] bool contains(double x) const { return (excludes_min ? x > min : x >= min) && x <= max; }
};

// In words, such as "0 to 1" or "above 0".
std::string describe(const Range& range);

// An enumerator, as its place in ParameterInfo::choices.
struct Choice {
  std::size_t index = 0;
};

// A Vector is held as a Color, and told from one by ParameterInfo::spatial.
using Value = std::variant<double, std::optional<double>, int, bool, Pair, Color, Matrix, Choice, std::string>;

struct ParameterInfo {
  std::string_view key{};  // its path in a shot file; a light's is relative to the light
  std::string_view unit{};
  Range range{};                                // what is accepted, of a number or of each part of a colour
  Range slider{};                               // what a widget offers, for the same types
  std::span<const std::string_view> choices{};  // an enum's names, in the order of its enumerators
  bool spatial = false;                         // three numbers are x, y and z
  std::string_view section{};
  std::string_view help{};
};

// Reads and writes one member of an Owner. `set` takes the alternative that `get` gives.
template <class Owner>
struct Member {
  Value (*get)(const Owner&);
  void (*set)(Owner&, const Value&);
};

template <class Owner>
struct Parameter {
  Member<Owner> member;
  ParameterInfo info;
};

// The member at the end of a path, such as member<Light, &Light::cookie, &Cookie::strength>().
template <class Owner, auto... Path>
constexpr Member<Owner> member() {
  const auto get = [](const Owner& owner) -> Value {
    const auto& field = (owner.*....*Path);
    if constexpr (std::is_enum_v<std::remove_cvref_t<decltype(field)>>) {
      return Choice{static_cast<std::size_t>(field)};
    } else {
      return field;
    }
  };
  const auto set = [](Owner& owner, const Value& value) {
    auto& field = (owner.*....*Path);
    using Field = std::remove_cvref_t<decltype(field)>;
    if constexpr (std::is_enum_v<Field>) {
      field = static_cast<Field>(std::get<Choice>(value).index);
    } else {
      field = std::get<Field>(value);
    }
  };
  return {get, set};
}

std::span<const Parameter<Scene>> scene_parameters();
std::span<const Parameter<Light>> light_parameters();
std::span<const Parameter<Volume>> volume_parameters();
std::span<const Parameter<Scene>> billboard_parameters();  // with those of dust and bloom
std::span<const Parameter<Billboard>> beam_parameters();
std::span<const Parameter<Radial>> radial_parameters();
std::span<const Parameter<Settings>> settings_parameters();

// What comes before the keys of the light at `index`, such as "light[1].".
std::string light_prefix(std::size_t index);
std::string volume_prefix(std::size_t index);

// Throws InvalidParameter for `key` unless `value` is in `range`.
void check_range(const std::string& key, double value, const Range& range, std::string_view unit = {});
// The same for a value of any type. A matrix must be a pose, with any scale.
void check_value(const std::string& key, const Value& value, const ParameterInfo& info);

// Throws InvalidParameter for the first thing that cannot be rendered. Renderer::render calls it.
void validate(const Scene& scene, const Settings& settings);
void validate(const Light& light, const std::string& prefix, const Settings& settings);

}  // namespace tyndall
