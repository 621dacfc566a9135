// The preview, on frames large enough to be rendered coarsely.
#include "stage.h"

namespace tyndall::test {
namespace {

class LargeFrame : public Stage {
 protected:
  LargeFrame() {
    set_wall(10, 301, 223);
    settings.quality = Quality::preview;
  }

  void furnish() {
    const Set set{{{{-50, -4, -50}, {50, -3, 50}}, {{1, -3, -5}, {1.3, 2, -4.7}}}, {{{-1, 0, -5}, 0.8}}, {}};
    set_depth(set.depth_pass(scene.camera, 301, 223));
    set_spot({-5, 4, -7}, {1, -1, -5}, 60).shadow = bars();
    light().core = 0.5;
  }
};

TYNDALL_SUITE_OF_FAST_METHODS(Preview, LargeFrame);

TEST_P(Preview, OfASmallFrameIsFinal) {
  set_wall(10, 256, 256);
  set_spot({-5, 4, -7}, {1, -1, -5}, 20).shadow = bars();
  const Picture got = render();
  settings.quality = Quality::final;
  EXPECT_TRUE(same_bits(got, render()));
}

TEST_P(Preview, KeepsTheBrightness) {
  furnish();
  scene.medium.anisotropy = 0.5;
  with_each_light([&] {
    light().core = 0.5;
    const Picture got = render();
    const Picture want = render_light(scene);
    EXPECT_FALSE(got.values == want.values);
    EXPECT_TRUE(is_finite_and_not_negative(got));
    EXPECT_TRUE(is_close(mean(got), mean(want), 0.01));
  });
}

TEST_P(Preview, KeepsTheBrightnessOfABareLampInView) {
  scene.medium.anisotropy = 0.5;
  for (const Point lamp : {Point{-5, 4, -7}, Point{-5.06, 4.09, -7}, Point{0.01, 0.02, -3}, Point{6.9, -5.1, -7}}) {
    set_spot(lamp, {1, -1, -5}, 60);
    EXPECT_TRUE(is_close(mean(render()), mean(render_light(scene)), 0.01)) << lamp.x;
  }
}

TEST_P(Preview, KeepsTheMeaningOfTheControls) {
  furnish();
  const std::vector<std::function<void()>> changes = {
      [&] { light().tint = {{1, 0.5, 0}, {0, 0.5, 1}, 7}; },
      [&] { light().lens = 0.5; },
      [&] { scene.medium.noise.low = {3, 1}; },
      [&] { scene.medium.height = {UpAxis::y, -1, 2}; },
      [&] { scene.holdout.softness = 4; },
      [&] { scene.holdout.softness = scene.medium.far = 6; },
      [&] { scene.holdout.enabled = false; },
  };
  const Scene plain = scene;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    scene = plain;
    changes[i]();
    EXPECT_TRUE(is_close(mean(render()), mean(render_light(scene)), 0.01)) << "change " << i;
  }
}

TEST_P(Preview, KeepsAPoleOnePixelWide) {
  // One pole at each place in a tile.
  const auto is_pole = [](int x) { return x >= 100 && x < 200 && x % 25 == 0; };
  const auto depth = [&](int x, int) { return is_pole(x) ? 2. : 20.; };
  set_depth(paint(301, 223, 1, depth));
  const Picture want =
      paint(301, 223, 3, [&](int x, int y) { return gathered(depth(x, y) * length(pixel_ray(scene, x, y))); });
  with_each_sun({1, 1, -1}, [&] { EXPECT_TRUE(is_close(render(), want)); });
}

TEST_P(Preview, FollowsASlopingWall) {
  const auto depth = [](int x, int) { return 1 + 19 * x / 300.; };
  set_depth(paint(301, 223, 1, depth));
  const Picture want =
      paint(301, 223, 3, [&](int x, int y) { return gathered(depth(x, y) * length(pixel_ray(scene, x, y))); });
  with_each_sun({1, 1, -1}, [&] { EXPECT_TRUE(meets_bar(render().view(), want.view())); });
}

TEST_P(Preview, FillsFramesOfOddSizes) {
  for (const Rect size : {Rect{0, 0, 257, 256}, Rect{0, 0, 258, 259}, Rect{0, 0, 22001, 3}}) {
    SCOPED_TRACE(size.width);
    set_wall(10, size.width, size.height);
    const Picture want =
        paint(size.width, size.height, 3, [&](int x, int y) { return gathered(10 * length(pixel_ray(scene, x, y))); });
    with_each_sun({1, 1, -1}, [&] { EXPECT_TRUE(is_close(render(), want)); });
  }
}

TEST_P(Preview, ARegionIsACrop) {
  furnish();
  const Picture whole = render();
  for (const Rect region :
       {Rect{101, 67, 53, 41}, Rect{0, 0, 130, 90}, Rect{150, 110, 151, 113}, Rect{142, 101, 1, 1}}) {
    job.region = region;
    const Picture want = paint(301, 223, 3, [&](int x, int y) { return region.contains(x, y) ? whole.at(x, y) : -1; });
    EXPECT_TRUE(same_bits(render(), want)) << region.x;
  }
}

TEST_P(Preview, ThreadsChangeNoBit) {
  furnish();
  light().lens = 0.3;
  light().radius = 0.2;
  scene.medium.noise.low.strength = 1;
  job.threads = 1;
  const Picture want = render();
  job.threads = 3;
  EXPECT_TRUE(same_bits(render(), want));
  job.parallel_for = [](std::size_t count, const std::function<void(std::size_t)>& body) {
    while (count > 0) body(--count);
  };
  EXPECT_TRUE(same_bits(render(), want));
}

TEST_P(Preview, HasLayersToo) {
  furnish();
  const Layered got = layers({"default"});
  EXPECT_TRUE(same_bits(got.groups.at("default"), render()));
  EXPECT_TRUE(same_bits(got.light, got.output));
  EXPECT_TRUE(is_finite_and_not_negative(got.depth));
  EXPECT_TRUE(is_close(got.depth.centre(), render_layers(scene, {}, job).depth.centre(), 0.02));
}

}  // namespace
}  // namespace tyndall::test
