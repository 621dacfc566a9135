// The keys of what stands in a shot's set, and of the points that measure its depth.
#include "io/shot/schema.h"
#include "scene/table.h"

namespace tyndall::io {
namespace {

constexpr std::string_view kNameHelp = "A name of its own, by which the command line can address it.";
constexpr std::string_view kLightsHelp =
    "The names or groups of the lights that it shadows, with commas between. Left out, all.";
constexpr std::string_view kMatteChannelHelp =
    "The matte's channel. Left out, the file's alpha, or else its brightness.";

// clang-format off
constexpr auto kMeshParameters = std::to_array<Parameter<MeshSource>>({
  {member<MeshSource, &MeshSource::name>(),
   {.key = "name", .section = "Mesh",
    .help = kNameHelp}},
  {member<MeshSource, &MeshSource::lights>(),
   {.key = "lights", .section = "Mesh",
    .help = kLightsHelp}},
  {member<MeshSource, &MeshSource::file>(),
   {.key = "file", .section = "Mesh",
    .help = "A glTF, FBX, OBJ or PLY file, or a sequence of them."}},
  {member<MeshSource, &MeshSource::scale>(),
   {.key = "scale", .range = kLength, .slider = {0.01, 100}, .section = "Mesh",
    .help = "Multiplies the file's lengths."}},
  {member<MeshSource, &MeshSource::rotation>(),
   {.key = "rotation", .unit = "degrees", .range = kCoordinate, .slider = {-180, 180}, .spatial = true, .section = "Mesh",
    .help = "Then turns it about the world's X, Y and Z."}},
  {member<MeshSource, &MeshSource::position>(),
   {.key = "position", .unit = "scene units", .range = kCoordinate, .slider = {-20, 20}, .spatial = true, .section = "Mesh",
    .help = "Then moves it."}},
  {member<MeshSource, &MeshSource::start>(),
   {.key = "start", .unit = "frames", .range = kCoordinate, .slider = {0, 1001}, .section = "Mesh",
    .help = "The frame at which the file's own time is 0."}},
});

// An opening has all but the last.
constexpr auto sheet_parameters(std::string_view section) {
  return std::to_array<Parameter<SheetSource>>({
  {member<SheetSource, &SheetSource::name>(),
   {.key = "name", .section = section,
    .help = kNameHelp}},
  {member<SheetSource, &SheetSource::lights>(),
   {.key = "lights", .section = section,
    .help = kLightsHelp}},
  {member<SheetSource, &SheetSource::center>(),
   {.key = "center", .unit = "scene units", .range = kCoordinate, .slider = {-20, 20}, .spatial = true, .section = section,
    .help = "Its middle, in the world."}},
  {member<SheetSource, &SheetSource::size>(),
   {.key = "size", .unit = "scene units", .range = kLength, .slider = {0.1, 50}, .section = section,
    .help = "Its width and height. Placed in the picture, it takes the width alone."}},
  {member<SheetSource, &SheetSource::rotation>(),
   {.key = "rotation", .unit = "degrees", .range = kCoordinate, .slider = {-180, 180}, .spatial = true, .section = section,
    .help = "From its own XY plane, about the world's X, then Y, then Z."}},
  {member<SheetSource, &SheetSource::top_left>(),
   {.key = "top_left", .unit = kOfPicture, .range = kFilmShift, .slider = kFraction, .section = section,
    .help = "In place of the center and rotation, with the other three."}},
  {member<SheetSource, &SheetSource::top_right>(),
   {.key = "top_right", .unit = kOfPicture, .range = kFilmShift, .slider = kFraction, .section = section,
    .help = "Likewise."}},
  {member<SheetSource, &SheetSource::bottom_right>(),
   {.key = "bottom_right", .unit = kOfPicture, .range = kFilmShift, .slider = kFraction, .section = section,
    .help = "Likewise."}},
  {member<SheetSource, &SheetSource::bottom_left>(),
   {.key = "bottom_left", .unit = kOfPicture, .range = kFilmShift, .slider = kFraction, .section = section,
    .help = "Likewise."}},
  {member<SheetSource, &SheetSource::distance>(),
   {.key = "distance", .unit = "scene units", .range = kNonNegative, .slider = {0, 50}, .section = section,
    .help = "With those corners: the planar depth of its middle, unless its size or the depth pass tells."}},
  {member<SheetSource, &SheetSource::file>(),
   {.key = "file", .section = section,
    .help = "A matte or a coloured picture, stretched over it."}},
  {member<SheetSource, &SheetSource::channel>(),
   {.key = "channel", .section = section,
    .help = kMatteChannelHelp}},
  {member<SheetSource, &SheetSource::color>(),
   {.key = "color", .range = kFraction, .slider = kFraction, .section = section,
    .help = "The light that passes through it, times the picture's colour."}},
  {member<SheetSource, &SheetSource::opacity>(),
   {.key = "opacity", .range = kFraction, .slider = kFraction, .section = section,
    .help = "Multiplies its matte."}},
  });
}

constexpr auto kMatteParameters = std::to_array<Parameter<SheetSource>>({
  {member<SheetSource, &SheetSource::name>(),
   {.key = "name", .section = "Matte",
    .help = kNameHelp}},
  {member<SheetSource, &SheetSource::lights>(),
   {.key = "lights", .section = "Matte",
    .help = kLightsHelp}},
  {member<SheetSource, &SheetSource::file>(),
   {.key = "file", .section = "Matte",
    .help = "A matte that fills the frame. It holds the light out, and casts a shadow."}},
  {member<SheetSource, &SheetSource::channel>(),
   {.key = "channel", .section = "Matte",
    .help = kMatteChannelHelp}},
  {member<SheetSource, &SheetSource::distance>(),
   {.key = "distance", .unit = "scene units", .range = kNonNegative, .slider = {0, 50}, .section = "Matte",
    .help = "Its planar depth from the camera."}},
  {member<SheetSource, &SheetSource::opacity>(),
   {.key = "opacity", .range = kFraction, .slider = kFraction, .section = "Matte",
    .help = "Multiplies it."}},
});

constexpr auto kAnchorParameters = std::to_array<Parameter<Anchor>>({
  {member<Anchor, &Anchor::name>(),
   {.key = "name", .section = "Anchor",
    .help = kNameHelp}},
  {member<Anchor, &Anchor::at>(),
   {.key = "at", .unit = kOfPicture, .range = kFilmShift, .slider = kFraction, .section = "Anchor",
    .help = "A point on a surface. Relative depth is fitted to two or more."}},
  {member<Anchor, &Anchor::distance>(),
   {.key = "distance", .unit = "scene units", .range = kLength, .slider = {0.1, 50}, .section = "Anchor",
    .help = "From the camera to that point."}},
});
// clang-format on

constexpr auto kCardParameters = sheet_parameters("Card");
constexpr auto kOpeningParameters = sheet_parameters("Opening");

}  // namespace

Matrix MeshSource::moved(const Matrix& matrix) const {
  const Axes axes = turned_axes(rotation);
  const auto column = [&](int i) {
    const Double3 own = Pose::column(matrix, i) * scale;
    return axes[0] * own.x + axes[1] * own.y + axes[2] * own.z;
  };
  return matrix_from(column(3) + to_double3(position), column(0), column(1), column(2) * -1);
}

std::span<const Parameter<MeshSource>> mesh_parameters() { return kMeshParameters; }
std::span<const Parameter<SheetSource>> card_parameters() { return kCardParameters; }
std::span<const Parameter<SheetSource>> opening_parameters() {
  return std::span(kOpeningParameters).first(kOpeningParameters.size() - 1);
}
std::span<const Parameter<SheetSource>> matte_parameters() { return kMatteParameters; }
std::span<const Parameter<Anchor>> anchor_parameters() { return kAnchorParameters; }

}  // namespace tyndall::io
