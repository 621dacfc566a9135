// The controls that shape, colour and cut a beam.
#include "quadrature.h"
#include "stage.h"

namespace tyndall::test {
namespace {

TYNDALL_SUITE_OF_EVERY_METHOD(Shaft, Stage);

TEST_P(Shaft, BrightnessMultipliesTheBeam) {
  scene.look.brightness = 2.5;
  with_each_sun({1, 1, -1}, [&] { EXPECT_TRUE(is_close(render_thinned().centre(), 2.5 * gathered(10))); });
  scene.look.brightness = 0;
  with_each_light([&] { EXPECT_EQ(mean(render_thinned()), 0); });
}

TEST_P(Shaft, FalloffIsThePowerOfDistance) {
  for (const double falloff : {0., 1., 4.}) {
    SCOPED_TRACE(falloff);
    with_each_spot([&] {
      light().core = 0.5;
      expect_control([&] { light().falloff = falloff; });
    });
  }
}

TEST_P(Shaft, EveryFalloffAgreesAtItsDistance) {
  // Lit from the eye, a thin shell of air is all at one distance from the lamp.
  scene.medium.near = 5.95;
  scene.medium.far = 6.05;
  set_spot({}, {0, 0, -1}, 120).falloff_distance = 6;
  const Picture physical = render_thinned();
  for (const double falloff : {0., 3.}) {
    light().falloff = falloff;
    EXPECT_TRUE(meets_bar(render_thinned().view(), physical.view())) << falloff;
  }
  expect_control([&] { light().falloff_distance = 2; });
}

TEST_P(Shaft, ASunHasNoFalloff) {
  with_each_side_sun([&] {
    const Picture plain = render_thinned();
    light().falloff = 0.5;
    EXPECT_TRUE(same_bits(render_thinned(), plain));
  });
}

TEST_P(Shaft, ReachFadesTheBeamToNothing) {
  with_each_light([&] { expect_control([&] { light().reach = 8; }); });
}

TEST_P(Shaft, TintGoesFromNearToFar) {
  with_each_light([&] { expect_control([&] { light().tint = {{1, 0.5, 0}, {0, 0.5, 2}, 7}; }); });
  with_each_spot([&] { expect_control([&] { light().tint = {{1, 0.5, 0}, {1, 0.5, 0}}; }); });
}

TEST_P(Shaft, AnisotropyMixBlendsFromEvenScattering) {
  scene.medium.anisotropy = 0.7;
  for (const double mix : {0., 0.25}) {
    scene.medium.anisotropy_mix = mix;
    const double want = (1 - mix) * gathered(10) + mix * 0.95016;
    with_each_sun({0, 0, -1}, [&] { EXPECT_TRUE(is_close(render_thinned().centre(), want)); });
  }
  with_each_spot([&] { expect_control([&] { scene.medium.anisotropy_mix = 0.7; }); });
}

TEST_P(Shaft, ALightsAnisotropyReplacesTheMediums) {
  scene.medium.anisotropy = -0.7;
  with_each_sun({0, 0, -1}, [&] {
    scene.lights.push_back(light());
    light().anisotropy = 0.7;
    light().color = {1, 0, 0};
    scene.lights.back().color = {0, 1, 0};
    scene.lights.back().anisotropy.reset();
    const Picture got = render_thinned();
    EXPECT_TRUE(is_close(got.centre(0), 0.95016));
    EXPECT_TRUE(is_close(got.centre(1), 0.0052217));
    scene.lights.pop_back();
  });
  with_each_spot([&] { expect_control([&] { light().anisotropy = 0; }); });
}

TEST_P(Shaft, AmbientFillsTheConeEvenly) {
  scene.medium.anisotropy = 0.6;
  with_each_light([&] {
    light().edge_fade = 0.3;
    expect_control([&] { light().ambient = 0.4; });
  });
}

TEST_P(Shaft, AmbientIgnoresShadowAndCookie) {
  scene.medium.anisotropy = 0.7;
  with_each_sun({0, 0, -1}, [&] {
    light().cookie.image = shot.keep({4, 4, 3, 0});
    light().ambient = 0.3;
    if (!light().shadow.image.empty()) light().shadow = {shot.keep({8, 8, 1, 1})};
    EXPECT_TRUE(is_close(render_thinned().centre(), 0.3 * gathered(10)));
  });
}

TEST_P(Shaft, NearAndFarCutTheBeam) {
  with_each_light([&] {
    expect_control([&] { light().near = 3; });
    expect_control([&] { light().far = 7; });
  });
  light().matrix = look_at({0, 0, -12}, {});
  light().near = 7;
  light().far = 8;
  for (const DepthMap& map : {DepthMap{}, open_sky()}) {
    light().shadow = map;
    EXPECT_TRUE(is_close(render_thinned().centre(), gathered(5) - gathered(4)));
  }
}

TEST_P(Shaft, AreaSizeWidensTheFadeBothWays) {
  for (const double edge_fade : {0., 0.3}) {
    SCOPED_TRACE(edge_fade);
    with_each_light([&] {
      light().edge_fade = edge_fade;
      if (light().shadow.image.empty()) {
        light().cookie.image = shot.keep(paint(8, 8, 3, [](int x, int y) { return (x + 2 * y) % 4 / 3.; }));
      }
      expect_control([&] { light().area_size = 0.4; });
    });
  }
}

TEST_P(Shaft, BiasMovesBlockersAwayFromTheLight) {
  light().matrix = look_at({0, 0, 1}, {});
  light().shadow = {shot.keep({16, 16, 1, 5})};
  for (const double bias : {-2., 3.}) {
    light().bias = bias;
    EXPECT_TRUE(is_close(render_thinned().centre(), gathered(4 + bias)));
    with_each_light([&] {
      if (!light().shadow.image.empty()) expect_control([&] { light().bias = bias; });
    });
  }
}

TEST_P(Shaft, ASunCanLightTheAirOutsideItsMap) {
  for (const Shape shape : {Shape::square, Shape::round}) {
    for (const double edge_fade : {0., 0.4}) {
      SCOPED_TRACE(testing::Message() << "shape " << static_cast<int>(shape) << ", fade " << edge_fade);
      with_each_side_sun([&] {
        light().shape = shape;
        light().edge_fade = edge_fade;
        if (light().shadow.image.empty()) light().cookie.image = shot.keep({4, 4, 3, 0.2F});
        expect_control([&] { light().outside = Outside::lit; });
      });
    }
  }
}

TEST_P(Shaft, ALitOutsideLeavesNoSeam) {
  const Picture everywhere = render_thinned();
  light().matrix = look_at({-1, 2, -5}, {0, 0, -4});
  light().width = 3;
  light().edge_fade = 0.3;
  light().shadow = open_sky();
  light().outside = Outside::lit;
  EXPECT_TRUE(is_close(render_thinned(), everywhere));
}

TEST_P(Shaft, ASpotIsDarkOutsideWhateverIsAsked) {
  with_each_spot([&] {
    const Picture plain = render_thinned();
    light().outside = Outside::lit;
    EXPECT_TRUE(same_bits(render_thinned(), plain));
  });
}

TEST_P(Shaft, WithoutHoldoutLightPassesSurfaces) {
  set_wall(5);
  with_each_light([&] { expect_control([&] { scene.holdout.enabled = false; }); });
  scene.medium.far = 20;
  scene.holdout = {.enabled = false, .softness = 3};
  with_each_sun({1, 1, -1}, [&] { EXPECT_TRUE(is_close(render_thinned().centre(), gathered(20))); });
}

TEST_P(Shaft, ASoftHoldoutFadesBeforeTheSurface) {
  set_depth(paint(kSide, kSide, 1, [](int x, int y) { return y < 10 ? 0 : 4 + x / 10.; }));
  for (const double softness : {1.5, 12.}) {
    SCOPED_TRACE(softness);
    with_each_light([&] { expect_control([&] { scene.holdout.softness = softness; }); });
  }
}

}  // namespace
}  // namespace tyndall::test
