// Every key of a shot file: the core's parameters, and those of files, placement and time.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/camera/pose.h"
#include "io/image/gobo.h"
#include "io/image/image_file.h"
#include "io/image/output.h"
#include "io/shot/track.h"
#include "shadows/casters.h"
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
  std::string node;
  std::optional<double> vertical_fov;
};

enum class Corner { top_left, top_right, bottom_right, bottom_left };
inline constexpr auto kCorners =
    std::to_array<std::string_view>({"top_left", "top_right", "bottom_right", "bottom_left"});

// The ways of placing a light that a camera does not have.
struct Aim {
  double pan = 0;
  double tilt = 0;
  Pair in_picture = {};
  double distance = 0;
  Pair patch = {};
  Corner corner = Corner::top_left;
  std::string opening;
};

struct Rig {
  std::string file;
  Interpolation interpolation = Interpolation::linear;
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
  std::string stripes;
  DepthSource ray_matte;
  Pair size = {1920, 1080};
  std::optional<double> ground;
  UpAxis up = UpAxis::none;
  std::optional<double> fov;
  Sequence sequence;
  OutputOptions output;
};

struct LightSources {
  DepthSource shadow;
  ColorSource cookie;
  Placement placement;
  Aim aim;
  Rig rig;
  Gobo gobo = Gobo::none;
  bool casters = true;
  Casting casting;
};

struct MeshSource {
  std::string name;
  std::string lights;
  std::string file;
  Vector position = {};
  Vector rotation = {};
  double scale = 1;
  double start = 0;

  // From the file's world into the shot's.
  [[nodiscard]] Matrix moved(const Matrix& matrix) const;
};

// Of a card, an opening or a matte.
struct SheetSource {
  std::string name{};
  std::string lights{};
  Vector center = {};
  Pair size = {1, 1};
  Vector rotation = {};
  Pair top_left = {};
  Pair top_right = {};
  Pair bottom_right = {};
  Pair bottom_left = {};
  double distance = 0;
  std::string file{};
  std::string channel{};
  Color color = {};
  double opacity = 1;
};

inline const SheetSource kOpening = {.color = {1, 1, 1}};

// A point of the picture whose distance is known.
struct Anchor {
  std::string name;
  Pair at = {};
  double distance = 1;
};

std::span<const Parameter<Setup>> setup_parameters();
std::span<const Parameter<LightSources>> light_source_parameters();
std::span<const Parameter<MeshSource>> mesh_parameters();
std::span<const Parameter<SheetSource>> card_parameters();
std::span<const Parameter<SheetSource>> opening_parameters();
std::span<const Parameter<SheetSource>> matte_parameters();
std::span<const Parameter<Anchor>> anchor_parameters();
// Relative to the camera or a light.
std::span<const Parameter<Placement>> placement_parameters();

struct Key {
  std::string name;  // of an item in a list, it starts with the list's, such as "light."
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
