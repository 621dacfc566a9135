// Billboard beams, dust and bloom.
#include <algorithm>
#include <numbers>
#include <numeric>

#include "fixture.h"
#include "tyndall/parameters.h"

namespace tyndall::test {
namespace {

constexpr double kExact = 1e-3;  // a beam's map rounds its light by 0.013 % for each part

std::vector<Variant> each_target() {
  std::vector<Variant> all = variants();
  std::erase_if(all, [](const Variant& variant) { return variant.method.name != kMethods[0].name; });
  for (Variant& variant : all) variant.method = {"billboard", {.method = Method::billboard}};
  return all;
}

double sum(const Picture& picture) { return std::accumulate(picture.values.begin(), picture.values.end(), 0.); }

double largest_change(const Picture& a, const Picture& b) {
  double most = 0;
  for (std::size_t i = 0; i < a.values.size(); ++i) most = std::max<double>(most, std::abs(a.values[i] - b.values[i]));
  return most;
}

// One white beam of alpha 1/2, 8 units square and with no fades, faces the camera at depth 6.5, where a pixel is 0.2
// wide. So the pixel i right of the centre and j above it has u = i / 20 and v = 1/2 + j / 40.
class Beams : public EveryMethod {
 protected:
  Beams() {
    light().intensity = std::numbers::pi;
    light().matrix = {{{1, 0, 0, 0}, {0, 0, 1, 10}, {0, -1, 0, -6.5}, {0, 0, 0, 1}}};
    all.alpha = 0.5;
    all.count = 0;
    all.width = all.length = 8;
    all.fade = {.sides = 0, .ends = 0, .near = 0, .camera = 0, .depth = 0};
    all.stripes.strength = 0;
    scene.beams.push_back({.position = {0, -4, -6.5}});
  }

  Billboard& beam() { return scene.beams.front(); }
  float at(int i, int j, int c = 0) { return render().at(32 + i, 32 - j, c); }

  // The sun's map has a blocker at height 0 over x > 0.
  void shade_lower_right() {
    light().shadow = {shot.keep(paint(64, 64, 1, [](int x, int /*y*/) { return x < 32 ? 1e10 : 10; }))};
  }

  // Seen from above, 20 units wide, with beams that lean up the picture.
  void scatter_from_above() {
    scene.beams.clear();
    scene.medium.height.up = UpAxis::z;
    scene.camera.type = CameraType::orthographic;
    scene.camera.width = 20;
    light().matrix = look_at({0, 1, 1}, {});
    all.follow = Follow::target;
    all.target = {0, 0, -8};
    all.size = 10;
    all.count = 6;
    all.width = all.length = 2;
    all.fade.sides = all.fade.ends = 1;
  }

  // Between frames, as `move` goes from 0 to 1.
  double largest_step(const std::function<void(double)>& move) {
    constexpr int kFrames = 200;
    double most = 0;
    move(0);
    Picture last = render();
    for (int frame = 1; frame <= kFrames; ++frame) {
      move(1. * frame / kFrames);
      Picture next = render();
      most = std::max(most, largest_change(last, next));
      last = std::move(next);
    }
    return most;
  }

  void use_everything() {
    shade_lower_right();
    all = {.blend = Blend::alpha, .count = 70};
    scene.dust = {.amount = 2, .sparkles = 20, .size = 2};
    scene.bloom = {0.5, 0.1};
    scene.haze.density = 0.05;
    scene.look.dimming = 0.5;
    scene.lights.push_back({.group = "lamp", .matrix = look_at({3, 3, -3}, {0, 0, -9}), .intensity = 50});
    scene.lights[1].splash = 0.3;
    set_depth(paint(kSide, kSide, 1, [](int x, int y) { return x + y / 3 < 30 ? 6 : 10; }));
    scene.plate.image = shot.keep(paint(kSide, kSide, 3, [](int x, int y) { return x + y / 3 < 30 ? 0.1 : 0.3; }));
    job.pass = Pass::composite;
  }

  Billboards& all = scene.billboards;
};

INSTANTIATE_TEST_SUITE_P(, Beams, testing::ValuesIn(each_target()), testing::PrintToStringParamName());

TEST_P(Beams, FillTheirQuadsWithColourTimesAlpha) {
  light().color = {1, 0.5, 1};
  all.color = {1, 1, 0.25};
  beam().color = {3, 1, 1};
  beam().alpha = 0.5;
  scene.look.brightness = 2;
  scene.medium.extinction = 0;
  beam().width = 4.2;
  beam().length = 6.1;
  const Picture want =
      paint(kSide, kSide, 3, [](int x, int y) { return std::abs(x - 32) <= 10 && y >= 22 && y <= 52; });
  beam().position[1] = -4.05;
  Picture got = render();
  for (std::size_t i = 0; i < got.values.size(); ++i) got.values[i] /= std::array{1.5F, 0.25F, 0.125F}.at(i % 3);
  EXPECT_TRUE(is_close(got, want, kExact));
}

TEST_P(Beams, LeanTowardTheLightFromALevelFoot) {
  light().matrix = look_at({1, 1, 0}, {});
  all.width = 1;
  // At 45 degrees, the beam is 4 to the right when it is 4 up. It ends 5.66 up.
  EXPECT_NEAR(at(20, 0), 0.5, kExact);
  EXPECT_NEAR(at(22, 0), 0.5, kExact);
  EXPECT_EQ(at(23, 0), 0);
  EXPECT_EQ(at(0, 0), 0);
  EXPECT_NEAR(at(28, 8), 0.5, kExact);
  EXPECT_EQ(at(29, 9), 0);
  all.pivot = Pivot::beam;  // Its width is then measured square to it: 0.71 each side along a row.
  scene.camera.type = CameraType::orthographic;
  scene.camera.width = 13;
  EXPECT_NEAR(at(23, 0), 0.5, kExact);
  EXPECT_EQ(at(24, 0), 0);
}

TEST_P(Beams, TurnToTheCameraAndShowBothFaces) {
  all.fade.sides = 1;
  const Picture front = render();
  for (const Point eye : {Point{6.5, 0, -6.5}, Point{0, 0, -13}, Point{-3.9, 0, -1.3}}) {
    scene.camera.matrix = look_at(eye, {0, 0, -6.5});
    EXPECT_NEAR(at(10, 5), front.at(42, 27), kExact);
  }
  scene.camera.matrix = kIdentity;
  light().matrix = look_at({0, -1, 0}, {});  // From below, the quad is wound the other way.
  beam().position[1] = 4;
  EXPECT_NEAR(at(10, 5), 0.25, kExact);
}

TEST_P(Beams, TaperToALampAndBrightenAsTheyDo) {
  set_spot({0, 4, -6.5}, {0, 0, -6.5}, 120).intensity = 64 * std::numbers::pi;
  EXPECT_NEAR(at(0, -10), 0.5 / 0.75, kExact);
  EXPECT_NEAR(at(9, 0), 0.5 / 0.5, kExact);
  EXPECT_EQ(at(11, 0), 0);
  light().fov = 20;
  EXPECT_NEAR(at(0, 0), 1, kExact);
  EXPECT_EQ(at(6, 0), 0);
}

TEST_P(Beams, FadeAtTheirSidesAndEnds) {
  all.fade.sides = 0.8;
  EXPECT_NEAR(at(0, 15), 0.5, kExact);
  EXPECT_NEAR(at(12, 0), 0.5 * 0.5, kExact);
  EXPECT_NEAR(at(-16, 0), 0.5 * 0.15625, kExact);  // smoothstep(1/4)
  all.fade.ends = 0.4;
  EXPECT_NEAR(at(0, 16), 0.5 * 0.5, kExact);
  EXPECT_NEAR(at(12, -14), 0.5 * 0.5 * 0.84375, kExact);  // smoothstep(3/4)
}

TEST_P(Beams, FadeNearTheCameraAndIntoSurfacesByPlanarDepth) {
  all.fade.near = 6;
  all.fade.camera = 2;
  EXPECT_NEAR(at(15, 15), 0.5 * 0.25, kExact);
  all.fade.depth = 5;
  EXPECT_NEAR(at(15, 15), 0.5 * 0.25 * 0.7, kExact);
  set_wall(6);
  EXPECT_EQ(sum(render()), 0);
  scene.holdout.enabled = false;
  EXPECT_NEAR(at(15, 15), 0.5 * 0.25, kExact);
  all.fade.near = 7;
  EXPECT_EQ(sum(render()), 0);
}

TEST_P(Beams, TakeStripesFromAPictureThatRepeatsAndScrolls) {
  // Texel centres are at 1/8, 3/8, 5/8 and 7/8 of the way across. The lower row is black.
  all.stripes = {shot.keep(paint(4, 2, 1, [](int x, int y) { return y == 0 ? 0.2 * (x + 1) : 0; })), 1};
  beam().stripe_offset = 0;
  EXPECT_NEAR(at(-15, 10), 0.5 * 0.2, kExact);
  EXPECT_NEAR(at(0, 10), 0.5 * 0.5, kExact);
  EXPECT_NEAR(at(0, -10), 0, kExact);
  beam().stripe_offset = 0.125;
  EXPECT_NEAR(at(15, 10), 0.5 * (0.8 + 0.2) / 2, kExact);  // on the seam
  all.stripes.scroll = 0.1875;
  scene.time = 2;
  EXPECT_NEAR(at(5, 10), 0.5 * 0.4, kExact);
  all.stripes.frequency = 3;
  all.stripes.strength = 0.5;
  EXPECT_NEAR(at(5, 10), 0.5 * (0.5 + 0.5 * 0.6), kExact);
}

TEST_P(Beams, TakeStripesFromNoiseThatIsTheirOwnAndScrolls) {
  all.stripes = {.strength = 1, .frequency = 4, .scroll = 0.5};
  beam().stripe_offset = 7;
  // A cell is ten pixels wide, and its ends are blended by a smoothstep.
  const float left = at(0, 0);
  const float right = at(10, 0);
  EXPECT_GT(std::abs(left - right), 0.02);
  EXPECT_LE(std::max(left, right), 0.5);
  EXPECT_NEAR(at(2, 15), left + 0.104 * (right - left), kExact);
  scene.time = 1;
  EXPECT_NEAR(at(5, 0), left, kExact);
  beam().stripe_offset.reset();
  const Picture first = render();
  scene.beams.insert(scene.beams.begin(), {.alpha = 0});
  EXPECT_GT(largest_change(first, render()), 0.05);
}

TEST_P(Beams, AreMaskedByAShadowMapOrByZones) {
  shade_lower_right();
  for (const bool zoned : {false, true}) {
    if (zoned) {
      light().zones = {{.fences = {{{0, 1, 0}, 2}}, .depth = light().shadow.image},
                       {.fences = {{{0, -1, 0}, -2}}, .depth = light().shadow.image}};
    }
    all.shadow = 1;
    const Picture got = render();
    for (int y = 14; y < 51; ++y) EXPECT_NEAR(got.at(22, y), 0.5, kExact) << y;
    EXPECT_NEAR(at(10, 3), 0.5, kExact);
    EXPECT_EQ(at(10, 0), 0);
    all.shadow = 0.75;
    EXPECT_NEAR(at(10, -15), 0.5 * 0.25, kExact);
  }
}

TEST_P(Beams, AreMaskedByACookieWithAnOptionalHardStep) {
  // Over a sun 10 wide, red rises from 0 at x = -2.5 to 1 at 2.5, and green is half of it.
  Picture cookie(2, 1, 3);
  cookie.at(1, 0, 0) = 1;
  cookie.at(1, 0, 1) = 0.5;
  light().cookie.image = shot.keep(cookie);
  EXPECT_NEAR(at(-5, 0), 0.5 * 0.3, kExact);
  EXPECT_NEAR(at(5, 0, 1), 0.5 * 0.35, kExact);
  all.toon = 0.6;
  EXPECT_EQ(at(2, 0), 0);
  EXPECT_NEAR(at(3, 0), 0.5, kExact);
  EXPECT_NEAR(at(3, 0, 1), 0.25, kExact);
  all.toon = 0;
  all.resolution = 8;  // Samples are then at x = 2 and 3.33, where red is 0.9 and 1.
  EXPECT_NEAR(at(12, 0), 0.5 * 0.93, kExact);
}

TEST_P(Beams, AddOrBlendFromBackToFront) {
  scene.plate.image = shot.keep({kSide, kSide, 3, 1});
  job.pass = Pass::composite;
  beam().color = {4, 0, 0};
  scene.beams.push_back({.position = {0, -4, -5}, .color = {0, 4, 0}});
  for (const Blend blend : {Blend::additive, Blend::alpha}) {
    all.blend = blend;
    const Color want = blend == Blend::alpha ? Color{1.25, 2.25, 0.25} : Color{3, 3, 1};
    for (int c = 0; c < 3; ++c) EXPECT_NEAR(at(0, 0, c), want.at(c), kExact);
  }
}

TEST_P(Beams, BelongToTheLightThatTheyName) {
  scene.lights.push_back(light());
  light().name = "dim";
  light().dimmer = 0.5;
  scene.lights[1].group = "bright";
  EXPECT_NEAR(at(0, 0), 0.75, kExact);
  all.light = "bright";
  EXPECT_NEAR(at(0, 0), 0.5, kExact);
  beam().light = "dim";
  EXPECT_NEAR(at(0, 0), 0.25, kExact);
  beam().light = "none";
  EXPECT_THROW(render(), InvalidParameter);
}

TEST_P(Beams, HaveDustAndSparklesWithThresholdsOfTheirOwn) {
  // These thresholds show the pattern p as smoothstep(p / 2), from which the rest follows.
  scene.dust = {.amount = 1, .threshold = {0, 2}, .size = 1.6, .scroll = {0.25, 0.5}, .second_scroll = {0.25, 0.5}};
  const Picture shown = render();
  scene.dust.amount = 3;
  scene.dust.threshold = {0.1, 0.3};
  scene.dust.sparkles = 500;
  scene.dust.sparkle_threshold = {0.3, 0.5};
  const Picture got = render();
  scene.time = 1;
  const Picture later = render();
  const auto step = [](double p, double from) {
    const double t = std::clamp((p - from) / 0.2, 0., 1.);
    return t * t * (3 - 2 * t);
  };
  for (int y = 18; y < 50; ++y) {
    for (int x = 14; x < 48; ++x) {
      const double p = 1 - 2 * std::sin(std::asin(1 - 2 * std::max(2. * shown.at(x, y) - 1, 0.)) / 3);
      ASSERT_NEAR(got.at(x, y), 0.5 * (1 + 3 * step(p, 0.1) + 500 * step(p, 0.3)), 0.05);
      ASSERT_NEAR(later.at(x + 2, y - 4), got.at(x, y), 0.2);  // A cell is eight pixels.
    }
  }
  EXPECT_NEAR(std::ranges::max(got.values), 252, 0.1);
  EXPECT_GT(std::ranges::count(got.values, 0.5F), 3 * 1200);
  scene.dust.second_scroll = {};
  EXPECT_GT(largest_change(later, render()), 100);
}

TEST_P(Beams, ScatterBySeedInABoxThatWraps) {
  scatter_from_above();
  const Picture first = render();
  EXPECT_GT(sum(first), 10);
  for (int y = 0; y < kSide; ++y) EXPECT_EQ(first.at(10, y) + first.at(54, y), 0);
  // A whole side along, the box holds the same.
  all.target[0] = scene.camera.matrix[0][3] = 1e4;
  EXPECT_LT(largest_change(first, render()), kExact);
  all.seed = 1;
  EXPECT_GT(largest_change(first, render()), 0.2);
  all.height = -20;
  EXPECT_EQ(sum(render()), 0);
}

TEST_P(Beams, VaryInWidthAndLength) {
  scatter_from_above();
  all.count = 1;
  all.fade.wrap = 0.01;
  for (double* variation : {&all.width_variation, &all.length_variation}) {
    std::vector<double> ratios;
    for (all.seed = 0; all.seed < 12; ++all.seed) {
      all.width_variation = all.length_variation = 0;
      const double plain = sum(render());
      *variation = 0.5;
      ratios.push_back(sum(render()) / plain);
    }
    EXPECT_NEAR(std::ranges::min(ratios), 0.65, 0.17);
    EXPECT_NEAR(std::ranges::max(ratios), 1.35, 0.17);
  }
}

// A beam's peak is 0.5, so a pop is a step of about that. A fade over a tenth of the way has steps of 0.04.
TEST_P(Beams, DoNotPopAtTheWrap) {
  scatter_from_above();
  const auto move = [&](double way) { all.target[0] = 10 * way - 5; };
  EXPECT_LT(largest_step(move), 0.08);
  all.fade.wrap = 0.01;
  EXPECT_GT(largest_step(move), 0.25);
}

TEST_P(Beams, DoNotPopAsTheSceneChangesScale) {
  scene.beams.clear();
  all = {.alpha = 0.5, .count = 6, .fade = {.depth = 0}};
  scene.holdout.enabled = false;
  EXPECT_LT(largest_step([&](double way) { set_wall(static_cast<float>(10 * std::exp2(way))); }), 0.08);
}

TEST_P(Beams, FadeInAndOutOverTheirLives) {
  beam().life = {2, 10};
  for (const Pair moment : {Pair{1, 0}, {2.5, 0.15625}, {6, 1}, {9, 0.5}, {11, 0}}) {
    scene.time = moment[0];
    EXPECT_NEAR(at(0, 0), 0.5 * moment[1], kExact);
  }
  all.fade.life = 1;
  scene.time = 4;
  EXPECT_NEAR(at(0, 0), 0.5 * 0.5, kExact);
  all.fade.life = 0.5;
  scatter_from_above();
  all.lifetime = 4;
  EXPECT_LT(largest_step([&](double way) { scene.time = 4 * way - 2; }), 0.08);
  const Picture last = render();
  scene.time += 4;
  EXPECT_GT(largest_change(last, render()), 0.2);
}

TEST_P(Beams, FollowTheCameraAndFitTheScene) {
  scene.beams.clear();
  all = {};
  const Picture small = render();
  EXPECT_GT(sum(small) / 3 / kSide / kSide, 0.005);
  scene.medium.far = 1e6;
  set_wall(10 * 1024);
  EXPECT_TRUE(is_close(sum(render()), sum(small), 0.1));
  scene.camera.matrix[0][3] = 1e6;
  EXPECT_GT(sum(render()), sum(small) / 3);
  set_wall(10);
  all.size = 4;
  all.ahead = 7;
  EXPECT_GT(sum(render()), 1);
  all.ahead = 13;  // The whole box is then behind the wall.
  EXPECT_EQ(sum(render()), 0);
}

TEST_P(Beams, FillALampsCone) {
  scene.beams.clear();
  all = {};
  set_spot({0, 6, -8}, {0, 0, -8}, 10);
  EXPECT_GT(at(0, 0), 0.05);
  EXPECT_EQ(at(6, 0), 0);
  const double filled = sum(render());
  all.follow = Follow::camera;  // Most of a box misses so narrow a cone.
  EXPECT_LT(sum(render()), filled / 4);
  all.follow = Follow::automatic;
  light().type = LightType::point;
  EXPECT_GT(sum(render()), 10);
}

TEST_P(Beams, FillASunsPictureIfTheyFollowIt) {
  scene.beams.clear();
  all = {};
  light().width = 2;
  const auto beside = [&] {
    const Picture got = render();
    return sum(paint(kSide, kSide, 1, [&](int x, int y) { return std::abs(x - 32) > 5 ? got.at(x, y) : 0; }));
  };
  EXPECT_GT(beside(), 1);
  all.follow = Follow::light;
  EXPECT_EQ(beside(), 0);
  EXPECT_GT(sum(render()), 1);
  all.count = 1000;
  all.resolution = 1024;
  EXPECT_THROW(render(), InvalidParameter);
}

TEST_P(Beams, BloomByAShareOfTheirLight) {
  all.width = all.length = 1;
  beam().position[1] = -0.5;
  const double plain = sum(render());
  scene.bloom = {0.5, 0.03};
  const float near = at(8, 0);
  scene.bloom.radius = 0.1;
  EXPECT_TRUE(is_close(sum(render()), 1.5 * plain, kExact));
  EXPECT_GT(at(8, 0), near + 1e-4);
  EXPECT_GT(at(4, 0), at(8, 0));
}

TEST_P(Beams, GiveTheSameBitsInARegionAndAfterAnotherFrame) {
  use_everything();
  for (const double bloom : {0., 0.5}) {
    scene.bloom.strength = bloom;
    const Picture whole = render();
    EXPECT_TRUE(is_finite_and_not_negative(whole));
    Renderer renderer;
    Picture tiled(kSide, kSide, 3, -1);
    Scene other = scene;
    other.time = 5;
    other.billboards.seed = 5;
    renderer.render(other, settings, tiled.mutable_view(), job);
    Job part = job;
    for (const Rect region : {Rect{0, 0, 27, 65}, {27, 0, 38, 21}, {27, 21, 3, 44}, {30, 21, 35, 44}}) {
      part.region = region;
      renderer.render(scene, settings, tiled.mutable_view(), part);
    }
    EXPECT_TRUE(same_bits(tiled, whole));
  }
}

TEST_P(Beams, HaveLayersThatSumToTheComposite) {
  Picture depth(kSide, kSide, 1);
  job.layers.depth = depth.mutable_view();
  render();
  EXPECT_NEAR(depth.at(45, 20), 6.5, kExact);

  use_everything();
  job.layers = {};
  const Picture plain = render();
  std::vector<Picture> parts(5, {kSide, kSide, 3});
  job.layers = {{}, parts[0].mutable_view(), parts[1].mutable_view(), parts[2].mutable_view(), {}, {}};
  job.layers.groups = {{"default", parts[3].mutable_view()}, {"lamp", parts[4].mutable_view()}};
  EXPECT_TRUE(is_close(render(), plain, 1e-5));
  for (const Picture& part : parts) EXPECT_GT(sum(part), 1);
  const Picture want = paint(kSide, kSide, 3, [&](int x, int y) {
    return parts[0].at(x, y) + parts[1].at(x, y) + parts[2].at(x, y) * *scene.plate.image.at(x, y) + parts[3].at(x, y) +
           parts[4].at(x, y);
  });
  for (int y = 0; y < kSide; ++y) EXPECT_TRUE(is_close(plain.at(y, y), want.at(y, y), 1e-5));
}

TEST_P(Beams, StayFiniteAtTheEndsOfEachRange) {
  use_everything();
  all.count = 4;
  const auto try_ends = [&](const auto& table, auto& owner) {
    for (const auto& [member, info] : table) {
      const Value usual = member.get(owner);
      for (const double end : {info.range.min, info.range.max}) {
        Value value = usual;
        if (auto* number = std::get_if<double>(&value)) *number = end;
        if (auto* number = std::get_if<std::optional<double>>(&value)) *number = end;
        if (auto* pair = std::get_if<Pair>(&value)) pair->fill(end);
        if (auto* color = std::get_if<Color>(&value)) color->fill(end);
        member.set(owner, value);
        EXPECT_TRUE(is_finite_and_not_negative(render())) << info.key << " = " << end;
      }
      member.set(owner, usual);
    }
  };
  try_ends(billboard_parameters(), scene);
  try_ends(beam_parameters(), beam());
}

using Dusty = EveryMethod;
INSTANTIATE_TEST_SUITE_P(, Dusty, testing::ValuesIn(variants()), testing::PrintToStringParamName());

TEST_P(Dusty, AirHasMotesOnlyWhereItIsLit) {
  set_wall(10, 33, 33);
  light().matrix = look_at({0, 10, 0}, {});
  light().width = 40;
  light().shadow = {shot.keep({8, 8, 1, 10})};  // Below the eye, all is in shadow.
  const Picture plain = render();
  scene.dust = {.size = 10, .reach = 8, .shells = 2};
  EXPECT_TRUE(same_bits(render(), plain));

  // With this threshold the dust is everywhere. The shells are at 2 and 6, and each stands for 4 units of air.
  scene.dust.amount = 3;
  scene.dust.threshold = {-2, -1};
  const Picture even = render();
  const double each = 3 * 4 * 0.1 / (4 * std::numbers::pi);
  EXPECT_TRUE(is_close(even.at(20, 8) - plain.at(20, 8), each * (std::exp(-0.2) + std::exp(-0.6)), kExact));
  EXPECT_EQ(even.at(20, 24), plain.at(20, 24));

  scene.dust = {.threshold = {}, .sparkles = 100, .sparkle_threshold = {0.3, 0.5}, .size = 2, .reach = 4};
  const Picture sparkling = render();
  EXPECT_GT(largest_change(sparkling, plain), 0.1);
  EXPECT_EQ(sparkling.at(20, 24), plain.at(20, 24));
  scene.dust = {};
  scene.bloom = {1, 0.2};
  EXPECT_GT(render().at(20, 20), 1e-3);
}

}  // namespace
}  // namespace tyndall::test
