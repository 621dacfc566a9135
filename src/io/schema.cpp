#include "io/schema.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "io/text.h"

namespace tyndall::io {
namespace {

constexpr auto kCurves = std::to_array<std::string_view>({"auto", "linear", "srgb", "rec709", "log"});

constexpr std::string_view kLayerHelp = "The colour layer, such as `ViewLayer.Combined`, where the file has several.";
constexpr std::string_view kChannelHelp = "The channel, unless the file has only one, or one plainly named as depth.";
constexpr std::string_view kTransferHelp = "The transfer function, where the file declares none or the wrong one.";

// clang-format off
constexpr auto kPlateSourceParameters = std::to_array<Parameter<PlateSources>>({
    {member<PlateSources, &PlateSources::image, &ColorSource::file>(),
     {.key = "plate.image", .section = "Plate", .help = "The picture's file. The light pass does without."}},
    {member<PlateSources, &PlateSources::image, &ColorSource::layer>(),
     {.key = "plate.layer", .section = "Plate", .help = kLayerHelp}},
    {member<PlateSources, &PlateSources::image, &ColorSource::transfer>(),
     {.key = "plate.transfer", .choices = kCurves, .section = "Plate", .help = kTransferHelp}},
    {member<PlateSources, &PlateSources::depth, &DepthSource::file>(),
     {.key = "plate.depth.file", .required = true, .section = "Plate",
      .help = "The file with the depth pass, which may be the picture's own."}},
    {member<PlateSources, &PlateSources::depth, &DepthSource::channel>(),
     {.key = "plate.depth.channel", .section = "Plate", .help = kChannelHelp}},
});

constexpr auto kLightSourceParameters = std::to_array<Parameter<LightSources>>({
    {member<LightSources, &LightSources::shadow, &DepthSource::file>(),
     {.key = "shadow.file", .section = "Shadow", .help = "A depth pass rendered from the light."}},
    {member<LightSources, &LightSources::shadow, &DepthSource::channel>(),
     {.key = "shadow.channel", .section = "Shadow", .help = kChannelHelp}},
    {member<LightSources, &LightSources::cookie, &ColorSource::file>(),
     {.key = "cookie.file", .section = "Cookie", .help = "A picture that the light projects, such as a gobo."}},
    {member<LightSources, &LightSources::cookie, &ColorSource::layer>(),
     {.key = "cookie.layer", .section = "Cookie", .help = kLayerHelp}},
    {member<LightSources, &LightSources::cookie, &ColorSource::transfer>(),
     {.key = "cookie.transfer", .choices = kCurves, .section = "Cookie", .help = kTransferHelp}},
});
// clang-format on

template <class Owner>
void append(std::vector<Key>& keys, std::span<const Parameter<Owner>> table, const std::string& prefix = {}) {
  const Owner defaults{};
  for (const auto& [member, info] : table) keys.push_back({prefix + std::string(info.key), info, member.get(defaults)});
}

}  // namespace

std::optional<Curve> ColorSource::curve() const {
  switch (transfer) {
    case CurveChoice::linear: return Curve::linear;
    case CurveChoice::srgb: return Curve::srgb;
    case CurveChoice::rec709: return Curve::rec709;
    case CurveChoice::log: return Curve::log;
    case CurveChoice::automatic: break;
  }
  return std::nullopt;
}

std::span<const Parameter<PlateSources>> plate_source_parameters() { return kPlateSourceParameters; }
std::span<const Parameter<LightSources>> light_source_parameters() { return kLightSourceParameters; }

const std::vector<Key>& all_keys() {
  static const std::vector<Key> all = [] {
    std::vector<Key> keys;
    append(keys, plate_source_parameters());
    append(keys, scene_parameters());
    append(keys, volume_parameters(), "volume.");
    append(keys, light_parameters(), "light.");
    append(keys, light_source_parameters(), "light.");
    append(keys, settings_parameters());
    return keys;
  }();
  return all;
}

bool is_key(std::string_view name) { return std::ranges::count(all_keys(), name, &Key::name) > 0; }

bool is_table(std::string_view name) {
  return std::ranges::any_of(all_keys(), [&](const Key& key) { return key.name != name && is_within(key.name, name); });
}

std::string describe_type(const Value& value, const ParameterInfo& info) {
  if (std::holds_alternative<double>(value) || std::holds_alternative<std::optional<double>>(value)) return "a number";
  if (std::holds_alternative<bool>(value)) return "true or false";
  if (std::holds_alternative<int>(value)) return "a whole number";
  if (std::holds_alternative<Pair>(value)) return "two numbers";
  if (std::holds_alternative<Color>(value)) return info.spatial ? "[x, y, z] or one number" : "[r, g, b] or one number";
  if (std::holds_alternative<Matrix>(value)) return "four rows of four numbers";
  if (std::holds_alternative<Choice>(value)) return fmt::format("one of \"{}\"", fmt::join(info.choices, "\", \""));
  return "text in quotes";
}

}  // namespace tyndall::io
