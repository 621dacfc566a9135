#include "io/shot/schema.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "io/shot/document.h"
#include "io/text.h"
#include "scene/table.h"

namespace tyndall::io {
namespace {

constexpr auto kCurves = std::to_array<std::string_view>({"auto", "linear", "srgb", "rec709", "log"});
constexpr auto kOrders = std::to_array<std::string_view>({"none", "xyz", "xzy", "yxz", "yzx", "zxy", "zyx"});

constexpr std::string_view kLayerHelp = "The colour layer, such as `ViewLayer.Combined`, where the file has several.";
constexpr std::string_view kChannelHelp = "The channel, or the layer of a position, unless the file leaves no doubt.";
constexpr std::string_view kTransferHelp = "The transfer function, where the file declares none or the wrong one.";
constexpr std::string_view kColorSpaceHelp = "The colour space, such as `ACEScg`, or any of the OpenColorIO config's.";

// clang-format off
constexpr auto kSetupParameters = std::to_array<Parameter<Setup>>({
    {member<Setup, &Setup::image, &ColorSource::file>(),
     {.key = "plate.image", .section = "Plate", .help = "The picture's file. The light pass does without."}},
    {member<Setup, &Setup::image, &ColorSource::layer>(),
     {.key = "plate.layer", .section = "Plate", .help = kLayerHelp}},
    {member<Setup, &Setup::image, &ColorSource::transfer>(),
     {.key = "plate.transfer", .choices = kCurves, .section = "Plate", .help = kTransferHelp}},
    {member<Setup, &Setup::image, &ColorSource::colorspace>(),
     {.key = "plate.colorspace", .section = "Plate", .help = kColorSpaceHelp}},
    {member<Setup, &Setup::depth, &DepthSource::file>(),
     {.key = "plate.depth.file", .section = "Plate",
      .help = "The file with the depth pass, flat or deep, if it is not the picture's own."}},
    {member<Setup, &Setup::depth, &DepthSource::channel>(),
     {.key = "plate.depth.channel", .section = "Plate", .help = kChannelHelp}},

    {member<Setup, &Setup::size>(),
   {.key = "plate.size", .unit = "pixels", .range = {1, kMaxImageSide}, .slider = {256, 4096}, .section = "Plate",
    .help = "The width and height of a shot that has no picture and no depth file."}},
  {member<Setup, &Setup::ground>(),
   {.key = "ground.height", .unit = "scene units", .range = kCoordinate, .slider = {-10, 10}, .section = "Placement",
    .help = "Of a level floor. It stands in for a depth pass, and a `patch` lies on it."}},
  {member<Setup, &Setup::fov>(),
     {.key = "camera.fov", .unit = "degrees", .range = kFov, .slider = {5, 120}, .section = "Camera",
      .help = "In place of the focal length: the full horizontal angle."}},
    {member<Setup, &Setup::up>(),
     {.key = "world.up", .choices = kUpAxes, .section = "Placement",
      .help = "The world's up axis, for a target, a height falloff, and a V-Ray camera from an unknown host."}},

    {member<Setup, &Setup::stripes>(),
     {.key = "billboards.stripes.file", .section = "Billboards",
      .help = "In place of noise: a picture that repeats. Its first channel is read, with no transfer curve."}},

    {member<Setup, &Setup::sequence, &Sequence::frames>(),
     {.key = "sequence.frames", .section = "Sequence",
      .help = "The frames to render, such as `1001-1100`. Left out, those that the plate has."}},
    {member<Setup, &Setup::sequence, &Sequence::fps>(),
     {.key = "sequence.fps", .unit = "frames a second", .range = kPositive, .slider = {1, 120}, .section = "Sequence",
      .help = "Turns frames into seconds, for `time` and for drift."}},
    {member<Setup, &Setup::sequence, &Sequence::shutter>(),
     {.key = "sequence.shutter", .unit = "frames", .range = {0, 4}, .slider = kFraction, .section = "Sequence",
      .help = "The exposure, centred on the frame, over which moving lights blur. 0.5 is a 180 degree shutter."}},
    {member<Setup, &Setup::sequence, &Sequence::shutter_samples>(),
     {.key = "sequence.shutter_samples", .range = {1, 256}, .slider = {1, 64}, .section = "Sequence",
      .help = "The most copies of a light that its blur may take."}},

    {member<Setup, &Setup::output, &OutputOptions::display>(),
     {.key = "output.display", .section = "Output", .help = "The OpenColorIO display, for PNG, JPEG and integer TIFF."}},
    {member<Setup, &Setup::output, &OutputOptions::view>(),
     {.key = "output.view", .section = "Output", .help = "The view on that display."}},
    {member<Setup, &Setup::output, &OutputOptions::passthrough>(),
     {.key = "output.passthrough", .section = "Output",
      .help = "Whether an EXR composite keeps the plate's other channels and parts."}},

    {member<Setup, &Setup::ray_matte, &DepthSource::file>(),
     {.key = "rays.matte.file", .section = "Rays", .help = "A matte that shines: its alpha, or else its brightness."}},
    {member<Setup, &Setup::ray_matte, &DepthSource::channel>(),
     {.key = "rays.matte.channel", .section = "Rays", .help = "One channel of that file, in place of those."}},
});

constexpr auto kPlacementParameters = std::to_array<Parameter<Placement>>({
    {member<Placement, &Placement::from>(),
     {.key = "from", .section = "Placement", .help = "In place of the matrix: a `.chan` file, an EXR with a camera, or a glTF or FBX file."}},
  {member<Placement, &Placement::node>(),
   {.key = "node", .section = "Placement",
    .help = "Its name in the glTF or FBX file, if that has several. A light's own name will do."}},
    {member<Placement, &Placement::position>(),
     {.key = "position", .unit = "scene units", .range = kCoordinate, .slider = {-20, 20}, .spatial = true,
      .section = "Placement", .help = "In place of the matrix, with a target or a rotation."}},
    {member<Placement, &Placement::target>(),
     {.key = "target", .unit = "scene units", .range = kCoordinate, .slider = {-20, 20}, .spatial = true,
      .section = "Placement", .help = "The point that it looks at, held level by `world.up`."}},
    {member<Placement, &Placement::rotation>(),
     {.key = "rotation", .unit = "degrees", .range = kCoordinate, .slider = {-180, 180}, .spatial = true,
      .section = "Placement", .help = "About the world's X, Y and Z, from looking down -Z with +Y up."}},
    {member<Placement, &Placement::rotation_order>(),
     {.key = "rotation_order", .choices = kOrders, .section = "Placement",
      .help = "The order of those turns, typed or in a `.chan` file."}},
    {member<Placement, &Placement::vertical_fov>(),
     {.key = "vertical_fov", .unit = "degrees", .range = kFov, .slider = {5, 120}, .section = "Placement",
      .help = "In place of the horizontal angle."}},
});

constexpr auto kLightSourceParameters = std::to_array<Parameter<LightSources>>({
    {member<LightSources, &LightSources::shadow, &DepthSource::file>(),
     {.key = "shadow.file", .section = "Shadow", .help = "A depth pass rendered from the light."}},
    {member<LightSources, &LightSources::shadow, &DepthSource::channel>(),
     {.key = "shadow.channel", .section = "Shadow", .help = kChannelHelp}},
  {member<LightSources, &LightSources::casters>(),
   {.key = "shadow.casters", .section = "Shadow",
    .help = "Whether the shot's meshes, cards, openings and mattes shadow this light."}},
  {member<LightSources, &LightSources::casting, &Casting::estimate>(),
   {.key = "shadow.estimate", .section = "Shadow",
    .help = "Whether the surfaces in the camera's depth pass cast shadows."}},
  {member<LightSources, &LightSources::casting, &Casting::thickness>(),
   {.key = "shadow.thickness", .unit = "scene units", .range = kModerate, .slider = {0, 5}, .section = "Shadow",
    .help = "Of those surfaces. At 0, a twentieth of the picture's width at each one."}},
  {member<LightSources, &LightSources::casting, &Casting::resolution>(),
   {.key = "shadow.resolution", .unit = "texels", .range = {0, 8192}, .slider = {0, 4096}, .section = "Shadow",
    .help = "Across each map that is made. At 0, as many as the view needs, up to 4,096."}},
  {member<LightSources, &LightSources::casting, &Casting::maps>(),
   {.key = "shadow.maps", .range = {1, 64}, .slider = {1, 16}, .section = "Shadow",
    .help = "Divides a large source into this many, each with a map and a light's cost."}},
  {member<LightSources, &LightSources::aim, &Aim::pan>(),
   {.key = "pan", .unit = "degrees", .range = kCoordinate, .slider = {-270, 270}, .section = "Placement",
    .help = "In place of a target: the turn about `world.up`, anticlockwise from above."}},
  {member<LightSources, &LightSources::aim, &Aim::tilt>(),
   {.key = "tilt", .unit = "degrees", .range = kCoordinate, .slider = {-135, 135}, .section = "Placement",
    .help = "From straight down. At a pan of 0 it swings toward +Y if Z is up, and toward -Z if Y is."}},
  {member<LightSources, &LightSources::aim, &Aim::in_picture>(),
   {.key = "in_picture", .unit = kOfPicture, .range = kFilmShift, .slider = kFraction, .section = "Placement",
    .help = "In place of a position: where the camera sees the light, in the frame or outside it."}},
  {member<LightSources, &LightSources::aim, &Aim::distance>(),
   {.key = "distance", .unit = "scene units", .range = kNonNegative, .slider = {0, 50}, .section = "Placement",
    .help = "Of a lamp: from the camera if it is placed in the picture, or back from its corner."}},
  {member<LightSources, &LightSources::aim, &Aim::patch>(),
   {.key = "patch", .unit = kOfPicture, .range = kFilmShift, .slider = kFraction, .section = "Placement",
    .help = "In place of a target: where the light lands, on the ground or else the depth pass."}},
  {member<LightSources, &LightSources::aim, &Aim::corner>(),
   {.key = "corner", .choices = kCorners, .section = "Placement",
    .help = "In place of a position: the corner of an opening whose light lands on the patch."}},
  {member<LightSources, &LightSources::aim, &Aim::opening>(),
   {.key = "opening", .section = "Placement",
    .help = "The name of that opening, if there are several."}},
  {member<LightSources, &LightSources::rig, &Rig::file>(),
   {.key = "rig.file", .section = "Rig",
    .help = "A CSV table of fixtures. Each is a copy of this light, with the table's values."}},
  {member<LightSources, &LightSources::rig, &Rig::interpolation>(),
   {.key = "rig.interpolation", .choices = kInterpolations, .section = "Rig",
    .help = "Between a fixture's rows."}},
  {member<LightSources, &LightSources::gobo>(),
   {.key = "cookie.gobo", .choices = kGobos, .section = "Cookie",
    .help = "In place of a file: a built-in pattern."}},
    {member<LightSources, &LightSources::cookie, &ColorSource::file>(),
     {.key = "cookie.file", .section = "Cookie", .help = "A picture that the light projects, such as a gobo."}},
    {member<LightSources, &LightSources::cookie, &ColorSource::layer>(),
     {.key = "cookie.layer", .section = "Cookie", .help = kLayerHelp}},
    {member<LightSources, &LightSources::cookie, &ColorSource::transfer>(),
     {.key = "cookie.transfer", .choices = kCurves, .section = "Cookie", .help = kTransferHelp}},
    {member<LightSources, &LightSources::cookie, &ColorSource::colorspace>(),
     {.key = "cookie.colorspace", .section = "Cookie", .help = kColorSpaceHelp}},
});
// clang-format on

template <class Owner>
void append(std::vector<Key>& keys, std::span<const Parameter<Owner>> table, const std::string& prefix = {},
            const Owner& defaults = {}) {
  for (const auto& [member, info] : table) keys.push_back({prefix + std::string(info.key), info, member.get(defaults)});
}

}  // namespace

ColorChoice ColorSource::choice() const {
  constexpr auto kChosen =
      std::to_array<std::optional<Curve>>({{}, Curve::linear, Curve::srgb, Curve::rec709, Curve::log});
  return {kChosen.at(static_cast<std::size_t>(transfer)), colorspace};
}

std::span<const Parameter<Placement>> placement_parameters() { return kPlacementParameters; }
std::span<const Parameter<Setup>> setup_parameters() { return kSetupParameters; }
std::span<const Parameter<LightSources>> light_source_parameters() { return kLightSourceParameters; }

const std::vector<Key>& all_keys() {
  static const std::vector<Key> all = [] {
    std::vector<Key> keys;
    append(keys, setup_parameters());
    append(keys, placement_parameters(), "camera.");
    append(keys, scene_parameters());
    append(keys, volume_parameters(), "volume.");
    append(keys, billboard_parameters());
    append(keys, beam_parameters(), "beam.");
    append(keys, light_parameters(), "light.");
    append(keys, light_source_parameters(), "light.");
    append(keys, placement_parameters(), "light.");
    append(keys, mesh_parameters(), "mesh.");
    append(keys, card_parameters(), "card.");
    append(keys, opening_parameters(), "opening.", kOpening);
    append(keys, matte_parameters(), "matte.");
    append(keys, anchor_parameters(), "anchor.");
    append(keys, radial_parameters());
    append(keys, settings_parameters());
    return keys;
  }();
  return all;
}

bool is_key(std::string_view name) { return std::ranges::count(all_keys(), name, &Key::name) > 0; }

bool is_table(std::string_view name) {
  return std::ranges::any_of(all_keys(), [&](const Key& key) { return key.name != name && is_within(key.name, name); });
}

const Key& find_key(std::string_view name) { return *std::ranges::find(all_keys(), name, &Key::name); }

std::string schema_name(const std::string& key) {
  const std::string list = key.substr(0, key.find('['));
  return std::ranges::count(kLists, list) > 0 ? list + key.substr(key.find(']') + 1) : key;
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
