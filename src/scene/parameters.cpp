#include "tyndall/parameters.h"

#include <array>
#include <charconv>
#include <cmath>

namespace tyndall {
namespace {

constexpr Range kNonNegative = {.min = 0};
constexpr Range kPositive = {.min = 0, .excludes_min = true};
constexpr Range kFraction = {0, 1};

constexpr auto kDepthKinds = std::to_array<std::string_view>({"z", "distance", "inverse"});
constexpr auto kLightTypes = std::to_array<std::string_view>({"spot", "sun"});
constexpr auto kShapes = std::to_array<std::string_view>({"auto", "round", "square"});
constexpr auto kMethods = std::to_array<std::string_view>({"epipolar", "march"});
constexpr auto kQualities = std::to_array<std::string_view>({"final", "reference"});

// clang-format off
constexpr auto kSceneParameters = std::to_array<Parameter<Scene>>({
    {member<Scene, &Scene::plate, &Plate::depth, &DepthMap::kind>(),
     {.key = "plate.depth.kind", .choices = kDepthKinds, .section = "Plate",
      .help = "What the depth pass holds: planar depth, distance from the camera, or 1/z."}},

    {member<Scene, &Scene::camera, &Camera::matrix>(),
     {.key = "camera.matrix", .required = true, .section = "Camera",
      .help = "Camera to world, with the translation in the last column. It looks down its -Z with +Y up."}},
    {member<Scene, &Scene::camera, &Camera::focal>(),
     {.key = "camera.focal", .unit = "mm", .range = kPositive, .slider = {8, 200}, .section = "Camera",
      .help = "Focal length. Only its ratio to the aperture matters."}},
    {member<Scene, &Scene::camera, &Camera::aperture>(),
     {.key = "camera.aperture", .unit = "mm", .range = kPositive, .slider = {4, 70}, .section = "Camera",
      .help = "Width of the film back."}},

    {member<Scene, &Scene::medium, &Medium::extinction>(),
     {.key = "medium.extinction", .unit = "per scene unit", .range = kNonNegative, .slider = {0, 0.5},
      .section = "Medium", .help = "How thick the air is. Light falls to 37 % over a distance of 1 / extinction."}},
    {member<Scene, &Scene::medium, &Medium::albedo>(),
     {.key = "medium.albedo", .range = kFraction, .slider = kFraction, .section = "Medium",
      .help = "The share of the light stopped by the air that is scattered, not absorbed."}},
    {member<Scene, &Scene::medium, &Medium::anisotropy>(),
     {.key = "medium.anisotropy", .range = {-0.999, 0.999}, .slider = {-0.9, 0.9}, .section = "Medium",
      .help = "Henyey-Greenstein g. Above 0 the air is brightest looking at the light."}},
    {member<Scene, &Scene::medium, &Medium::near>(),
     {.key = "medium.near", .unit = "scene units", .range = kNonNegative, .slider = {0, 100}, .section = "Medium",
      .help = "Distance from the camera at which the air begins."}},
    {member<Scene, &Scene::medium, &Medium::far>(),
     {.key = "medium.far", .unit = "scene units", .range = {0, std::numeric_limits<double>::infinity(), true},
      .slider = {1, 1000}, .section = "Medium", .help = "Distance from the camera at which the air ends."}},
});

constexpr auto kLightParameters = std::to_array<Parameter<Light>>({
    {member<Light, &Light::name>(),
     {.key = "name", .section = "Light", .help = "A name of its own, by which the command line can address it."}},
    {member<Light, &Light::type>(),
     {.key = "type", .choices = kLightTypes, .section = "Light",
      .help = "A spot shines from a point. A sun's rays are parallel."}},
    {member<Light, &Light::matrix>(),
     {.key = "matrix", .required = true, .section = "Light",
      .help = "Light to world, with the translation in the last column. It shines down its -Z with +Y up."}},
    {member<Light, &Light::color>(),
     {.key = "color", .range = kNonNegative, .slider = kFraction, .section = "Light",
      .help = "Linear RGB, which multiplies the intensity."}},
    {member<Light, &Light::intensity>(),
     {.key = "intensity", .range = kNonNegative, .slider = {0, 1000}, .section = "Light",
      .help = "A sun's irradiance, or a spot's at a distance of one scene unit."}},
    {member<Light, &Light::fov>(),
     {.key = "fov", .unit = "degrees", .range = {0, 179, true}, .slider = {1, 160}, .section = "Light",
      .help = "A spot's full horizontal angle, which its shadow map and cookie span."}},
    {member<Light, &Light::width>(),
     {.key = "width", .unit = "scene units", .range = kPositive, .slider = {1, 200}, .section = "Light",
      .help = "The width that a sun's shadow map and cookie span."}},
    {member<Light, &Light::shape>(),
     {.key = "shape", .choices = kShapes, .section = "Light",
      .help = "The beam's outline. Left to itself, a spot is round and a sun square."}},
    {member<Light, &Light::edge_fade>(),
     {.key = "edge_fade", .range = kFraction, .slider = kFraction, .section = "Light",
      .help = "The share of the beam's half-width over which it fades out."}},
    {member<Light, &Light::core>(),
     {.key = "core", .unit = "scene units", .range = kNonNegative, .slider = {0, 2}, .section = "Light",
      .help = "The distance from a spot within which its inverse square levels off."}},

    {member<Light, &Light::shadow, &DepthMap::kind>(),
     {.key = "shadow.kind", .choices = kDepthKinds, .section = "Shadow",
      .help = "What the shadow map holds: planar depth, distance from the light, or 1/z."}},
    {member<Light, &Light::softness>(),
     {.key = "softness", .unit = "texels", .range = {0, 64}, .slider = {0, 8}, .section = "Shadow",
      .help = "Half-width of the square over which the shadow test is averaged."}},

    {member<Light, &Light::cookie, &Cookie::strength>(),
     {.key = "cookie.strength", .range = kFraction, .slider = kFraction, .section = "Cookie",
      .help = "How much of the cookie is applied."}},
    {member<Light, &Light::cookie, &Cookie::color_strength>(),
     {.key = "cookie.color_strength", .range = kFraction, .slider = kFraction, .section = "Cookie",
      .help = "At 1 the cookie's colour filters the light; at 0, its alpha."}},
});

constexpr auto kSettingsParameters = std::to_array<Parameter<Settings>>({
    {member<Settings, &Settings::method>(),
     {.key = "render.method", .choices = kMethods, .section = "Render",
      .help = "How the integral is taken. Lights that epipolar slices cannot express are marched."}},
    {member<Settings, &Settings::quality>(),
     {.key = "render.quality", .choices = kQualities, .section = "Render",
      .help = "The reference is slow, and is there to check the methods against."}},
    {member<Settings, &Settings::steps>(),
     {.key = "render.steps", .range = {0, 65536}, .slider = {0, 1024}, .section = "Render",
      .help = "Steps along each ray, or 0 for as many as each needs. For the march only."}},
    {member<Settings, &Settings::jitter>(),
     {.key = "render.jitter", .range = kFraction, .slider = kFraction, .section = "Render",
      .help = "How far steps shift from pixel to pixel, trading bands for fine grain. For the march only."}},
});
// clang-format on

std::string shortest_text(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

}  // namespace

std::span<const Parameter<Scene>> scene_parameters() { return kSceneParameters; }
std::span<const Parameter<Light>> light_parameters() { return kLightParameters; }
std::span<const Parameter<Settings>> settings_parameters() { return kSettingsParameters; }

std::string light_prefix(std::size_t index) { return "light[" + std::to_string(index) + "]."; }

std::string describe(const Range& range) {
  const std::string min = shortest_text(range.min);
  if (range.max < Range{}.max) {
    return (range.excludes_min ? "above " + min + ", up to " : min + " to ") + shortest_text(range.max);
  }
  return (range.excludes_min ? "above " + min : min + " or more") + (std::isinf(range.max) ? ", or inf" : "");
}

void check_range(const std::string& key, double value, const Range& range) {
  if (range.contains(value)) return;
  const char* fault = std::isfinite(value) ? " is out of range" : " is not a finite number";
  throw InvalidParameter(key, shortest_text(value) + fault + "; it must be " + describe(range));
}

}  // namespace tyndall
