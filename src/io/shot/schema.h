// Every key of a shot file: the core's parameters, and those of files, placement and time.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/camera/pose.h"
#include "io/image/image_file.h"
#include "io/image/output.h"
#include "tyndall/parameters.h"

namespace tyndall::io {

enum class CurveChoice { automatic, linear, srgb, rec709, log };

// An empty `file` is no image.
struct ColorSource {
  std::string file;
  std::string layer;
  CurveChoice transfer = CurveChoice::automatic;
  std::string colorspace;

  [[nodiscard]] ColorChoice choice() const;
};

struct DepthSource {
  std::string file;
  std::string channel;
};

// The ways of placing a camera or a light, other than by its matrix.
struct Placement {
  Vector position = {};
  Vector target = {};
  Vector rotation = {};
  RotationOrder rotation_order = RotationOrder::none;
  std::string from;
  std::optional<double> vertical_fov;
};

struct Sequence {
  std::string frames;
  double fps = 24;
  double shutter = 0;
  int shutter_samples = 32;
};

// What a shot has one of, beside its scene.
struct Setup {
  ColorSource image;
  DepthSource depth;
  UpAxis up = UpAxis::none;
  std::optional<double> fov;
  Sequence sequence;
  OutputOptions output;
};

struct LightSources {
  DepthSource shadow;
  ColorSource cookie;
  Placement placement;
};

std::span<const Parameter<Setup>> setup_parameters();
std::span<const Parameter<LightSources>> light_source_parameters();
// Relative to the camera or a light.
std::span<const Parameter<Placement>> placement_parameters();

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
const Key& find_key(std::string_view name);

// The schema's name for a document's key: "light[1].fov" is "light.fov".
std::string schema_name(const std::string& key);

// What a value of this type is, for messages and the reference: "a whole number", "one of spot, sun".
std::string describe_type(const Value& value, const ParameterInfo& info);

}  // namespace tyndall::io
