// The parameters of billboard beams, dust and bloom.
#include "scene/table.h"

namespace tyndall {
namespace {

constexpr auto kBlends = std::to_array<std::string_view>({"additive", "alpha"});
constexpr auto kPivots = std::to_array<std::string_view>({"auto", "up", "beam"});
constexpr auto kFollows = std::to_array<std::string_view>({"auto", "camera", "target", "light"});
constexpr Range kDistance = {0, 1e9};
constexpr Range kRate = {-1e3, 1e3};
constexpr Range kThreshold = {-2, 2};

template <auto... Path>
constexpr Member<Scene> kOfAll = member<Scene, &Scene::billboards, Path...>();
template <auto Field>
constexpr Member<Scene> kOfDust = member<Scene, &Scene::dust, Field>();

// clang-format off
constexpr auto kBillboardParameters = std::to_array<Parameter<Scene>>({
    {kOfAll<&Billboards::light>,
     {.key = "billboards.light", .section = "Billboards",
      .help = "The name or group of the lights that have beams. Left out, all do."}},
    {kOfAll<&Billboards::blend>,
     {.key = "billboards.blend", .choices = kBlends, .section = "Billboards",
      .help = "Whether a beam only adds light, or also hides its alpha's share of what is behind it."}},
    {kOfAll<&Billboards::color>,
     {.key = "billboards.color", .range = kModerate, .slider = kFraction, .section = "Billboards",
      .help = "Linear RGB, which multiplies the light's."}},
    {kOfAll<&Billboards::alpha>,
     {.key = "billboards.alpha", .range = kFraction, .slider = kFraction, .section = "Billboards",
      .help = "At 1 a beam is as bright as a white wall that faces its light."}},
    {kOfAll<&Billboards::pivot>,
     {.key = "billboards.pivot", .choices = kPivots, .section = "Billboards",
      .help = "The axis about which a beam turns to the camera. By default up for a sun, and its own for a lamp."}},
    {kOfAll<&Billboards::width>,
     {.key = "billboards.width", .unit = "scene units", .range = kLength, .slider = {0.1, 10}, .section = "Billboards",
      .help = "The mean, at the foot. Left out, a twentieth of the size, or a tenth of the light that is followed."}},
    {kOfAll<&Billboards::width_variation>,
     {.key = "billboards.width_variation", .range = kFraction, .slider = kFraction, .section = "Billboards",
      .help = "The share by which a scattered beam may be wider or narrower."}},
    {kOfAll<&Billboards::length>,
     {.key = "billboards.length", .unit = "scene units", .range = kLength, .slider = {1, 100}, .section = "Billboards",
      .help = "From the foot toward the light. Left out, 0.7 of the size."}},
    {kOfAll<&Billboards::length_variation>,
     {.key = "billboards.length_variation", .range = kFraction, .slider = kFraction, .section = "Billboards",
      .help = "The share by which a scattered beam may be longer or shorter."}},

    {kOfAll<&Billboards::count>,
     {.key = "billboards.count", .range = {0, 10000}, .slider = {0, 500}, .section = "Billboards",
      .help = "The beams that are scattered for each light, beside any `[[beam]]`."}},
    {kOfAll<&Billboards::seed>,
     {.key = "billboards.seed", .range = kDistance, .slider = {0, 100}, .section = "Billboards",
      .help = "Each gives another scatter."}},
    {kOfAll<&Billboards::follow>,
     {.key = "billboards.follow", .choices = kFollows, .section = "Billboards",
      .help = "Where they are scattered: in a box before the camera, as a sun's are by default; in one around the "
              "target; or over the light's picture, as a lamp's are."}},
    {kOfAll<&Billboards::target>,
     {.key = "billboards.target", .unit = "scene units", .range = kCoordinate, .slider = {-20, 20}, .spatial = true,
      .section = "Billboards", .help = "The middle of the box's floor, where `follow` is `target`."}},
    {kOfAll<&Billboards::size>,
     {.key = "billboards.size", .unit = "scene units", .range = kLength, .slider = {1, 200}, .section = "Billboards",
      .help = "The side of the box. Left out, it is about what the camera sees."}},
    {kOfAll<&Billboards::ahead>,
     {.key = "billboards.ahead", .unit = "scene units", .range = kCoordinate, .slider = {0, 100},
      .section = "Billboards", .help = "From the camera to the middle of the beams. Left out, the scene's mean depth."}},
    {kOfAll<&Billboards::height>,
     {.key = "billboards.height", .unit = "scene units", .range = kCoordinate, .slider = {-10, 10},
      .section = "Billboards", .help = "Of the feet in a box. Left out, the target's, or various before the camera."}},
    {kOfAll<&Billboards::lifetime>,
     {.key = "billboards.lifetime", .unit = "seconds", .range = {1e-3, kInfinity}, .slider = {1, 30},
      .section = "Billboards", .help = "After this a scattered beam is born again elsewhere."}},

    {kOfAll<&Billboards::fade, &BillboardFades::sides>,
     {.key = "billboards.fade.sides", .range = kFraction, .slider = kFraction, .section = "Billboards",
      .help = "The share of its half-width over which a beam fades in."}},
    {kOfAll<&Billboards::fade, &BillboardFades::ends>,
     {.key = "billboards.fade.ends", .range = kFraction, .slider = kFraction, .section = "Billboards",
      .help = "The same for half of its length."}},
    {kOfAll<&Billboards::fade, &BillboardFades::near>,
     {.key = "billboards.fade.near", .unit = "scene units", .range = kDistance, .slider = {0, 20},
      .section = "Billboards", .help = "The depth before which nothing shows. Left out, a seventh of the size."}},
    {kOfAll<&Billboards::fade, &BillboardFades::camera>,
     {.key = "billboards.fade.camera", .unit = "scene units", .range = kDistance, .slider = {0, 20},
      .section = "Billboards", .help = "The depth over which beams then fade in. Left out, a seventh of the size."}},
    {kOfAll<&Billboards::fade, &BillboardFades::depth>,
     {.key = "billboards.fade.depth", .unit = "scene units", .range = kDistance, .slider = {0, 10},
      .section = "Billboards",
      .help = "The depth before a surface over which they fade out. Left out, a twentieth of the size."}},
    {kOfAll<&Billboards::fade, &BillboardFades::wrap>,
     {.key = "billboards.fade.wrap", .range = {0.01, 1}, .slider = {0.01, 1}, .section = "Billboards",
      .help = "The share of the box's half-width over which a beam fades before it wraps round."}},
    {kOfAll<&Billboards::fade, &BillboardFades::life>,
     {.key = "billboards.fade.life", .range = {0.01, 1}, .slider = {0.01, 1}, .section = "Billboards",
      .help = "The share of its life that a beam spends fading, half in and half out."}},
    {kOfAll<&Billboards::stripes, &Stripes::strength>,
     {.key = "billboards.stripes.strength", .range = kFraction, .slider = kFraction, .section = "Billboards",
      .help = "At 1 the stripes multiply a beam by 0 to 1."}},
    {kOfAll<&Billboards::stripes, &Stripes::frequency>,
     {.key = "billboards.stripes.frequency", .range = {0, 1e3}, .slider = {0, 20}, .section = "Billboards",
      .help = "Across a beam: cells of noise, 5 if left out, or repeats of the picture, 1 if left out."}},
    {kOfAll<&Billboards::stripes, &Stripes::scroll>,
     {.key = "billboards.stripes.scroll", .unit = "cells or repeats a second", .range = kRate, .slider = {-2, 2},
      .section = "Billboards", .help = "Carries the stripes to the right."}},
    {kOfAll<&Billboards::shadow>,
     {.key = "billboards.shadow", .range = kFraction, .slider = kFraction, .section = "Billboards",
      .help = "How much the light's shadows, cone and cookie mask a beam."}},
    {kOfAll<&Billboards::toon>,
     {.key = "billboards.toon", .range = kFraction, .slider = kFraction, .section = "Billboards",
      .help = "Above 0, that mask is a hard step at this level."}},
    {kOfAll<&Billboards::resolution>,
     {.key = "billboards.resolution", .unit = "samples", .range = {8, 1024}, .slider = {16, 256},
      .section = "Billboards", .help = "Of that mask across each beam. It has half as many along."}},

    {kOfDust<&Dust::amount>,
     {.key = "dust.amount", .range = kModerate, .slider = {0, 10}, .section = "Dust",
      .help = "The light of a mote, as a multiple of the beam's."}},
    {kOfDust<&Dust::threshold>,
     {.key = "dust.threshold", .range = kThreshold, .slider = {0, 2}, .section = "Dust",
      .help = "Where motes begin and are full, in a pattern of 0 to 2. Higher gives fewer."}},
    {kOfDust<&Dust::sparkles>,
     {.key = "dust.sparkles", .range = kModerate, .slider = {0, 500}, .section = "Dust",
      .help = "The light of a sparkle, as a multiple of the beam's."}},
    {kOfDust<&Dust::sparkle_threshold>,
     {.key = "dust.sparkle_threshold", .range = kThreshold, .slider = {0, 2}, .section = "Dust",
      .help = "Where sparkles begin and are full."}},
    {kOfDust<&Dust::size>,
     {.key = "dust.size", .unit = "scene units", .range = kLength, .slider = {0.01, 2}, .section = "Dust",
      .help = "Of the pattern's cells. A mote is about a fifth as wide."}},
    {kOfDust<&Dust::scroll>,
     {.key = "dust.scroll", .unit = "cells a second", .range = kRate, .slider = {-1, 1}, .section = "Dust",
      .help = "Carries the pattern's first layer right and up."}},
    {kOfDust<&Dust::second_scroll>,
     {.key = "dust.second_scroll", .unit = "cells a second", .range = kRate, .slider = {-1, 1}, .section = "Dust",
      .help = "The same for the second. The more the two differ, the faster motes twinkle."}},
    {kOfDust<&Dust::reach>,
     {.key = "dust.reach", .unit = "scene units", .range = kLength, .slider = {1, 100}, .section = "Dust",
      .help = "In the volumetric methods: how far past `medium.near` there is dust."}},
    {kOfDust<&Dust::shells>,
     {.key = "dust.shells", .range = {1, 64}, .slider = {1, 32}, .section = "Dust",
      .help = "In the volumetric methods: the distances at which there is. More give more motes, each fainter."}},

    {member<Scene, &Scene::bloom, &Bloom::strength>(),
     {.key = "bloom.strength", .range = kModerate, .slider = {0, 2}, .section = "Bloom",
      .help = "The share of the beams' light that is added again as a glow."}},
    {member<Scene, &Scene::bloom, &Bloom::radius>(),
     {.key = "bloom.radius", .unit = "widths of the picture", .range = kFraction, .slider = {0, 0.1},
      .section = "Bloom", .help = "Of the widest part of the glow."}},
});

constexpr auto kBeamParameters = std::to_array<Parameter<Billboard>>({
    {member<Billboard, &Billboard::name>(),
     {.key = "name", .section = "Beam", .help = "A name of its own, by which the command line can address it."}},
    {member<Billboard, &Billboard::light>(),
     {.key = "light", .section = "Beam", .help = "In place of `billboards.light`."}},
    {member<Billboard, &Billboard::position>(),
     {.key = "position", .unit = "scene units", .range = kCoordinate, .slider = {-20, 20}, .spatial = true,
      .section = "Beam", .help = "The middle of its foot."}},
    {member<Billboard, &Billboard::width>(),
     {.key = "width", .unit = "scene units", .range = kLength, .slider = {0.1, 10}, .section = "Beam",
      .help = "In place of `billboards.width`."}},
    {member<Billboard, &Billboard::length>(),
     {.key = "length", .unit = "scene units", .range = kLength, .slider = {1, 100}, .section = "Beam",
      .help = "In place of `billboards.length`."}},
    {member<Billboard, &Billboard::color>(),
     {.key = "color", .range = kModerate, .slider = kFraction, .section = "Beam",
      .help = "Multiplies `billboards.color`."}},
    {member<Billboard, &Billboard::alpha>(),
     {.key = "alpha", .range = kModerate, .slider = {0, 4}, .section = "Beam", .help = "Multiplies `billboards.alpha`."}},
    {member<Billboard, &Billboard::stripe_offset>(),
     {.key = "stripe_offset", .unit = "cells or repeats", .range = kCoordinate, .slider = {0, 10}, .section = "Beam",
      .help = "Where in the stripes its left side is. Left out, it is drawn from the seed."}},
    {member<Billboard, &Billboard::life>(),
     {.key = "life", .unit = "seconds", .range = kCoordinate, .slider = {0, 60}, .section = "Beam",
      .help = "The times of its birth and death. With both 0 it is always there."}},
});
// clang-format on

}  // namespace

std::span<const Parameter<Scene>> billboard_parameters() { return kBillboardParameters; }
std::span<const Parameter<Billboard>> beam_parameters() { return kBeamParameters; }

}  // namespace tyndall
