// The parameters of a scene, of its volumes, and of how it is rendered.
#include "scene/table.h"

namespace tyndall {
namespace {

constexpr auto kEdges = std::to_array<std::string_view>({"smooth", "hard"});
constexpr auto kCameraTypes = std::to_array<std::string_view>({"perspective", "orthographic"});
constexpr auto kVolumeShapes = std::to_array<std::string_view>({"box", "sphere"});
constexpr auto kMethods =
    std::to_array<std::string_view>({"epipolar", "march", "shadow_volume", "radial", "billboard"});
constexpr auto kQualities = std::to_array<std::string_view>({"preview", "final", "reference"});

// clang-format off
constexpr auto kSceneParameters = std::to_array<Parameter<Scene>>({
    {member<Scene, &Scene::plate, &Plate::depth, &DepthMap::kind>(),
     {.key = "plate.depth.kind", .choices = kDepthKinds, .section = "Plate",
      .help = "What the depth pass holds: planar depth, distance from the camera, 1/z, or world position."}},
    {member<Scene, &Scene::plate, &Plate::depth, &DepthMap::range>(),
     {.key = "plate.depth.range", .unit = "scene units", .range = kNonNegative, .slider = {0, 100}, .section = "Plate",
      .help = "For a normalised pass, the depths stored as 0 and as 1. The farther is sky."}},
    {member<Scene, &Scene::plate, &Plate::edges>(),
     {.key = "plate.edges", .choices = kEdges, .section = "Plate",
      .help = "Whether a silhouette's pixels share the light of both sides, as the plate's colours do."}},

    {member<Scene, &Scene::camera, &Camera::matrix>(),
     {.key = "camera.matrix", .section = "Camera",
      .help = "Camera to world, with the translation in the last column. It looks down its -Z with +Y up."}},
    {member<Scene, &Scene::camera, &Camera::focal>(),
     {.key = "camera.focal", .unit = "mm", .range = kPositive, .slider = {8, 200}, .section = "Camera",
      .help = "Focal length. Only its ratio to the aperture matters."}},
    {member<Scene, &Scene::camera, &Camera::aperture>(),
     {.key = "camera.aperture", .unit = "mm", .range = kPositive, .slider = {4, 70}, .section = "Camera",
      .help = "Width of the film back."}},
    {member<Scene, &Scene::camera, &Camera::type>(),
     {.key = "camera.type", .choices = kCameraTypes, .section = "Camera",
      .help = "An orthographic camera's rays are parallel. It has a width, and no focal length."}},
    {member<Scene, &Scene::camera, &Camera::width>(),
     {.key = "camera.width", .unit = "scene units", .range = kLength, .slider = {1, 200}, .section = "Camera",
      .help = "The width that an orthographic camera sees."}},
    {member<Scene, &Scene::camera, &Camera::film, &FilmBack::shift>(),
     {.key = "camera.film.shift", .unit = "widths of the picture", .range = kFilmShift, .slider = {-1, 1},
      .section = "Camera", .help = "Slides the picture right and up, with the perspective unchanged."}},
    {member<Scene, &Scene::camera, &Camera::film, &FilmBack::scale>(),
     {.key = "camera.film.scale", .range = kFilmScale, .slider = {0.5, 2}, .section = "Camera",
      .help = "Multiplies what the picture takes in, across and up."}},
    {member<Scene, &Scene::camera, &Camera::film, &FilmBack::roll>(),
     {.key = "camera.film.roll", .unit = "degrees", .range = kCoordinate, .slider = {-180, 180}, .section = "Camera",
      .help = "Turns the picture's frame anticlockwise about its centre, as seen from behind."}},

    {member<Scene, &Scene::medium, &Medium::extinction>(),
     {.key = "medium.extinction", .unit = "per scene unit", .range = kNonNegative, .slider = {0, 0.5},
      .section = "Medium", .help = "How thick the air is. Light falls to 37 % over a distance of 1 / extinction."}},
    {member<Scene, &Scene::medium, &Medium::visibility>(),
     {.key = "medium.visibility", .unit = "scene units", .range = kPositive, .slider = {5, 2000}, .section = "Medium",
      .help = "In place of the extinction: the distance at which 2 % of contrast is left."}},
    {member<Scene, &Scene::medium, &Medium::albedo>(),
     {.key = "medium.albedo", .range = kFraction, .slider = kFraction, .section = "Medium",
      .help = "The share of the light stopped by the air that is scattered, not absorbed."}},
    {member<Scene, &Scene::medium, &Medium::anisotropy>(),
     {.key = "medium.anisotropy", .range = kAnisotropy, .slider = {-0.9, 0.9}, .section = "Medium",
      .help = "Henyey-Greenstein g. Above 0 the air is brightest looking at the light."}},
    {member<Scene, &Scene::medium, &Medium::anisotropy_mix>(),
     {.key = "medium.anisotropy_mix", .range = kFraction, .slider = kFraction, .section = "Medium",
      .help = "Blends from even scattering, at 0, to the anisotropic kind."}},
    {member<Scene, &Scene::medium, &Medium::near>(),
     {.key = "medium.near", .unit = "scene units", .range = kNonNegative, .slider = {0, 100}, .section = "Medium",
      .help = "Distance from the camera at which the air begins."}},
    {member<Scene, &Scene::medium, &Medium::far>(),
     {.key = "medium.far", .unit = "scene units", .range = kUnlimited,
      .slider = {1, 1000}, .section = "Medium", .help = "Distance from the camera at which the air ends."}},
    {member<Scene, &Scene::medium, &Medium::density>(),
     {.key = "medium.density", .range = kModerate, .slider = {0, 2}, .section = "Medium",
      .help = "Multiplies the air outside any volume. At 0 there is air only in volumes."}},
    {member<Scene, &Scene::medium, &Medium::height, &HeightFalloff::falloff>(),
     {.key = "medium.height.falloff", .unit = "scene units", .range = kUnlimited, .slider = {0.1, 50},
      .section = "Medium", .help = "The rise above the base over which the air thins to 37 %."}},
    {member<Scene, &Scene::medium, &Medium::height, &HeightFalloff::base>(),
     {.key = "medium.height.base", .unit = "scene units", .range = kCoordinate, .slider = {-10, 10},
      .section = "Medium", .help = "The height below which the air has its full density."}},
    {member<Scene, &Scene::medium, &Medium::height, &HeightFalloff::up>(),
     {.key = "medium.height.up", .choices = kUpAxes, .section = "Medium",
      .help = "The world's up axis. A height falloff needs it."}},

    {member<Scene, &Scene::medium, &Medium::noise, &Noise::low, &NoiseLayer::scale>(),
     {.key = "medium.noise.low.scale", .unit = "scene units", .range = kLength, .slider = {0.1, 20}, .section = "Noise",
      .help = "The size of the broad features."}},
    {member<Scene, &Scene::medium, &Medium::noise, &Noise::low, &NoiseLayer::strength>(),
     {.key = "medium.noise.low.strength", .range = kFraction, .slider = kFraction, .section = "Noise",
      .help = "At 1 this layer multiplies the light by 0 to 2."}},
    {member<Scene, &Scene::medium, &Medium::noise, &Noise::low, &NoiseLayer::offset>(),
     {.key = "medium.noise.low.offset", .unit = "scene units", .range = kCoordinate, .slider = {-10, 10},
      .spatial = true, .section = "Noise", .help = "Moves this layer through the world."}},
    {member<Scene, &Scene::medium, &Medium::noise, &Noise::high, &NoiseLayer::scale>(),
     {.key = "medium.noise.high.scale", .unit = "scene units", .range = kLength, .slider = {0.01, 2},
      .section = "Noise", .help = "The size of the fine features."}},
    {member<Scene, &Scene::medium, &Medium::noise, &Noise::high, &NoiseLayer::strength>(),
     {.key = "medium.noise.high.strength", .range = kFraction, .slider = kFraction, .section = "Noise",
      .help = "At 1 this layer multiplies the light by 0 to 2."}},
    {member<Scene, &Scene::medium, &Medium::noise, &Noise::high, &NoiseLayer::offset>(),
     {.key = "medium.noise.high.offset", .unit = "scene units", .range = kCoordinate, .slider = {-10, 10},
      .spatial = true, .section = "Noise", .help = "Moves this layer through the world."}},
    {member<Scene, &Scene::medium, &Medium::noise, &Noise::wind>(),
     {.key = "medium.noise.wind", .unit = "scene units a second", .range = kCoordinate, .slider = {-2, 2},
      .spatial = true, .section = "Noise", .help = "Carries both layers along as time passes."}},
    {member<Scene, &Scene::medium, &Medium::noise, &Noise::evolution>(),
     {.key = "medium.noise.evolution", .unit = "per second", .range = kModerate, .slider = {0, 2}, .section = "Noise",
      .help = "How fast features fade and form anew. At 1 they last about a second."}},
    {member<Scene, &Scene::time>(),
     {.key = "time", .unit = "seconds", .range = kCoordinate, .slider = {0, 60}, .section = "Noise",
      .help = "The moment, for wind and evolution. Unless it is animated, the frame's own time is added."}},

    {member<Scene, &Scene::haze, &Haze::density>(),
     {.key = "haze.density", .unit = "per scene unit", .range = kNonNegative, .slider = {0, 0.2}, .section = "Haze",
      .help = "How fast haze builds with distance. It needs no light."}},
    {member<Scene, &Scene::haze, &Haze::distance>(),
     {.key = "haze.distance", .unit = "scene units", .range = kNonNegative, .slider = {0, 100}, .section = "Haze",
      .help = "Distance from the camera at which haze begins."}},
    {member<Scene, &Scene::haze, &Haze::color>(),
     {.key = "haze.color", .range = kNonNegative, .slider = kFraction, .section = "Haze",
      .help = "Linear RGB: what endless haze adds."}},

    {member<Scene, &Scene::holdout, &Holdout::enabled>(),
     {.key = "holdout.enabled", .section = "Holdout",
      .help = "Whether surfaces in the depth pass hide the light behind them."}},
    {member<Scene, &Scene::holdout, &Holdout::softness>(),
     {.key = "holdout.softness", .unit = "scene units", .range = kNonNegative, .slider = {0, 5}, .section = "Holdout",
      .help = "The distance before a surface over which the light fades out."}},

    {member<Scene, &Scene::look, &Look::brightness>(),
     {.key = "look.brightness", .range = kNonNegative, .slider = {0, 10}, .section = "Look",
      .help = "Multiplies every light's beam, but not the haze, splash or dimming."}},
    {member<Scene, &Scene::look, &Look::dimming>(),
     {.key = "look.dimming", .range = kFraction, .slider = kFraction, .section = "Look",
      .help = "How much the air and haze dim the plate. At 1 it is physical."}},
});

constexpr auto kVolumeParameters = std::to_array<Parameter<Volume>>({
    {member<Volume, &Volume::name>(),
     {.key = "name", .section = "Volume", .help = "A name of its own, by which the command line can address it."}},
    {member<Volume, &Volume::shape>(),
     {.key = "shape", .choices = kVolumeShapes, .section = "Volume",
      .help = "A sphere of uneven size is an ellipsoid."}},
    {member<Volume, &Volume::center>(),
     {.key = "center", .unit = "scene units", .range = kCoordinate, .slider = {-20, 20}, .spatial = true,
      .section = "Volume", .help = "Its middle, in the world."}},
    {member<Volume, &Volume::size>(),
     {.key = "size", .unit = "scene units", .range = kLength, .slider = {0.1, 50}, .spatial = true, .section = "Volume",
      .help = "Its full width along each of its axes."}},
    {member<Volume, &Volume::rotation>(),
     {.key = "rotation", .unit = "degrees", .range = kCoordinate, .slider = {-180, 180}, .spatial = true,
      .section = "Volume", .help = "About the world's X, then Y, then Z."}},
    {member<Volume, &Volume::softness>(),
     {.key = "softness", .range = {0.01, 1}, .slider = {0.01, 1}, .section = "Volume",
      .help = "The share of its half-width over which it fades in."}},
    {member<Volume, &Volume::density>(),
     {.key = "density", .range = kModerate, .slider = {0, 10}, .section = "Volume",
      .help = "The air that it adds, as a multiple of the medium's extinction."}},
    {member<Volume, &Volume::clear>(),
     {.key = "clear", .range = kFraction, .slider = kFraction, .section = "Volume",
      .help = "The share that it removes of the medium's air and of earlier volumes'."}},
});

constexpr auto kSettingsParameters = std::to_array<Parameter<Settings>>({
    {member<Settings, &Settings::method>(),
     {.key = "render.method", .choices = kMethods, .section = "Render",
      .help = "How the integral is taken. Lights that epipolar slices cannot express are marched."}},
    {member<Settings, &Settings::quality>(),
     {.key = "render.quality", .choices = kQualities, .section = "Render",
      .help = "A preview is coarse and quick. The reference is slow, and is there to check the methods against."}},
    {member<Settings, &Settings::steps>(),
     {.key = "render.steps", .range = {0, 65536}, .slider = {0, 1024}, .section = "Render",
      .help = "Steps along each ray, or 0 for as many as each needs. For the march only."}},
    {member<Settings, &Settings::jitter>(),
     {.key = "render.jitter", .range = kFraction, .slider = kFraction, .section = "Render",
      .help = "How far steps shift from pixel to pixel, trading bands for fine grain. For the march only."}},
});
// clang-format on

}  // namespace

std::span<const Parameter<Scene>> scene_parameters() { return kSceneParameters; }
std::span<const Parameter<Volume>> volume_parameters() { return kVolumeParameters; }
std::span<const Parameter<Settings>> settings_parameters() { return kSettingsParameters; }

}  // namespace tyndall
