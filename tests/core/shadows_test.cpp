// Shadows that are made from meshes, cards, openings and the camera's depth.
#include "shadows/shadows.h"

#include <algorithm>
#include <utility>

#include "traced.h"
#include "tyndall/error.h"

namespace tyndall::test {
namespace {

// A level card over x from -20 to 20, and z from `from` to `to`.
Card roof(double height, double from, double to, Color color) {
  return {{-20, height, from}, {40, 0, 0}, {0, 0, to - from}, {}, color};
}

// Making maps is the slow part, so each test makes them once and then goes through the variants.
class Cast : public testing::Test {
 protected:
  Light& light() { return scene.lights.front(); }

  void see(const Set& set, int side = 75) { scene.plate.depth = {shot.keep(set.depth_pass(scene.camera, side, side))}; }

  Scene cast(const Casters& casters, const Casting& casting = {}) {
    Shadows shadows(cache);
    Scene lit = scene;
    lit.lights = shadows.cast(scene, light(), casters, casting);
    std::ranges::copy(shadows.finish(), std::back_inserter(kept));
    return lit;
  }

  // With thinned(the light, stride).
  static void for_each_variant(const Scene& lit, int stride, const std::function<void(const Picture&)>& check) {
    Scene sparse = lit;
    sparse.plate.depth.image = thinned(lit.plate.depth.image, stride);
    for (const Variant& variant : variants()) {
      SCOPED_TRACE(testing::PrintToString(variant));
      const Settings& settings = variant.method.settings;
      const bool whole = settings.method == Method::epipolar && settings.quality != Quality::reference;
      check(copy_of(thinned(render_light(whole ? lit : sparse, settings, variant.job()).view(), whole ? stride : 1)));
      if (!whole || lit.lights[0].softness > 0) continue;
      SCOPED_TRACE("by shadow volumes");
      check(render_light(sparse, {.method = Method::shadow_volume}, variant.job()));
    }
  }

  static void expect_bar(const Scene& lit, int stride, const Picture& want) {
    for_each_variant(lit, stride, [&](const Picture& got) { EXPECT_TRUE(meets_bar(got.view(), want.view())); });
  }

  void expect_centre(const Casters& casters, const Color& want) {
    for_each_variant(cast(casters), 13, [&](const Picture& got) {
      for (int c = 0; c < 3; ++c) EXPECT_NEAR(got.centre(c), want[c], kTolerance * want[c] + 1e-9);
    });
  }

  Shot shot = base_shot();
  Scene& scene = shot.scene;
  ShadowCache cache;
  std::vector<SharedLayers> kept;
};

TEST_F(Cast, ASlotLightsItsOwnStretchAndAGelTintsIt) {
  light().outside = Outside::lit;
  const Card slot = roof(3, -5, -4, {1, 1, 1});
  expect_centre({.openings = {slot}}, {0.005076, 0.005076, 0.005076});
  expect_centre({.cards = {roof(3.5, -6, -3, {1, 0.5, 0})}, .openings = {slot}}, {0.005076, 0.002538, 0});
  expect_centre({.openings = {roof(3, -5, -4, {1, 0.5, 0})}}, {0.005076, 0.002538, 0});
  // The same slot between two roofs of triangles.
  Casters roofs = casters_of({{{{-9, 3, -4}, {9, 3.1, 1}}, {{-9, 3, -11}, {9, 3.1, -5}}}, {}, {}});
  roofs.cards = {roof(3.5, -6, -3, {1, 0.5, 0})};
  scene.medium.far = 10;
  for_each_variant(cast(roofs), 13, [](const Picture& got) {
    EXPECT_TRUE(is_close(got.centre(1) / got.centre(0), 0.5));
    EXPECT_TRUE(is_close(got.centre(0), 0.005076, 0.02)) << "a texel is a hundredth of the slot";
    EXPECT_EQ(got.centre(2), 0);
  });
}

TEST_F(Cast, GelsTintOnlyWhatLiesBeyondThem) {
  light().outside = Outside::lit;
  const double under = gathered(6) - gathered(2);
  const double both = gathered(6) - gathered(4);
  const double all = gathered(10);
  expect_centre({.cards = {roof(-1, -6, -2, {1, 0.5, 0})}}, {all, all, all});
  expect_centre({.cards = {roof(1, -6, -2, {1, 0.5, 0}), roof(-1, -9, -1, {0.1, 0.1, 0.1})}},
                {all, all - under / 2, all - under});
  expect_centre({.cards = {roof(1, -6, -2, {1, 0.5, 0}), roof(2, -6, -4, {0.5, 0.5, 0.5})}},
                {all - both / 2, all - under / 2 - both / 4, all - under});
  Card scrim = roof(1, -6, -2, {});
  scrim.opacity = 0.25;
  expect_centre({.cards = {scrim}}, {all - under / 4, all - under / 4, all - under / 4});
}

TEST_F(Cast, AnOpeningStartsItsShaftAndTwoAdd) {
  light().outside = Outside::lit;
  expect_centre({.openings = {roof(-1, -5, -4, {1, 1, 1})}}, {0, 0, 0});
  const double two = gathered(8) - gathered(7) + gathered(5) - gathered(3);
  const Color white = {1, 1, 1};
  expect_centre({.openings = {roof(3, -5, -4, white), roof(3, -8, -7, white), roof(3, -4.5, -3, white)}},
                {two, two, two});
  // The matte's top row lies along the sheet's `up`, which here is toward the camera.
  Card glazed = roof(3, -6, -2, white);
  glazed.matte = shot.keep(paint(4, 400, 4, [](int, int y) { return y < 100 ? 1 : 0; }));
  const double top = gathered(3) - gathered(2);
  expect_centre({.openings = {glazed}}, {top, top, top});
}

TEST_F(Cast, ASoftSunThroughASlantingWindowLightsOnlyItsShaft) {
  light() = {.type = LightType::sun, .matrix = look_at({-6, 4, -2}, {}), .angle = 5, .outside = Outside::lit};
  Card window{{-3, 0, -5}, {0, 0, -2}, {0, 2, 0}, {}, {1, 1, 1}};
  const Picture plain = render_light(cast({.openings = {window}}));
  EXPECT_GT(plain.at(kSide / 2, kSide / 2 + 6), 0.005);
  for (int x = 0; x < kSide; ++x) {
    for (int y = 0; y < 15; ++y) EXPECT_LT(plain.at(x, y), 1e-6) << x << ", " << y;
  }
  // Grey glass in a black frame has that frame's penumbra.
  window = {
      {-3, -1, -4},
      {0, 0, -4},
      {0, 4, 0},
      shot.keep(paint(400, 400, 4,
                      [](int x, int y) { return std::max(std::abs(x - 199.5), std::abs(y - 199.5)) < 100 ? 0.5 : 0; })),
      {1, 1, 1}};
  const Picture leaded = render_light(cast({.openings = {window}}));
  light().intensity = 0.5;
  const auto error = [&](double angle) {
    light().angle = angle;
    return score(leaded.view(),
                 render_light(cast({.openings = {{{-3, 0, -5}, {0, 0, -2}, {0, 2, 0}, {}, {1, 1, 1}}}})).view())
        .rms;
  };
  EXPECT_LT(error(5), 0.3 * error(0));
}

TEST_F(Cast, ASealedRoomStaysDark) {
  Set room;
  for (const auto axis : {&Point::x, &Point::y, &Point::z}) {
    for (const double side : {-5.01, 5.}) {
      Box& wall = room.boxes.emplace_back(Box{{-5.01, -5.01, -5.01}, {5.01, 5.01, 5.01}});
      wall.low.*axis = side;
      wall.high.*axis = side + 0.01;
    }
  }
  see(room, 65);
  light().outside = Outside::lit;
  light().intensity = 10000;
  for_each_variant(cast(casters_of(room)), 5,
                   [](const Picture& got) { EXPECT_LT(std::ranges::max(got.values), 1e-6 * 10000 * gathered(5)); });
}

TEST_F(Cast, AMeshLightsAsItsExactMapDoesWhereverItIs) {
  const Set set = pergola();
  see(set);
  for (const LightType type : {LightType::spot, LightType::sun}) {
    light() = {.type = type,
               .matrix = look_at({-3, 9, -9}, {0, 0, -6}, 20),
               .fov = 70,
               .width = 16,
               .edge_fade = 0.3,
               .softness = 1};
    light().cookie.image = shot.keep(paint(16, 16, 3, [](int x, int y) { return x < 5 || y > 9 ? 1 : 0.3; }));
    Scene mapped = scene;
    mapped.lights[0].shadow.image = shot.keep(set.shadow_map(light(), 2048, 2048));
    expect_bar(cast(casters_of(set)), 5, render_reference(mapped, 5));

    const Scene home = scene;
    Casters moved = casters_of(set);
    for (Instance& instance : moved.meshes) instance.matrix[0][3] += 1e5;
    scene.camera.matrix[0][3] += 1e5;
    light().matrix[0][3] += 1e5;
    EXPECT_TRUE(meets_bar(thinned(render_light(cast(moved)).view(), 5), render_reference(mapped, 5).view()));
    scene = home;
  }
}

TEST_F(Cast, AFileAndMeshesCombine) {
  const Set whole = pergola();
  Set in_file;
  Set in_mesh;
  for (std::size_t i = 0; i < whole.boxes.size(); ++i) (i % 2 == 0 ? in_file : in_mesh).boxes.push_back(whole.boxes[i]);
  see(whole);
  light() = {.matrix = look_at({-3, 9, -9}, {0, 0, -6}), .fov = 70};
  Scene want = scene;
  want.lights[0].shadow.image = shot.keep(whole.shadow_map(light(), 600, 400));
  light().shadow.image = shot.keep(in_file.shadow_map(light(), 600, 400));
  EXPECT_GT(score(render_light(scene).view(), render_light(want).view()).rms, 5);
  expect_bar(cast(casters_of(in_mesh)), 5, render_reference(want, 5));
}

TEST_F(Cast, APointLightHasNoSeams) {
  const Set set = pergola();
  see(set);
  light() = {.type = LightType::point, .matrix = look_at({0.9, 0.7, -6}, {3, 2, 0}, 30), .intensity = 10, .core = 0.3};
  expect_bar(scene, 5, traced(scene, {}, 5));
  const Picture want = traced(scene, set, 5);
  expect_bar(cast(casters_of(set)), 5, want);

  // The cube as a file: +X, -X, +Y, -Y, +Z and -Z, as a camera sees them that turns from looking down -Z.
  constexpr int kFace = 768;
  const Point lamp = column(light().matrix, 3);
  light().matrix = look_at(lamp, lamp + Point{0, 0, -1});
  Picture cube(6 * kFace, kFace, 1);
  int left = 0;
  for (const Point way : {Point{1, 0, 0}, {-1, 0, 0}, {0, 1, 1e-9}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}) {
    const Picture face = set.shadow_map({.matrix = look_at(lamp, lamp + way), .fov = 90}, kFace, kFace);
    for (int y = 0; y < kFace; ++y) std::copy_n(face.view().at(0, y), kFace, &cube.at(left, y));
    left += kFace;
  }
  light().shadow.image = cube.view();
  expect_bar(scene, 5, want);
}

TEST_F(Cast, CascadesServeNearAndFarWithNoSeams) {
  Set set{{{{-900, -3, -900}, {900, -2, 900}}}, {}, {}};
  for (int i = 0; i < 16; ++i) {
    const double away = 2 * std::pow(1.4, i);
    set.boxes.push_back({{-0.7 * away, 0.2 * away, -1.1 * away}, {0.1 * away * (i % 4), 0.21 * away, -away}});
  }
  see(set);
  scene.medium = {.extinction = 0.01, .far = 400};
  light() = {.type = LightType::sun, .matrix = look_at({1, 3, -0.6}, {}), .outside = Outside::lit};
  const Scene lit = cast(casters_of(set));
  EXPECT_GE(std::ranges::count_if(lit.lights[0].zones, [](const Zone& zone) { return !zone.depth.empty(); }), 3);
  expect_bar(lit, 5, traced(scene, set, 5));
}

TEST_F(Cast, ASunLightsTheAirBesideAndBehindItsCasters) {
  const Set set{{{{-1, 30, -6}, {1, 31, -4}}}, {}, {}};
  light().outside = Outside::lit;
  expect_bar(cast(casters_of(set)), 5, traced(scene, set, 5));
}

TEST_F(Cast, LightPassesThroughACutout) {
  auto leaf = std::make_shared<Mesh>();
  leaf->points = {{-9, 2, -6}, {9, 2, -6}, {9, 2, -2}, {-9, 2, -2}};
  leaf->triangles = {{0, 1, 2}, {0, 2, 3}};
  leaf->uvs = {{0, 0}, {1, 0}, {1, 2}, {0, 2}};
  leaf->cutout = std::make_shared<Cutout>(Cutout{1, 2, {1, 0}});
  light().outside = Outside::lit;
  const double want = gathered(10) - (gathered(5) - gathered(4)) - (gathered(3) - gathered(2));
  expect_centre({.meshes = {{leaf}}}, {want, want, want});
}

TEST_F(Cast, MapsLastWhileLightAndMeshStandStill) {
  Casters casters = casters_of(pergola());
  light() = {.matrix = look_at({-3, 9, -9}, {0, 0, -6}), .fov = 50};
  const auto version = [&] { return cast(casters).lights[0].zones.at(0).depth.version; };
  const std::uint64_t first = version();
  light().intensity = 5;
  scene.camera.matrix = look_at({0.2, 0, 0}, {0, 0.1, -9});
  EXPECT_EQ(version(), first);
  casters.meshes.back().matrix[0][3] += 0.1;
  const std::uint64_t second = version();
  EXPECT_NE(second, first);
  light().matrix[0][3] += 0.1;
  EXPECT_NE(version(), second);
}

TEST_F(Cast, AHoldoutLastsWhileMatteAndDepthStandStill) {
  Card matte{{-1, -1, -2}, {2, 0, 0}, {0, 2, 0}, {}, {0.5, 0.5, 0.5}};
  const auto version = [&] {
    Shadows shadows(cache);
    const std::uint64_t made = shadows.hold_out(scene, {matte})->depth.view().version;
    shadows.finish();
    return made;
  };
  std::uint64_t last = version();
  scene.medium.extinction *= 2;
  EXPECT_EQ(version(), last);
  const std::vector<std::function<void()>> changes = {[&] { matte.opacity = 0.5; },
                                                      [&] { ++scene.plate.depth.image.version; },
                                                      [&] { scene.camera.matrix[0][3] += 1; }};
  for (const auto& change : changes) {
    change();
    const std::uint64_t before = std::exchange(last, version());
    EXPECT_NE(last, before);
  }
}

TEST_F(Cast, TheCamerasDepthCastsShadowsAsThickAsAsked) {
  const Set set{{{{-0.5, -9, -6}, {0.5, 9, -5}}}, {}, {}};
  see(set, 405);
  scene.medium.far = 12;
  light() = {.type = LightType::sun, .matrix = look_at({1, 0.2, -0.2}, {}), .outside = Outside::lit};
  const Picture want = traced(scene, set, 27);
  const auto error = [&](double thickness) {
    return score(thinned(render_light(cast({}, {.estimate = true, .thickness = thickness})).view(), 27), want.view())
        .rms;
  };
  EXPECT_LT(error(1), 0.5);
  EXPECT_GT(error(0.1), 1.5);
  EXPECT_GT(error(3), 1.5);

  // Blurred against a wall, its outline is a ramp, and must not reach back to that wall.
  const auto pillar = [](double blur) {
    return paint(405, 405, 1, [=](int x, int) {
      return 1 / std::lerp(1. / 4, 1. / 11, std::clamp((std::abs(x - 202) - 40.5) / blur + 0.5, 0., 1.));
    });
  };
  std::vector<Picture> lights;
  for (const double blur : {1., 5.}) {
    scene.plate.depth.image = shot.keep(pillar(blur));
    scene.plate.depth.image.version = next_version();
    light().matrix = look_at({1, 0, 0.1}, {});
    lights.push_back(render_light(cast({}, {.estimate = true, .thickness = 0.3})));
  }
  EXPECT_TRUE(is_close(lights[1].at(120, 202), lights[0].at(120, 202)));
}

TEST_F(Cast, TheCamerasDepthIsCastToo) {
  const Set set = pergola();
  scene.camera.matrix = look_at({1, 0.5, 1}, {0, 0, -6}, 10);
  const Picture want = set.depth_pass(scene.camera, kSide, kSide);
  Shadows shadows(cache);
  const Picture got = copy_of(shadows.camera_depth(scene, casters_of(set), {}));
  const auto inverse = [](const Picture& depth) {
    return paint(kSide, kSide, 1, [&](int x, int y) { return 1 / depth.at(x, y); });
  };
  EXPECT_TRUE(is_close(inverse(got), inverse(want), 1e-4));
}

}  // namespace
}  // namespace tyndall::test
