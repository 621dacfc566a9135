// The layers: they rebuild the composite, and the depth layer says where the light is.
#include "quadrature.h"
#include "stage.h"

namespace tyndall::test {
namespace {

class ThreeLights : public Stage {
 protected:
  void furnish() {
    set_depth(paint(27, 19, 1, [](int x, int y) { return y < 3 ? 0 : 6 + x / 5.; }));
    scene.plate.image = shot.keep(paint(27, 19, 4, [](int x, int y) { return (x + y) / 200.; }));
    job.pass = Pass::composite;
    scene.haze.density = 0.02;
    scene.look.dimming = 0.7;
    const Light sun = light();
    set_spot({-5, 4, -2}, {1, -1, -8}, 60).shadow = bars();
    light().splash = 0.5;
    light().group = "key";
    light().color = {1, 0.6, 0.2};
    Light second = light();
    second.matrix = look_at({4, 2, -1}, {0, 0, -8});
    scene.lights.insert(scene.lights.end(), {sun, second});
  }
};

Picture sum(Picture a, const Picture& b) {
  for (std::size_t i = 0; i < a.values.size(); ++i) a.values[i] += b.values[i];
  return a;
}

TYNDALL_SUITE_OF_EVERY_METHOD(Layering, ThreeLights);

TEST_P(Layering, RebuildsTheComposite) {
  furnish();
  const Layered got = layers({"key", "default"});
  for (const Picture* part : {&got.light, &got.haze, &got.splash, &got.transmittance}) EXPECT_GT(mean(*part), 1e-3);
  const Picture dimmed =
      paint(27, 19, 3, [&](int x, int y) { return *scene.plate.image.at(x, y) * got.transmittance.at(x, y); });
  EXPECT_TRUE(is_close(sum(sum(dimmed, got.light), sum(got.haze, got.splash)), got.output, 1e-5));
  EXPECT_TRUE(is_close(sum(got.groups.at("key"), got.groups.at("default")), got.light, 1e-5));
  EXPECT_TRUE(is_close(got.output, render(), 1e-5));
}

TEST_P(Layering, AGroupHoldsItsOwnLightsOnly) {
  furnish();
  scene.plate.edges = Edges::hard;  // as the light pass has them
  const Layered got = layers({"key", "unused"});
  EXPECT_EQ(mean(got.groups.at("unused")), 0);
  job.pass = Pass::light;
  EXPECT_TRUE(is_close(got.light, render(), 1e-5));
  scene.lights.erase(scene.lights.begin() + 1);
  EXPECT_TRUE(is_close(got.groups.at("key"), render(), 1e-5));
}

TEST_P(Layering, TheLightPassStaysLightAlone) {
  furnish();
  scene.plate.edges = Edges::hard;
  const Layered composite = layers();
  job.pass = Pass::light;
  const Layered got = layers();
  EXPECT_TRUE(same_bits(got.output, composite.light));
  EXPECT_TRUE(same_bits(got.haze, composite.haze));
  EXPECT_TRUE(same_bits(got.splash, composite.splash));
}

TEST_P(Layering, ARegionIsACropOfEveryLayer) {
  furnish();
  const Layered whole = layers({"key"});
  job.region = {5, 2, 13, 11};
  const Layered got = layers({"key"});
  const auto cropped = [&](Picture picture) {
    for (int i = 0; i < std::ssize(picture.values); ++i) {
      const int pixel = i / picture.channels;
      if (!job.region.contains(pixel % picture.width, pixel / picture.width)) picture.values[i] = -1;
    }
    return picture;
  };
  for (const auto part : {&Layered::output, &Layered::light, &Layered::haze, &Layered::splash, &Layered::transmittance,
                          &Layered::depth}) {
    EXPECT_TRUE(same_bits(got.*part, cropped(whole.*part)));
  }
  EXPECT_TRUE(same_bits(got.groups.at("key"), cropped(whole.groups.at("key"))));
}

TEST_P(Layering, ALayerOfAnotherSizeIsRefused) {
  Picture small(8, 8, 3);
  job.layers.haze = small.mutable_view();
  EXPECT_THROW(render(), Error);
  job.layers = {};
  job.layers.groups["default"] = small.mutable_view();
  EXPECT_THROW(render(), Error);
}

TEST_P(Layering, DepthIsTheMeanPlanarDepthOfTheLight) {
  set_wall(10, 13, 13);
  const Picture want = paint(13, 13, 1, [&](int x, int y) {
    const double stretch = length(pixel_ray(scene, x, y));
    return 10 / stretch - 10 / std::expm1(stretch);
  });
  with_each_sun({1, 1, -1}, [&] { EXPECT_TRUE(is_close(layers().depth, want)); });
}

TEST_P(Layering, DepthWeighsLightsByLuminance) {
  set_wall(10, 13, 13);
  set_spot({0, 6, -3}, {0, 0, -3}, 20).color = {0, 0, 1};
  light().shadow = open_sky();
  Light green = light();
  green.matrix = look_at({0, 6, -8}, {0, 0, -8});
  green.color = {0, 1, 0};
  scene.lights.push_back(green);
  const Picture got = layers().depth;
  EXPECT_TRUE(is_close(got.centre(), mean_depth(scene, 6, 6)));
  EXPECT_GT(got.centre(), 7);
  EXPECT_EQ(got.at(0, 6), 0);
}

TEST_P(Layering, DepthFollowsShadows) {
  set_wall(10, 13, 13);
  with_each_light([&] {
    const Picture want = paint(13, 13, 3, [&](int x, int y) { return mean_depth(scene, x, y); });
    const Picture got = layers().depth;
    EXPECT_TRUE(meets_bar(paint(13, 13, 3, [&](int x, int y) { return got.at(x, y); }).view(), want.view()));
  });
}

}  // namespace
}  // namespace tyndall::test
