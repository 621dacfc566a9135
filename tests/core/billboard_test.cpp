// How a billboard beam is drawn.
#include "beams.h"
#include "tyndall/parameters.h"

namespace tyndall::test::beams {
namespace {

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

}  // namespace
}  // namespace tyndall::test::beams
