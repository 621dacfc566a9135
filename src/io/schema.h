// Every key of a shot file: the core's parameters, and those that say where its images are.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/transfer.h"
#include "tyndall/parameters.h"

namespace tyndall::io {

enum class CurveChoice { automatic, linear, srgb, rec709, log };

// An empty `file` is no image.
struct ColorSource {
  std::string file;
  std::string layer;
  CurveChoice transfer = CurveChoice::automatic;

  [[nodiscard]] std::optional<Curve> curve() const;
};

struct DepthSource {
  std::string file;
  std::string channel;
};

struct PlateSources {
  ColorSource image;
  DepthSource depth;
};

struct LightSources {
  DepthSource shadow;
  ColorSource cookie;
};

std::span<const Parameter<PlateSources>> plate_source_parameters();
std::span<const Parameter<LightSources>> light_source_parameters();

struct Key {
  std::string name;  // a light's starts with "light.", and a volume's with "volume."
  ParameterInfo info;
  Value default_value;
};

// The rows of all the tables.
const std::vector<Key>& all_keys();

// Whether a name, such as "light.cookie.file", is a key, or a table of keys such as "light.cookie".
bool is_key(std::string_view name);
bool is_table(std::string_view name);

// What a value of this type is, for messages and the reference: "a whole number", "one of spot, sun".
std::string describe_type(const Value& value, const ParameterInfo& info);

}  // namespace tyndall::io
