// Cones, cookies and shadows, against the quadrature.
#include <algorithm>
#include <numbers>

#include "fixture.h"
#include "quadrature.h"

namespace tyndall::test {
namespace {

constexpr Point kLamp{-4, 5, -7};
constexpr Point kAim{1, -1, -6};

// Red and green above, blue and grey below.
Picture four_colours(int channels) {
  constexpr std::array<std::array<float, 4>, 4> kPanes = {
      {{1, 0, 0, 1}, {0, 0.5F, 0, 0.5F}, {0, 0, 0.8F, 0.9F}, {0.2F, 0.2F, 0.2F, 0.3F}}};
  Picture gobo(16, 12, channels);
  for (int y = 0; y < gobo.height; ++y) {
    for (int x = 0; x < gobo.width; ++x) std::copy_n(kPanes[y / 6 * 2 + x / 8].begin(), channels, &gobo.at(x, y));
  }
  return gobo;
}

Set balls(double scale = 1, Point offset = {}) {
  Set set;
  for (const Ball& ball : {Ball{{-2, 2.5, -6.5}, 0.6}, Ball{{0, 1.5, -7.5}, 0.8}, Ball{{-2, 1, -5}, 0.4}}) {
    set.balls.push_back({ball.centre * scale + offset, ball.radius * scale});
  }
  return set;
}

class SpotScene : public EveryMethod {
 protected:
  SpotScene() {
    scene.medium.anisotropy = 0.4;
    set_spot(kLamp, kAim, 50);
  }

  void cast_shadows(int width = 128, int height = 128) {
    light().shadow = {shot.keep(balls().shadow_map(light(), width, height))};
  }

  // The reference treats each ray alone, so it need render only those that are compared.
  testing::AssertionResult matches(const Picture& every_fifth) {
    if (!is_reference() || !scene.plate.display_window.empty()) {
      return meets_bar(thinned(render().view(), 5), every_fifth.view());
    }
    const ImageView depth = std::exchange(scene.plate.depth.image, thinned(scene.plate.depth.image, 5));
    const Picture got = render();
    scene.plate.depth.image = depth;
    return meets_bar(got.view(), every_fifth.view());
  }

  testing::AssertionResult matches_quadrature() { return matches(integrate(scene, 5)); }
};

TYNDALL_SUITE_OF_EVERY_METHOD(Lights, SpotScene);

TEST_P(Lights, ConesAreRoundOrSquareAndFade) {
  for (const Shape shape : {Shape::round, Shape::square}) {
    for (const double fade : {0., 0.3, 1.}) {
      light().shape = shape;
      light().edge_fade = fade;
      EXPECT_TRUE(matches_quadrature()) << "shape " << static_cast<int>(shape) << ", fade " << fade;
    }
  }
}

TEST_P(Lights, TakeCoreColourAlbedoAndNear) {
  cast_shadows();
  light().core = 2;
  light().color = {1, 0.5, 2};
  scene.medium.albedo = {0.3, 1, 0.6};
  EXPECT_TRUE(matches_quadrature());
  scene.medium.near = 6;
  scene.medium.far = 8.5;
  EXPECT_TRUE(meets_bar(render().view(), integrate(scene).view()));
}

TEST_P(Lights, ShadowsSoftenOnAMapOfAnyShape) {
  cast_shadows(96, 57);
  for (const double softness : {0., 0.3, 1., 3.5}) {
    light().softness = softness;
    EXPECT_TRUE(matches_quadrature()) << "softness " << softness;
  }
}

TEST_P(Lights, ASunEndsAtItsPictureAndItsPlane) {
  light().type = LightType::sun;
  light().width = 7;
  light().edge_fade = 0.2;
  cast_shadows(100, 140);
  EXPECT_TRUE(matches_quadrature());
  light().shadow = {};
  light().cookie.image = shot.keep(four_colours(3));
  EXPECT_TRUE(matches_quadrature());
}

TEST_P(Lights, CookiesMixByStrength) {
  for (const int channels : {3, 4}) {
    const ImageView image = shot.keep(four_colours(channels));
    for (const Cookie& cookie : {Cookie{image, 1, 1}, Cookie{image, 1, 0}, Cookie{image, 0.7, 0.4}}) {
      light().cookie = cookie;
      EXPECT_TRUE(matches_quadrature()) << channels << " channels, " << cookie.strength << ", "
                                        << cookie.color_strength;
    }
  }
}

TEST_P(Lights, AGoboRollsWithItsLight) {
  // Shining along +X, so red and green are above the middle row.
  set_spot({-8, 0, -5}, {0, 0, -5}, 40).cookie.image = shot.keep(four_colours(3));
  const Picture upright = render();
  EXPECT_GT(upright.at(32, 24, 0), 2 * upright.at(32, 24, 2));
  EXPECT_GT(upright.at(32, 40, 2), 2 * upright.at(32, 40, 0));
  EXPECT_TRUE(matches_quadrature());

  light().matrix = look_at({-8, 0, -5}, {0, 0, -5}, 180);
  const Picture rolled = render();
  EXPECT_GT(rolled.at(32, 24, 2), 2 * rolled.at(32, 24, 0));
  EXPECT_GT(rolled.at(32, 40, 0), 2 * rolled.at(32, 40, 2));
  EXPECT_TRUE(matches_quadrature());
}

TEST_P(Lights, ABlackGoboGivesNothing) {
  light().cookie.image = shot.keep({8, 8, 3});
  EXPECT_TRUE(is_close(render(), {kSide, kSide, 3}, 0));
}

TEST_P(Lights, EveryKindOfShadowMapGivesOnePicture) {
  for (const LightType type : {LightType::spot, LightType::sun}) {
    light().type = type;
    cast_shadows(96, 64);
    const ImageView planar = light().shadow.image;
    const Picture want = render();
    const double pitch = type == LightType::sun ? 0 : std::tan(25 * std::numbers::pi / 180) / 48;
    const auto radial = [&](int x, int y) {
      return *planar.at(x, y) * length({(x - 47.5) * pitch, (y - 31.5) * pitch, 1});
    };
    light().shadow = {shot.keep(paint(96, 64, 1, radial)), DepthKind::distance};
    EXPECT_TRUE(meets_bar(render().view(), want.view()));
    light().shadow = {shot.keep(paint(96, 64, 1, [&](int x, int y) { return 1 / *planar.at(x, y); })),
                      DepthKind::inverse};
    EXPECT_TRUE(meets_bar(render().view(), want.view()));
  }
}

TEST_P(Lights, ScaleAndOffsetChangeNoShadow) {
  cast_shadows();
  const Picture want = integrate(scene, 5);
  for (const double scale : {0.001, 1., 1000.}) {
    for (const double shift : {0., 1e5}) {
      const Point eye{shift, shift, shift};
      scene.camera.matrix = look_at(eye, eye + Point{0, 0, -1});
      scene.medium.extinction = 0.1 / scale;
      scene.medium.far = 1000 * scale;
      set_wall(static_cast<float>(10 * scale));
      set_spot(eye + kLamp * scale, eye + kAim * scale, 50).intensity *= scale * scale;
      light().shadow.image = shot.keep(balls(scale, eye).shadow_map(light(), 128, 128));
      EXPECT_TRUE(matches(want)) << "scale " << scale << ", offset " << shift;
    }
  }
}

TEST_P(Lights, ANarrowBeamKeepsItsBrightness) {
  scene.medium.anisotropy = 0;
  set_wall(100);
  for (const double height : {0., 0.07, 0.15}) {
    set_spot({-12, height, -10}, {0, height, -10}, 2);
    // The beam lies within the middle five rows.
    Picture want(kSide, kSide, 3);
    for (int y = 30; y < 35; ++y) {
      for (int x = 0; x < kSide; ++x) std::fill_n(&want.at(x, y), 3, integrate_pixel(scene, x, y)[0]);
    }
    EXPECT_TRUE(meets_bar(render().view(), want.view())) << "height " << height;
    light().shadow = open_sky();
    EXPECT_TRUE(meets_bar(render().view(), want.view())) << "height " << height << ", with a map";
  }
}

TEST_P(Lights, ARayMayPassThroughTheLamp) {
  const int middle = is_reference() ? 3 : kSide / 2;
  set_wall(10, kSide, 2 * middle + 1);
  for (const double core : {0., 0.05}) {
    for (const double miss : {1., 0.1, 0.01, 0.}) {
      set_spot({0, miss, -5}, {0, miss - 1, -4.5}, 120).core = core;
      for (const DepthMap& map : {DepthMap{}, open_sky()}) {
        SCOPED_TRACE(testing::Message() << "core " << core << ", miss " << miss << ", map " << map.image.width);
        light().shadow = map;
        const Picture got = render();
        EXPECT_TRUE(is_finite_and_not_negative(got));
        // On the lamp itself the integral has no value to compare with.
        for (int y = miss > 0 ? middle : middle + 1; y <= middle + 3; ++y) {
          EXPECT_TRUE(is_close(got.at(32, y), integrate_pixel(scene, 32, y)[0])) << "row " << y;
        }
      }
    }
  }
}

TEST_P(Lights, OverscanKeepsTheInnerPixels) {
  cast_shadows();
  const Picture plain = render();
  set_wall(10, kSide + 20, kSide + 10);
  scene.plate.display_window = {8, 3, kSide, kSide};
  const Picture wide = render();
  EXPECT_TRUE(meets_bar({wide.view().at(8, 3), kSide, kSide, 3, 3, 3 * wide.width}, plain.view()));
  EXPECT_TRUE(matches_quadrature());
}

TEST_P(Lights, WidePixelsSqueezeThePicture) {
  cast_shadows();
  set_wall(10, 3 * 35, kSide);
  const Picture wide = render();
  set_wall(10, 35, kSide);
  scene.plate.pixel_aspect = 3;
  EXPECT_TRUE(meets_bar(render().view(), {wide.view().at(1, 0), 35, kSide, 3, 9, 3 * wide.width}));
  scene.plate.pixel_aspect = 2;
  EXPECT_TRUE(matches_quadrature());
}

TEST_P(Lights, AddUp) {
  cast_shadows();
  std::vector<Light> lights = {light(), base_shot().scene.lights[0]};
  lights.push_back(set_spot({5, 2, -9}, {-2, 0, -3}, 35));
  lights.back().cookie.image = shot.keep(four_colours(4));
  Picture sum(kSide, kSide, 3);
  for (const Light& one : lights) {
    scene.lights = {one};
    std::ranges::transform(sum.values, render().values, sum.values.begin(), std::plus{});
  }
  scene.lights = lights;
  EXPECT_TRUE(is_close(render(), sum));
  EXPECT_TRUE(matches_quadrature());
}

}  // namespace
}  // namespace tyndall::test
