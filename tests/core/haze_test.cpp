// Haze, and the dimming of the plate.
#include <algorithm>

#include "stage.h"

namespace tyndall::test {
namespace {

TYNDALL_SUITE_OF_EVERY_METHOD(Veil, Stage);

TEST_P(Veil, HazeNeedsNoLightAndBuildsFromItsDistance) {
  scene.lights.clear();
  scene.medium.extinction = 0;
  set_depth(paint(kSide, kSide, 1, [](int x, int y) { return y == 0 ? 0 : 1 + x / 4.; }));
  set_plate(0.25);
  for (const double distance : {0., 6.}) {
    scene.haze = {0.08, distance, {0.2, 0.5, 2}};
    Picture want(kSide, kSide, 3);
    for (int i = 0; i < kSide * kSide * 3; ++i) {
      const int x = i / 3 % kSide;
      const int y = i / 3 / kSide;
      const double end = y == 0 ? 1000 : (1 + x / 4.) * length(pixel_ray(scene, x, y));
      want.values[i] =
          static_cast<float>(0.25 - scene.haze.color[i % 3] * std::expm1(-0.08 * std::max(end - distance, 0.)));
    }
    EXPECT_TRUE(is_close(render(), want, 1e-4)) << distance;
  }
}

TEST_P(Veil, HazeEndsWithTheAir) {
  scene.lights.clear();
  scene.haze = {0.1, 0, {1, 1, 1}};
  set_wall(0);
  set_plate(0);
  scene.medium.far = 5;
  EXPECT_TRUE(is_close(render(), {kSide, kSide, 3, 0.393469F}));
  scene.medium.far = kInfinity;
  EXPECT_TRUE(is_close(render(), {kSide, kSide, 3, 1}));
}

TEST_P(Veil, HazeIsApartFromTheLightPassAndBrightness) {
  set_wall(10, 13, 13);
  const Picture plain = render();
  scene.haze = {0.1, 0, {1, 1, 1}};
  scene.look.dimming = 1;
  EXPECT_TRUE(same_bits(render(), plain));
  scene.look.brightness = 3;
  set_plate(1);
  EXPECT_TRUE(is_close(render().centre(), std::exp(-2) + 1 - std::exp(-1) + 3 * gathered(10)));
}

TEST_P(Veil, DimmingLeavesNoDarkFringeAtAlpha) {
  set_wall(10, 13, 13);
  Picture plate(13, 13, 4, 10);
  for (std::size_t i = 3; i < plate.values.size(); i += 4) plate.values[i] = 0;
  scene.plate.image = shot.keep(plate);
  job.pass = Pass::composite;
  scene.look.dimming = 1;
  with_each_sun({0, 1, 0}, [&] {
    EXPECT_TRUE(is_close(render().centre(), 3.72910, 1e-4));
    const Layered parts = layers();
    EXPECT_TRUE(is_close(10 * parts.transmittance.centre() + parts.light.centre(), 3.72910, 1e-4));
  });
}

TEST_P(Veil, DimmingBlendsFromNoneToPhysical) {
  scene.lights.clear();
  scene.medium.near = 2;
  set_plate(2);
  EXPECT_TRUE(same_bits(render(), {kSide, kSide, 3, 2}));
  for (const double dimming : {0.25, 1.}) {
    scene.look.dimming = dimming;
    const Picture want = paint(kSide, kSide, 3, [&](int x, int y) {
      return 2 * std::lerp(1, std::exp(-0.1 * (10 * length(pixel_ray(scene, x, y)) - 2)), dimming);
    });
    EXPECT_TRUE(is_close(render(), want, 1e-4)) << dimming;
  }
}

TEST_P(Veil, NoiseChangesNeitherHazeNorDimming) {
  scene.lights.clear();
  scene.haze.density = 0.1;
  scene.look.dimming = 1;
  set_plate(1);
  const Picture plain = render();
  scene.medium.noise.low.strength = 1;
  EXPECT_TRUE(same_bits(render(), plain));
}

}  // namespace
}  // namespace tyndall::test
