// A sun in even air, where every pixel has a closed form.
#include <algorithm>
#include <limits>
#include <numbers>

#include "fixture.h"
#include "quadrature.h"

namespace tyndall::test {
namespace {

constexpr Point kAslant{0.3, 0.4, -1};
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kEndless = std::numeric_limits<float>::infinity();

// For planar depths, in the base scene's air. `toward` is the sun's direction in the camera's space.
Picture closed_form(const Scene& scene, Point toward = kAslant) {
  const ImageView& depth = scene.plate.depth.image;
  const Medium& medium = scene.medium;
  return paint(depth.width, depth.height, 3, [&](int x, int y) {
    const Point ray = pixel_ray(scene, x, y);
    const double path = std::max(0., std::min(*depth.at(x, y) * length(ray), medium.far) - medium.near);
    return gathered(path) * 4 * std::numbers::pi * phase(medium.anisotropy, dot(unit(ray), unit(toward)));
  });
}

TYNDALL_SUITE_OF_EVERY_METHOD(ClosedForm, EveryMethod);

TEST(Quadrature, AgreesWithTheClosedForm) {
  Shot shot = base_shot();
  EXPECT_TRUE(is_close(integrate_pixel(shot.scene, 32, 32)[0], 0.050303, 1e-4));
  shot.scene.medium.anisotropy = 0.7;
  shot.scene.lights[0].matrix = look_at({0, 0, -1}, {});
  EXPECT_TRUE(is_close(integrate_pixel(shot.scene, 32, 32)[0], 0.95016, 1e-4));
}

TEST_P(ClosedForm, ScattersForward) {
  scene.medium.anisotropy = 0.7;
  with_each_sun({0, 0, -1}, [&] { EXPECT_TRUE(is_close(render().centre(), 0.95016)); });
  with_each_sun({1, 0, 0}, [&] { EXPECT_TRUE(is_close(render().centre(), 0.014105)); });
  with_each_sun({0, 0, 1}, [&] { EXPECT_TRUE(is_close(render().centre(), 0.0052217)); });
}

TEST_P(ClosedForm, HoldsThroughAFullPan) {
  scene.medium.anisotropy = 0.7;
  if (is_reference()) set_wall(10, 13, 13);
  // The sun leaves the frame at 45 degrees, and its image passes through infinity at 90.
  std::vector<double> angles = {0.01, 44.9, 45.1, 89, 89.99, 90.01, 91, 179.99};
  for (int angle = 0; angle < 360; angle += 15) angles.push_back(angle);
  for (const double angle : angles) {
    SCOPED_TRACE(angle);
    const double sine = std::sin(angle * std::numbers::pi / 180);
    const double cosine = std::cos(angle * std::numbers::pi / 180);
    scene.camera.matrix = look_at({}, {sine, 0, -cosine});
    const Picture want = closed_form(scene, {-sine, 0, -cosine});
    with_each_sun({0, 0, -1}, [&] { EXPECT_TRUE(is_close(render(), want)); });
  }
}

TEST_P(ClosedForm, StepsDoNotChangeASlopingWall) {
  set_depth(paint(kSide, is_reference() ? 5 : kSide, 1, [](int x, int) { return 1 + 19. * x / (kSide - 1); }));
  const Picture want = closed_form(scene);
  for (const int steps : {0, 1, 2, 7, 64, 500}) {
    if (is_reference() && steps > 1) break;
    for (const double jitter : {0., 1.}) {
      SCOPED_TRACE(testing::Message() << steps << " steps, jitter " << jitter);
      settings.steps = steps;
      settings.jitter = jitter;
      with_each_sun(kAslant, [&] { EXPECT_TRUE(is_close(render(), want)); });
    }
  }
}

TEST_P(ClosedForm, APoleOnePixelWideHasNoHalo) {
  set_depth(paint(kSide, is_reference() ? 5 : kSide, 1, [](int x, int) { return x == kSide / 2 ? 2 : 20; }));
  for (const Point toward : {kAslant, Point{1, 0, 0}, Point{0, 1, 0}}) {
    with_each_sun(toward, [&] {
      const Picture got = render();
      EXPECT_TRUE(is_close(got.centre(), 0.014425));
      EXPECT_TRUE(is_close(got, closed_form(scene)));
    });
  }
}

TEST_P(ClosedForm, EveryDepthKindGivesOnePicture) {
  // A slightly wider film puts the last column's ray 45 degrees off axis.
  scene.camera.aperture *= kSide / (kSide - 1.);
  const Picture want = closed_form(scene);
  const auto check = [&] {
    const Picture got = render();
    EXPECT_TRUE(is_close(got.at(kSide - 1, kSide / 2), 0.060231));
    EXPECT_TRUE(is_close(got, want));
  };
  with_each_sun(kAslant, check);
  set_depth(paint(kSide, kSide, 1, [&](int x, int y) { return 10 * length(pixel_ray(scene, x, y)); }),
            DepthKind::distance);
  with_each_sun(kAslant, check);
  set_depth({kSide, kSide, 1, 0.1F}, DepthKind::inverse);
  with_each_sun(kAslant, check);
}

TEST_P(ClosedForm, SkyIsNoSurface) {
  const Picture want(17, 17, 3, 0.079577F);
  for (const DepthKind kind : {DepthKind::z, DepthKind::distance, DepthKind::inverse}) {
    for (const float sky : {0.F, -1.F, 1e9F, 1e10F, 1e30F, kEndless}) {
      SCOPED_TRACE(testing::Message() << "sky " << sky << ", kind " << static_cast<int>(kind));
      set_depth({17, 17, 1, sky}, kind);
      with_each_sun(kAslant, [&] { EXPECT_TRUE(is_close(render(), want)); });
      EXPECT_EQ(report.nan_depths, 0U);
    }
  }
}

TEST_P(ClosedForm, ANanIsReportedAndDoesNotSpread) {
  Picture want = closed_form(scene);
  std::fill_n(&want.at(20, 41), 3, 0.079577F);
  set_depth(paint(kSide, kSide, 1, [](int x, int y) { return x == 20 && y == 41 ? kNan : 10; }));
  with_each_sun(kAslant, [&] {
    EXPECT_TRUE(is_close(render(), want));
    EXPECT_EQ(report.nan_depths, 1U);
  });

  light().shadow.image = shot.keep(paint(9, 9, 1, [](int x, int y) { return x == 4 && y > 3 ? kNan : 0; }));
  EXPECT_TRUE(is_close(render(), want));
  EXPECT_EQ(report.nan_shadows, std::vector<std::size_t>{5});
}

TEST_P(ClosedForm, AirLiesBetweenNearAndFar) {
  set_depth(paint(kSide, is_reference() ? 5 : kSide, 1, [](int x, int) { return std::array{1, 6, 30}[x / 22]; }));
  scene.medium.near = 3;
  scene.medium.far = 12;
  with_each_sun(kAslant, [&] { EXPECT_TRUE(is_close(render(), closed_form(scene))); });
}

TEST_P(ClosedForm, ScaleAndOffsetChangeNothing) {
  const int side = is_reference() ? 13 : kSide;
  set_wall(10, side, side);
  const Picture want = closed_form(scene);
  for (const double scale : {0.001, 1., 1000.}) {
    for (const double offset : {0., 1e5}) {
      SCOPED_TRACE(testing::Message() << "scale " << scale << ", offset " << offset);
      set_wall(static_cast<float>(10 * scale), side, side);
      scene.medium = {.extinction = 0.1 / scale, .far = 1000 * scale};
      for (int axis = 0; axis < 3; ++axis) scene.camera.matrix[axis][3] = offset;
      with_each_sun(kAslant, [&] { EXPECT_TRUE(is_close(render(), want)); });
    }
  }
}

TEST_P(ClosedForm, OverscanGoesOnIntoTheMargin) {
  scene.medium.anisotropy = 0.7;
  set_wall(10, kSide + 16, kSide + 11);
  scene.plate.display_window = {8, 3, kSide, kSide};
  with_each_sun(kAslant, [&] { EXPECT_TRUE(is_close(render(), closed_form(scene))); });
}

TEST_P(ClosedForm, FramesMayBeOnePixelAcross) {
  scene.medium.anisotropy = 0.5;
  for (const Rect frame : {Rect{0, 0, 1, 1}, Rect{0, 0, 1, 37}, Rect{0, 0, 37, 1}, Rect{0, 0, 2, 2}}) {
    SCOPED_TRACE(testing::Message() << frame.width << "x" << frame.height);
    set_wall(10, frame.width, frame.height);
    with_each_sun(kAslant, [&] { EXPECT_TRUE(is_close(render(), closed_form(scene))); });
  }
}

TEST_P(ClosedForm, SamplesReplaceAPixelsDepth) {
  Picture want = closed_form(scene);
  const std::vector<DepthSample> samples = {{32, 32, 2, 0.5F}, {64, 0, 0, 0.25F}, {32, 32, 20, 0.5F}, {0, 64, 10, 0.F}};
  scene.plate.samples = samples;
  std::fill_n(&want.at(32, 32), 3, 0.041616F);
  std::fill_n(&want.at(64, 0), 3, 0.079577F / 4);
  std::fill_n(&want.at(0, 64), 3, 0.F);
  with_each_sun(kAslant, [&] { EXPECT_TRUE(is_close(render(), want)); });
}

TEST_P(ClosedForm, ARoofSlotLightsItsOwnStretch) {
  // The map's top is toward -Z, and each texel is a unit across.
  light().matrix = look_at({0, 30, 0}, {});
  light().width = 40;
  light().shadow.image = shot.keep(paint(40, 40, 1, [](int, int y) { return y == 15 ? 0 : 5; }));
  EXPECT_TRUE(is_close(render().centre(), 0.005076));

  Picture gel(1, 1, 3);
  gel.values = {1, 0.5F, 0};
  light().cookie.image = gel.view();
  const Picture got = render();
  EXPECT_TRUE(is_close(got.centre(0), 0.005076));
  EXPECT_TRUE(is_close(got.centre(1), 0.002538));
  EXPECT_EQ(got.centre(2), 0);
}

TEST_P(ClosedForm, NoLightLeaksIntoASealedRoom) {
  Set walls;
  for (const auto axis : {&Point::x, &Point::y, &Point::z}) {
    for (const double inner : {-5.01, 5.}) {
      Box& wall = walls.boxes.emplace_back(Box{{-5.01, -5.01, -5.01}, {5.01, 5.01, 5.01}});
      wall.low.*axis = inner;
      wall.high.*axis = inner + 0.01;
    }
  }
  light().matrix = look_at({0, 20, 0}, {});
  light().width = 20;
  light().intensity = 1e4;
  light().shadow.image = shot.keep(Set{{walls.boxes[3]}, {}, {}}.shadow_map(light(), 2048, 2048));

  const auto check = [&](Point from, Point to, int width, int height) {
    SCOPED_TRACE(testing::Message() << width << " wide, facing " << to.x << ", " << to.y << ", " << to.z);
    scene.camera.matrix = look_at(from, to);
    set_depth(walls.depth_pass(scene.camera, width, height));
    const Picture got = render();
    const Picture unshadowed = closed_form(scene);
    double worst = 0;
    for (std::size_t i = 0; i < got.values.size(); ++i) {
      worst = std::max(worst, got.values[i] / (1e4 * unshadowed.values[i]));
    }
    EXPECT_TRUE(is_finite_and_not_negative(got));
    EXPECT_LT(worst, 1e-6);
  };
  check({}, {0, 0, -1}, kSide, kSide);
  check({}, {0, 1, 0}, kSide, kSide);
  check({1, -2, 3}, {5, 5, -5}, kSide, kSide);
  if (is_reference()) return;
  check({}, {0, 0, -1}, 640, 360);
  check({1, -2, 3}, {5, 5, -5}, 640, 360);
}

}  // namespace
}  // namespace tyndall::test
