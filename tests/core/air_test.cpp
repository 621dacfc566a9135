// Air that is somewhere: its density, its height falloff, and volumes that add or clear it.
#include "density.h"
#include "stage.h"

namespace tyndall::test {
namespace {

class VaryingAir : public Stage {
 protected:
  VaryingAir() {
    set_wall(10, 63, 63);
    stride = 9;
  }

  // The change shows in the beams, in the haze and in the dimming.
  void expect_air(const std::function<void()>& change) {
    with_each_light([&] { expect_control(change); });
    change();
    scene.lights.clear();
    scene.haze = {.density = 0.05, .color = {1, 1, 1}};
    scene.look.dimming = 1;
    const Density air(scene);
    const Picture columns =
        paint(7, 7, 1, [&](int x, int y) { return air.column({}, pixel_ray(scene, 9 * x + 4, 9 * y + 4) * 10); });
    const Picture haze = paint(7, 7, 3, [&](int x, int y) { return -std::expm1(-0.05 * columns.at(x, y)); });
    const Picture kept = paint(7, 7, 3, [&](int x, int y) { return std::exp(-0.15 * columns.at(x, y)); });
    const Layered got = layers();
    EXPECT_TRUE(meets_bar(thinned(got.haze.view(), stride), haze.view()));
    EXPECT_TRUE(meets_bar(thinned(got.transmittance.view(), stride), kept.view()));
  }

  // A volume in the middle of the beams.
  Volume& add_volume(VolumeShape shape) {
    Volume& volume = scene.volumes.emplace_back();
    volume.shape = shape;
    volume.center = {-0.5, 0.5, -5.5};
    volume.size = {7, 3, 5};
    volume.rotation = {20, 35, -50};
    volume.softness = 0.5;
    return volume;
  }
};

TYNDALL_SUITE_OF_EVERY_METHOD(Air, VaryingAir);

TEST_P(Air, VisibilityReplacesTheExtinction) {
  scene.medium.extinction = 5;
  scene.medium.visibility = 39.12;
  with_each_sun({1, 1, -1}, [&] { EXPECT_TRUE(is_close(render_thinned().centre(), gathered(10))); });
  scene.medium.visibility = 10;
  scene.look.dimming = 1;
  scene.lights.clear();
  EXPECT_TRUE(is_close(layers().transmittance.centre(), 0.02));
}

TEST_P(Air, DensityMultipliesTheExtinction) {
  scene.medium.density = 0;
  with_each_light([&] { EXPECT_EQ(mean(render_thinned()), 0); });
  scene.medium.density = 2;
  with_each_sun({1, 1, -1}, [&] { EXPECT_TRUE(is_close(render_thinned().centre(), gathered(20))); });
  expect_air([&] { scene.medium.density = 0.3; });
}

TEST_P(Air, ThinsWithHeight) {
  expect_air([&] { scene.medium.height = {UpAxis::y, -1, 2}; });
}

TEST_P(Air, ThinsAlongZWhereThatIsUp) {
  expect_air([&] { scene.medium.height = {UpAxis::z, -7, 3}; });
}

TEST_P(Air, AViewOfTheZenithCrossesTheBaseAndOneFalloff) {
  scene.camera.matrix = look_at({}, {0, 1, 0});
  set_wall(0, 63, 63);
  scene.medium.height = {UpAxis::y, 2, 8};
  with_each_sun({1, 1, -1}, [&] { EXPECT_TRUE(is_close(render_thinned().centre(), gathered(10))); });
}

TEST_P(Air, AVolumeHoldsItsWidthLessOneSoftEdge) {
  scene.medium.density = 0;
  Volume& volume = scene.volumes.emplace_back();
  volume.center = {0, 0, -5};
  volume.size = {3, 3, 4};
  volume.softness = 0.5;
  volume.density = 2;
  for (const VolumeShape shape : {VolumeShape::box, VolumeShape::sphere}) {
    volume.shape = shape;
    with_each_sun({1, 1, -1}, [&] { EXPECT_TRUE(is_close(render_thinned().centre(), gathered(2 * 3))); });
  }
}

TEST_P(Air, ABoxAddsAir) {
  expect_air([&] { add_volume(VolumeShape::box).density = 4; });
}

TEST_P(Air, ASphereAddsAirWhereThereIsNoOther) {
  scene.medium.density = 0;
  expect_air([&] { add_volume(VolumeShape::sphere).density = 4; });
}

TEST_P(Air, ABoxClearsAir) {
  expect_air([&] { add_volume(VolumeShape::box).clear = 1; });
}

TEST_P(Air, ASphereClearsOnlyEarlierVolumes) {
  scene.medium.height = {UpAxis::y, 0, 4};
  add_volume(VolumeShape::box).density = 4;
  Volume& hole = add_volume(VolumeShape::sphere);
  hole.rotation = {};
  hole.size = {8, 6, 7};
  hole.clear = 0.9;
  std::swap(scene.volumes[0], scene.volumes[1]);
  expect_air([&] { std::swap(scene.volumes[0], scene.volumes[1]); });
}

// Out of view, and with an optical depth of 0.9 from top to bottom.
Volume cloud_overhead() {
  Volume cloud;
  cloud.center = {0, 13, -5};
  cloud.size = {30, 4, 30};
  cloud.softness = 0.5;
  cloud.density = 3;
  return cloud;
}

TEST_P(Air, ACloudOutOfViewDimsASpotButNotASun) {
  for (const LightType type : {LightType::spot, LightType::sun}) {
    set_spot({0, 30, -5}, {0, 0, -5}, 5).type = type;
    light().shadow = open_sky();
    scene.volumes.clear();
    const double clear = render_thinned().centre();
    scene.volumes = {cloud_overhead()};
    EXPECT_TRUE(is_close(render_thinned().centre(), type == LightType::sun ? clear : clear * std::exp(-0.9)));
  }
}

TEST_P(Air, DimsASunAsFarAsItsAirDepth) {
  set_spot({0, 30, -5}, {0, 0, -5}, 5).type = LightType::sun;
  const double clear = render_thinned().centre();
  light().air_depth = 5;
  EXPECT_TRUE(is_close(render_thinned().centre(), clear * std::exp(-0.5)));
  scene.volumes = {cloud_overhead()};
  EXPECT_TRUE(is_close(render_thinned().centre(), clear * std::exp(-0.5)));
  light().air_depth = 20;
  EXPECT_TRUE(is_close(render_thinned().centre(), clear * std::exp(-2 - 0.9)));
}

TEST_P(Air, ABankOfFogShadesItselfFromASun) {
  scene.medium.density = 0;
  add_volume(VolumeShape::box).density = 4;
  with_each_sun({1, 1, -1}, [&] {
    light().air_depth = 0;
    expect_control([&] { light().air_depth = 9; });
  });
}

TEST_P(Air, AVolumeThatDoesNothingChangesNoBit) {
  with_each_light([&] {
    const Picture plain = render_thinned();
    add_volume(VolumeShape::box);
    EXPECT_TRUE(same_bits(render_thinned(), plain));
  });
}

}  // namespace
}  // namespace tyndall::test
