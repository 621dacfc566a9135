// The parameters of screen-space rays.
#include "scene/table.h"

namespace tyndall {
namespace {

constexpr auto kSources = std::to_array<std::string_view>({"auto", "luminance", "sky", "alpha", "edges", "matte"});
constexpr auto kOrigins = std::to_array<std::string_view>({"brightest", "center", "light", "direction"});
constexpr std::string_view kWidths = "widths of the picture";

// clang-format off
constexpr auto kRadialParameters = std::to_array<Parameter<Radial>>({
    {member<Radial, &Radial::source>(),
     {.key = "rays.source", .choices = kSources, .section = "Rays",
      .help = "What shines. `auto` is the matte if there is one, else the sky of a depth pass, else luminance."}},
    {member<Radial, &Radial::invert>(),
     {.key = "rays.invert", .section = "Rays", .help = "Swaps what shines and what blocks, for any source but luminance."}},
    {member<Radial, &Radial::threshold>(),
     {.key = "rays.threshold", .range = kModerate, .slider = {0, 2}, .section = "Rays",
      .help = "The linear luminance above which the picture shines; at 0 all of it does. Left out, 0.6, or 0 in the sky."}},
    {member<Radial, &Radial::sky_distance>(),
     {.key = "rays.sky_distance", .unit = "scene units", .range = kUnlimited, .slider = {1, 1000}, .section = "Rays",
      .help = "The depth beyond which surfaces count as sky."}},
    {member<Radial, &Radial::brightness>(),
     {.key = "rays.brightness", .range = kModerate, .slider = {0, 4}, .section = "Rays",
      .help = "Multiplies the source, but not the disc. At 0 only the disc shines."}},
    {member<Radial, &Radial::contrast>(),
     {.key = "rays.contrast", .range = kFraction, .slider = kFraction, .section = "Rays",
      .help = "Of the occlusion image. Below 1, what blocks lets some light by, and streaks soften."}},
    {member<Radial, &Radial::disc, &SunDisc::radius>(),
     {.key = "rays.disc.radius", .unit = kWidths, .range = {0, 100}, .slider = {0, 0.3}, .section = "Rays",
      .help = "Of a sun drawn at the centre of the occlusion image, behind what blocks. 0 is none."}},
    {member<Radial, &Radial::disc, &SunDisc::brightness>(),
     {.key = "rays.disc.brightness", .range = kModerate, .slider = {0, 20}, .section = "Rays",
      .help = "That sun's linear value."}},

    {member<Radial, &Radial::origin>(),
     {.key = "rays.origin", .choices = kOrigins, .section = "Rays",
      .help = "What the rays stream from. Left out, it follows from the next four keys, or from having a light."}},
    {member<Radial, &Radial::center>(),
     {.key = "rays.center", .unit = kOfPicture, .range = {-1e4, 1e4}, .slider = kFraction, .section = "Rays",
      .help = "The point that the rays stream from, in the frame or outside it."}},
    {member<Radial, &Radial::light>(),
     {.key = "rays.light", .section = "Rays",
      .help = "In place of the centre: the name of a light, where the camera sees it. Left out, the first."}},
    {member<Radial, &Radial::angle>(),
     {.key = "rays.angle", .unit = "degrees", .range = kCoordinate, .slider = {0, 360}, .section = "Rays",
      .help = "In place of the centre: the way that parallel rays travel, anticlockwise from rightward."}},
    {member<Radial, &Radial::length>(),
     {.key = "rays.length", .unit = kWidths, .range = {0, 100}, .slider = {0, 2}, .section = "Rays",
      .help = "Of parallel rays, at a density of 1."}},

    {member<Radial, &Radial::exposure>(),
     {.key = "rays.exposure", .range = kModerate, .slider = kFraction, .section = "Rays",
      .help = "Multiplies the whole sum."}},
    {member<Radial, &Radial::decay>(),
     {.key = "rays.decay", .range = kFraction, .slider = {0.8, 1}, .section = "Rays",
      .help = "What each sample keeps of the weight of the one before."}},
    {member<Radial, &Radial::density>(),
     {.key = "rays.density", .range = {0, 4}, .slider = kFraction, .section = "Rays",
      .help = "The share of the way to the centre that the samples span. More gives longer rays. Above 1 is slow."}},
    {member<Radial, &Radial::weight>(),
     {.key = "rays.weight", .range = kModerate, .slider = kFraction, .section = "Rays",
      .help = "That of the first sample, beside 1 for the pixel itself."}},
    {member<Radial, &Radial::samples>(),
     {.key = "rays.samples", .range = {1, 65536}, .slider = {1, 256}, .section = "Rays",
      .help = "The terms of the sum. They set its brightness and fall-off, but only the reference takes them singly."}},
    {member<Radial, &Radial::downsample>(),
     {.key = "rays.downsample", .range = {1, 16}, .slider = {1, 8}, .section = "Rays",
      .help = "Takes the sum on a picture this many times smaller each way."}},
    {member<Radial, &Radial::blur>(),
     {.key = "rays.blur", .unit = "pixels", .range = {0, 64}, .slider = {0, 16}, .section = "Rays",
      .help = "The standard deviation of a Gaussian blur of the sum."}},

    {member<Radial, &Radial::tint>(),
     {.key = "rays.tint", .range = kModerate, .slider = kFraction, .section = "Rays",
      .help = "Linear RGB that multiplies the rays."}},
    {member<Radial, &Radial::far_tint>(),
     {.key = "rays.far_tint", .range = kModerate, .slider = kFraction, .section = "Rays",
      .help = "Multiplies them too, growing from white where a ray leaves its source to this at its end."}},
    {member<Radial, &Radial::shimmer, &Shimmer::strength>(),
     {.key = "rays.shimmer.strength", .range = kFraction, .slider = kFraction, .section = "Rays",
      .help = "At 1, streaks multiply the rays by 0 to 2."}},
    {member<Radial, &Radial::shimmer, &Shimmer::streaks>(),
     {.key = "rays.shimmer.streaks", .range = {1, 1e4}, .slider = {10, 400}, .section = "Rays",
      .help = "How many go round the centre, or for parallel rays across the picture's width."}},
    {member<Radial, &Radial::shimmer, &Shimmer::speed>(),
     {.key = "rays.shimmer.speed", .unit = "per second", .range = {0, 1000}, .slider = {0, 4}, .section = "Rays",
      .help = "How fast they change with `time`. At 1 they last about a second."}},
    {member<Radial, &Radial::dark>(),
     {.key = "rays.dark", .range = kFraction, .slider = kFraction, .section = "Rays",
      .help = "How much the plate darkens in the streaks behind what blocks."}},
});
// clang-format on

}  // namespace

std::span<const Parameter<Radial>> radial_parameters() { return kRadialParameters; }

}  // namespace tyndall
