// Dust and bloom, on billboard beams and in the air.
#include "beams.h"

namespace tyndall::test::beams {
namespace {

using DustyBeams = Beams;
INSTANTIATE_TEST_SUITE_P(, DustyBeams, testing::ValuesIn(each_target()), testing::PrintToStringParamName());

TEST_P(DustyBeams, HaveDustAndSparklesWithThresholdsOfTheirOwn) {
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

TEST_P(DustyBeams, BloomByAShareOfTheirLight) {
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
}  // namespace tyndall::test::beams
