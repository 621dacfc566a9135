// A beam that leaves its lamp as wide as the lens.
#include <numbers>

#include "quadrature.h"
#include "stage.h"

namespace tyndall::test {
namespace {

TYNDALL_SUITE_OF_EVERY_METHOD(Lens, Stage);

TEST_P(Lens, MatchesTheQuadrature) {
  for (const DepthMap& map : {DepthMap{}, open_sky()}) {
    set_spot({-5, 4, -7}, {1, -1, -5}, 30).shadow = map;
    expect_control([&] { light().lens = 1; });
    expect_control([&] { light().near = 2; });
    expect_control([&] { light().far = 9; });
    expect_control([&] { light().reach = 10; });
  }
}

TEST_P(Lens, SetsTheWidthAtTheLamp) {
  // The beam goes to the right from the middle of the frame, where 13 pixels span 2 units.
  set_spot({0, 0, -5}, {1, 0, -5}, 10).lens = 1;
  light().shadow = open_sky();
  const Picture got = render();
  for (int y = 0; y < kSide; ++y) {
    EXPECT_EQ(got.at(31, y), 0) << "behind the lens, row " << y;
    EXPECT_EQ(got.at(33, y) > 0, std::abs(y - 32) <= 6) << "row " << y;
  }
}

TEST_P(Lens, KeepsTheCookieSharp) {
  set_spot({-4, 0, -5}, {1, 0, -5}, 10).cookie.image =
      shot.keep(paint(256, 256, 3, [](int, int y) { return y < 126 ? 1 : 0; }));
  expect_control([&] { light().lens = 1; });
  const Picture got = render();
  for (int x = 15; x < kSide; ++x) {
    EXPECT_GT(got.at(x, 31), 0.8 * got.at(x, 30)) << x;
    EXPECT_LT(got.at(x, 32), 0.01 * got.at(x, 30)) << x;
  }
}

TEST_P(Lens, ShadowsStartAtTheirBlockers) {
  const Set set{
      .boxes = {{{-20, -4, -30}, {20, -3, 10}}}, .balls = {{{0.8, 1, -6}, 0.7}, {{-1.2, 0, -5.5}, 0.5}}, .grilles = {}};
  scene.camera.focal = 30;
  set_depth(set.depth_pass(scene.camera, kSide, kSide));
  set_spot({0, 6, -6}, {0, 0, -6}, 50).lens = 0.5;
  light().shadow.image = shot.keep(set.shadow_map(light(), 512, 512));
  const Picture got = render_thinned();
  const Picture misplaced = integrate(scene, stride);

  Light apex = light();
  apex.matrix[1][3] += 0.5 / std::tan(25 * std::numbers::pi / 180);
  light().shadow.image = shot.keep(set.shadow_map(apex, 512, 512));
  const Picture want = integrate(scene, stride);
  EXPECT_GT(score(misplaced.view(), want.view()).rms, 2);
  EXPECT_TRUE(meets_bar(got.view(), want.view()));
}

TEST_P(Lens, ASunHasNone) {
  with_each_side_sun([&] {
    const Picture plain = render_thinned();
    light().lens = 1;
    EXPECT_TRUE(same_bits(render_thinned(), plain));
  });
}

}  // namespace
}  // namespace tyndall::test
