#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "scene/limits.h"
#include "scene/radial_inputs.h"
#include "tyndall/parameters.h"

namespace tyndall {
namespace {

// Matrices typed to three decimals pass; a parent's uneven scale does not.
constexpr double kMaxShear = 1e-2;
constexpr double kMinVolume = 1e-6;
constexpr double kLastRowTolerance = 1e-5;

using Axis = std::array<double, 3>;

double dot(const Axis& a, const Axis& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

Axis cross(const Axis& a, const Axis& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

// Zero where the column has no length.
Axis unit_column(const Matrix& m, std::size_t column) {
  const double length = std::hypot(m[0][column], m[1][column], m[2][column]);
  return length > 0 ? Axis{m[0][column] / length, m[1][column] / length, m[2][column] / length} : Axis{};
}

void check_matrix(const std::string& key, const Matrix& m) {
  for (const auto& row : m) {
    if (!std::ranges::all_of(row, [](double x) { return std::isfinite(x); })) {
      throw InvalidParameter(key, "holds NaN or infinity; every entry must be a finite number");
    }
  }

  const Axis x = unit_column(m, 0);
  const Axis y = unit_column(m, 1);
  const Axis z = unit_column(m, 2);
  if (std::abs(dot(x, cross(y, z))) < kMinVolume) {
    throw InvalidParameter(key,
                           "is singular; its first three columns must be the object's X, Y and Z axes, "
                           "none of them zero or in the plane of the others");
  }
  if (std::hypot(m[3][0], m[3][1], m[3][2]) > kLastRowTolerance) {
    throw InvalidParameter(key,
                           "its last row must be 0, 0, 0, 1; it looks transposed, "
                           "so swap rows and columns to put the translation in the last column");
  }
  if (std::abs(m[3][3] - 1) > kLastRowTolerance) throw InvalidParameter(key, "its last row must be 0, 0, 0, 1");
  if (std::max({std::abs(dot(x, y)), std::abs(dot(y, z)), std::abs(dot(z, x))}) > kMaxShear) {
    throw InvalidParameter(key,
                           "is sheared; its first three columns must be at right angles, "
                           "so look for a mistyped entry or a parent with uneven scale");
  }
}

}  // namespace

void check_value(const std::string& key, const Value& value, const ParameterInfo& info) {
  if (const auto* number = std::get_if<double>(&value)) check_range(key, *number, info.range);
  if (const auto* number = std::get_if<std::optional<double>>(&value); number != nullptr && *number) {
    check_range(key, **number, info.range);
  }
  if (const auto* whole = std::get_if<int>(&value)) check_range(key, *whole, info.range);
  if (const auto* matrix = std::get_if<Matrix>(&value)) check_matrix(key, *matrix);
  if (const auto* color = std::get_if<Color>(&value)) {
    for (const double part : *color) check_range(key, part, info.range);
  }
  if (const auto* pair = std::get_if<Pair>(&value)) {
    for (const double part : *pair) check_range(key, part, info.range, info.unit);
  }
  if (const auto* choice = std::get_if<Choice>(&value); choice != nullptr && choice->index >= info.choices.size()) {
    throw InvalidParameter(key, "is none of its enum's values");
  }
}

namespace {

template <class Owner>
void check_table(std::span<const Parameter<Owner>> table, const Owner& owner, const std::string& prefix = {}) {
  for (const auto& [member, info] : table) check_value(prefix + std::string(info.key), member.get(owner), info);
}

std::string size_of(const ImageView& image) { return std::to_string(image.width) + "x" + std::to_string(image.height); }

// An absent image passes.
void check_image(const std::string& key, const ImageView& image) {
  if (image.empty()) return;
  if (std::min(image.width, image.height) < 1 || std::max(image.width, image.height) > kMaxImageSide) {
    throw InvalidParameter(key, "is " + size_of(image) + "; each side must be 1 to " + std::to_string(kMaxImageSide));
  }
  if (image.channels < 1) throw InvalidParameter(key, "has no channels; it needs at least one");
}

void check_depth_map(const std::string& key, const DepthMap& map) {
  check_image(key, map.image);
  const bool position = map.kind == DepthKind::position;
  if (position && !map.image.empty() && map.image.channels < 3) {
    throw InvalidParameter(key + ".kind", "a position needs three channels: X, Y and Z");
  }
  if (map.range == Pair{}) return;
  if (position) throw InvalidParameter(key + ".range", "is for normalised depth, not for a position");
  if (map.range[0] == map.range[1]) throw InvalidParameter(key + ".range", "must be two different depths");
  if (map.kind == DepthKind::inverse && std::ranges::min(map.range) == 0) {
    throw InvalidParameter(key + ".range", "must be above 0 for inverse depth");
  }
}

void check_color_image(const std::string& key, const ImageView& image) {
  check_image(key, image);
  if (!image.empty() && image.channels != 3 && image.channels != 4) {
    throw InvalidParameter(key, "has " + std::to_string(image.channels) + " channels; it must be RGB or RGBA");
  }
}

// Kernels index a map's floats with 32 bits.
void check_map_size(const std::string& key, const ImageView& image) {
  constexpr int kSide = 16384;
  if (image.empty() || image.width * image.height <= kSide * kSide) return;
  throw InvalidParameter(key, "is " + size_of(image) + "; reduce it to no more texels than 16384x16384");
}

void check_plate(const Plate& plate, bool needs_depth) {
  const ImageView& depth = needs_depth || !plate.depth.image.empty() ? plate.depth.image : plate.image;
  if (depth.empty()) throw InvalidParameter("plate.depth", "is missing; every method but radial needs a depth pass");
  check_depth_map("plate.depth", plate.depth);
  check_color_image("plate.image", plate.image);
  if (!plate.image.empty() && (plate.image.width != depth.width || plate.image.height != depth.height)) {
    throw InvalidParameter("plate.image",
                           "is " + size_of(plate.image) + "; it must be the size of the depth pass, " + size_of(depth));
  }
  check_range("plate.pixel_aspect", plate.pixel_aspect, {.min = 0, .excludes_min = true});

  for (const DepthSample& sample : plate.samples) {
    const bool inside = sample.x >= 0 && sample.x < depth.width && sample.y >= 0 && sample.y < depth.height;
    if (!inside || !std::isfinite(sample.weight)) {
      throw InvalidParameter("plate.samples", "the sample at " + std::to_string(sample.x) + ", " +
                                                  std::to_string(sample.y) + " must lie inside the " + size_of(depth) +
                                                  " frame and have a finite weight");
    }
  }
}

void check_air(const Scene& scene) {
  const Medium& medium = scene.medium;
  if (medium.near >= medium.far) throw InvalidParameter("medium.near", "must be less than medium.far");
  if (std::isfinite(medium.height.falloff) && medium.height.up == UpAxis::none) {
    throw InvalidParameter("medium.height.up", R"(a height falloff needs the world's up axis; set it to "y" or "z")");
  }
  for (std::size_t i = 0; i < scene.volumes.size(); ++i) {
    const Volume& volume = scene.volumes[i];
    const std::string prefix = volume_prefix(i);
    if (i == kMaxVolumes) {
      throw InvalidParameter(prefix + "shape",
                             "a shot can have " + std::to_string(kMaxVolumes) + " volumes; merge some");
    }
    check_table(volume_parameters(), volume, prefix);
  }
}

void check_point_light(const Light& light, const std::string& prefix) {
  if (!light.cookie.image.empty()) {
    throw InvalidParameter(prefix + "cookie", "a point light has no picture to project; use a spot, or a card");
  }
  const ImageView& cube = light.shadow.image;
  if (cube.empty() || cube.width == 6 * cube.height) return;
  throw InvalidParameter(prefix + "shadow",
                         "is " + size_of(cube) + "; a point light's is six square faces side by side");
}

void check_zone(const std::string& key, const Zone& zone) {
  if (zone.fences.size() > Zone::kMaxFences) throw InvalidParameter(key, "has too many fences");
  for (int axis = 0; axis < 2; ++axis) {
    check_range(key + ".window", zone.high[axis] - zone.low[axis], {.min = 0, .excludes_min = true});
  }
  if (zone.depth.empty() && !zone.filter.empty()) throw InvalidParameter(key, "has a filter, so it needs a depth");
  check_image(key + ".depth", zone.depth);
  check_color_image(key + ".filter", zone.filter);
  check_map_size(key + ".depth", zone.depth);
  check_map_size(key + ".filter", zone.filter);
}

void check_for_method(const Light& light, const std::string& prefix, Method method) {
  if (method != Method::shadow_volume) {
    if (!light.occluders.empty())
      throw InvalidParameter(prefix + "occluders", "are for shadow volumes; make maps of them");
    return;
  }
  const bool shadowed = !light.shadow.image.empty() || !light.zones.empty() || !light.occluders.empty();
  const bool sun = light.type == LightType::sun;
  for (const auto& [key, value] : {std::pair("softness", light.softness),
                                   {"soften", light.soften},
                                   {sun ? "angle" : "radius", sun ? light.angle : light.radius}}) {
    if (shadowed && value > 0)
      throw InvalidParameter(prefix + key, "shadow volumes have hard edges; set it to 0, or use another method");
  }
  if (light.splash > 0 && !light.occluders.empty()) {
    throw InvalidParameter(prefix + "splash",
                           "a mesh's shadow volumes do not shade surfaces; set it to 0, or use another method");
  }
}

void check_light(const Light& light, const std::string& prefix) {
  check_table(light_parameters(), light, prefix);
  if (light.near >= light.far) throw InvalidParameter(prefix + "near", "must be less than the light's far");
  constexpr std::string_view kInNames = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  constexpr std::size_t kLongest = 200;  // An EXR channel's whole name has 255 bytes.
  if (light.group.empty() || light.group.size() > kLongest ||
      light.group.find_first_not_of(kInNames) != std::string::npos) {
    throw InvalidParameter(prefix + "group", "names a layer, so it must be 1 to 200 letters, digits and underscores");
  }
  check_depth_map(prefix + "shadow", light.shadow);
  check_color_image(prefix + "cookie", light.cookie.image);
  check_map_size(prefix + "shadow", light.shadow.image);
  check_map_size(prefix + "cookie", light.cookie.image);
  if (light.type == LightType::point) check_point_light(light, prefix);
  for (const Zone& zone : light.zones) check_zone(prefix + "zones", zone);
}

void check_billboards(const Scene& scene) {
  const auto check_name = [&](const std::string& key, const std::string& name) {
    if (name.empty() || std::ranges::any_of(scene.lights, [&](const Light& light) { return light.answers_to(name); }))
      return;
    throw InvalidParameter(key, "no light or group is named \"" + name + "\"");
  };
  const auto check_rises = [](const std::string& key, const Pair& pair) {
    if (pair[0] > pair[1]) throw InvalidParameter(key, "must have the lesser number first");
  };
  check_table(billboard_parameters(), scene);
  check_name("billboards.light", scene.billboards.light);
  check_image("billboards.stripes.file", scene.billboards.stripes.image);
  check_map_size("billboards.stripes.file", scene.billboards.stripes.image);
  check_rises("dust.threshold", scene.dust.threshold);
  check_rises("dust.sparkle_threshold", scene.dust.sparkle_threshold);
  for (std::size_t i = 0; i < scene.beams.size(); ++i) {
    const std::string prefix = "beam[" + std::to_string(i) + "].";
    check_table(beam_parameters(), scene.beams[i], prefix);
    check_name(prefix + "light", scene.beams[i].light);
    check_rises(prefix + "life", scene.beams[i].life);
  }
}

}  // namespace

void validate(const Light& light, const std::string& prefix, const Settings& settings) {
  check_light(light, prefix);
  check_for_method(light, prefix, settings.method);
}

void validate(const Scene& scene, const Settings& settings) {
  check_table(scene_parameters(), scene);
  check_table(settings_parameters(), settings);
  check_air(scene);

  check_table(radial_parameters(), scene.radial);
  if (settings.method == Method::radial) check_radial_inputs(scene);
  check_plate(scene.plate, settings.method != Method::radial);
  if (scene.lights.size() > kMaxLights) {
    throw InvalidParameter("light", "a scene can have " + std::to_string(kMaxLights) + " lights; render them in parts");
  }
  for (std::size_t i = 0; i < scene.lights.size(); ++i) validate(scene.lights[i], light_prefix(i), settings);
  check_billboards(scene);
}

}  // namespace tyndall
