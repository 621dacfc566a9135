// The light on the surfaces that a beam hits.
#include <algorithm>
#include <numbers>

#include "stage.h"

namespace tyndall::test {
namespace {

constexpr double kAlbedo = 0.6;
constexpr Box kFloor{{-500, -3, -500}, {500, -2, 500}};

class Surfaces : public Stage {
 protected:
  // The beams are off, which leaves the splash as it is.
  Surfaces() { scene.look.brightness = 0; }

  Picture splash() {
    light().splash = kAlbedo;
    set_plate(0);
    return render();
  }

  void set_sun(Point toward, double width) {
    const Point target{0, -2, -6};
    set_spot(target + unit(toward) * 30, target, 40).type = LightType::sun;
    light().width = width;
  }

  [[nodiscard]] Point surface(int x, int y) const { return pixel_ray(scene, x, y) * *scene.plate.depth.image.at(x, y); }

  Point to_light(Point p) {
    return light().type == LightType::sun ? column(light().matrix, 2) : column(light().matrix, 3) - p;
  }

  double lambert(Point p, Point normal) {
    const double r = length(to_light(p));
    const double arriving =
        light().type == LightType::sun ? 1 : std::exp(-0.1 * r) / (r * r + light().core * light().core);
    return kAlbedo / std::numbers::pi * light().intensity * arriving * std::max(dot(normal, to_light(p)) / r, 0.);
  }

  // Compares the pixels for which `want` is not negative.
  void expect_splash(const std::function<double(Point)>& want) {
    const Picture got = splash();
    int compared = 0;
    const Picture wanted = paint(got.width, got.height, 3, [&](int x, int y) -> double {
      const double value = std::isfinite(surface(x, y).z) ? want(surface(x, y)) : 0;
      compared += value > 0 ? 1 : 0;
      return value < 0 ? got.at(x, y) : value;
    });
    EXPECT_GT(compared, 100);
    EXPECT_TRUE(is_close(got, wanted));
  }

  void expect_clean_floor() {
    const Set set{{kFloor}, {}, {}};
    set_depth(set.depth_pass(scene.camera, kSide, kSide));
    light().shadow.image = shot.keep(set.shadow_map(light(), 256, 256));
    expect_splash([&](Point p) { return length(p) < 9 ? lambert(p, {0, 1, 0}) : -1; });
  }
};

TYNDALL_SUITE_OF_EVERY_METHOD(Splash, Surfaces);

TEST_P(Splash, IsAbsentUnlessAsked) {
  set_sun({0, 3, 4}, 100);
  set_plate(0);
  EXPECT_EQ(mean(render()), 0);
}

TEST_P(Splash, OfASunFollowsLambertBesideTheBeam) {
  set_wall(10, 13, 13);
  scene.look.brightness = 2;
  with_each_sun({0, 3, 4}, [&] {
    light().color = {1, 0.5, 0};
    const Picture got = splash();
    for (int c = 0; c < 3; ++c) {
      EXPECT_TRUE(is_close(got.centre(c), light().color[c] * (kAlbedo * 0.8 / std::numbers::pi + 2 * gathered(10))));
    }
    job.pass = Pass::light;
    EXPECT_TRUE(is_close(render().centre(), 2 * gathered(10)));
  });
}

TEST_P(Splash, OfASpotFollowsLambertInsideTheCone) {
  set_spot({-2, 1, -2}, {1, 0, -10}, 70).core = 1;
  expect_splash([&](Point p) {
    const double inside = dot(unit(to_light(p)), column(light().matrix, 2)) - std::cos(35 * std::numbers::pi / 180);
    if (std::abs(inside) < 1e-4) return -1.;
    return inside > 0 ? lambert(p, {0, 0, 1}) : 0;
  });
}

TEST_P(Splash, OfALampAtTheCameraNeedsNoAir) {
  set_spot({}, {0, 0, -1}, 40);
  scene.medium = {.extinction = 0};
  EXPECT_TRUE(is_close(splash().centre(), kAlbedo / std::numbers::pi));
}

TEST_P(Splash, MissesTheSkyAndSurfacesThatFaceAway) {
  set_sun({0, 3, -4}, 100);
  EXPECT_EQ(mean(splash()), 0);
  set_sun({0, 3, 4}, 100);
  set_wall(0);
  EXPECT_EQ(mean(splash()), 0);
}

TEST_P(Splash, IsDimmedAsThePlateIs) {
  set_sun({0, 0, 1}, 100);
  scene.look.dimming = 1;
  expect_splash([&](Point p) { return lambert(p, {0, 0, 1}) * std::exp(-0.1 * length(p)); });
}

TEST_P(Splash, TakesTheTintAndStopsAtTheLightsFar) {
  set_sun({0, 0, 1}, 100);  // 34 units from the wall
  light().tint = {{1, 1, 1}, {0, 0, 0}, 136};
  expect_splash([&](Point p) { return 0.75 * lambert(p, {0, 0, 1}); });
  light().far = 33;
  EXPECT_EQ(mean(splash()), 0);
}

TEST_P(Splash, CoversTheOutsideOfALitSunOnce) {
  set_sun({1, 1, 2}, 6);
  light().shadow = open_sky();
  light().outside = Outside::lit;
  for (const double edge_fade : {0., 0.5}) {
    light().edge_fade = edge_fade;
    expect_splash([&](Point p) { return lambert(p, {0, 0, 1}); });
  }
}

TEST_P(Splash, ShowsTheCookie) {
  set_spot({}, {0, 0, -1}, 120);
  Picture gobo(64, 64, 3);
  for (int y = 0; y < 32; ++y) {
    for (int x = 0; x < 64; ++x) gobo.at(x, y, x / 32) = 0.5;
  }
  light().cookie.image = shot.keep(gobo);
  const Picture got = splash();
  const double want = 0.5 * lambert(surface(16, 16), {0, 0, 1});
  EXPECT_TRUE(is_close(got.at(16, 16, 0), want));
  EXPECT_TRUE(is_close(got.at(48, 16, 1), want));
  EXPECT_EQ(got.at(16, 16, 1) + got.at(48, 16, 0) + got.at(16, 48, 0) + got.at(48, 48, 1), 0);
}

TEST_P(Splash, ShowsTheShadowWhereItFalls) {
  const Set ball{{}, {{{0.5, 0.5, -5}, 1.2}}, {}};
  const Set casting{{kFloor}, ball.balls, {}};
  set_depth(Set{{kFloor}, {}, {}}.depth_pass(scene.camera, kSide, kSide));
  for (const LightType type : {LightType::spot, LightType::sun}) {
    set_spot({2, 8, -6}, {0, -2, -5}, 100).type = type;
    light().width = 24;
    light().shadow.image = shot.keep(casting.shadow_map(light(), 512, 512));
    int shadowed = 0;
    expect_splash([&](Point p) {
      int blocked = 0;
      for (const Point step : {Point{0.15, 0, 0}, Point{-0.15, 0, 0}, Point{0, 0, 0.15}, Point{0, 0, -0.15}}) {
        blocked += std::isfinite(ball.distance(p + step, to_light(p + step))) ? 1 : 0;
      }
      if (length(p) > 9 || blocked % 4 != 0) return -1.;
      shadowed += blocked / 4;
      return blocked == 0 ? lambert(p, {0, 1, 0}) : 0;
    });
    EXPECT_GT(shadowed, 30);
  }
}

TEST_P(Splash, HasNoAcneAtGrazingLight) {
  for (const double rise : {0.02, 0.1, 1.}) {
    for (const double softness : {0., 3.}) {
      SCOPED_TRACE(testing::Message() << "rise " << rise << ", softness " << softness);
      set_sun({1, rise, -0.4}, 24);
      light().softness = softness;
      expect_clean_floor();
      light().type = LightType::spot;
      expect_clean_floor();
    }
  }
}

TEST_P(Splash, HasNoAcneUnderASoftSource) {
  for (const double rise : {0.1, 1.}) {
    SCOPED_TRACE(rise);
    set_sun({1, rise, -0.4}, 24);
    light().angle = 3;
    light().radius = 0.5;
    expect_clean_floor();
    light().type = LightType::spot;
    expect_clean_floor();
  }
}

// The floor is in the map, and slopes steeply there. The light on it rises smoothly out of a post's shadow.
TEST_P(Splash, APenumbraOnASlopeHasNoStep) {
  const Set set{{kFloor, {{-6.2, -2, -6.1}, {-6, 1, -5.9}}}, {}, {}};
  set_depth(Set{{kFloor}, {}, {}}.depth_pass(scene.camera, 260, 260));
  set_spot({-8, 0, -6}, {0, 0, -6}, 90).radius = 0.15;
  const Picture open = splash();
  light().shadow.image = shot.keep(set.shadow_map(light(), 1024, 1024));
  const Picture got = splash();
  const auto lit = [&](int y) { return got.at(130, y) / open.at(130, y); };
  EXPECT_LT(lit(173), 0.6);
  for (int y = 160; y < 200; ++y) EXPECT_GT((lit(y + 1) - lit(y)) * (y < 173 ? -1 : 1), -0.02) << y;
}

TEST_P(Splash, HasNoAcneThroughALens) {
  for (const double rise : {0.1, 1.}) {
    SCOPED_TRACE(rise);
    const Set set{{kFloor}, {}, {}};
    set_depth(set.depth_pass(scene.camera, kSide, kSide));
    set_spot(Point{0, -2, -6} + unit({1, rise, -0.4}) * 15, {0, -2, -6}, 50).lens = 0.5;
    const Picture want = splash();
    light().shadow.image = shot.keep(set.shadow_map(light(), 256, 256));
    EXPECT_TRUE(meets_bar(splash().view(), want.view()));
  }
}

TEST_P(Splash, KeepsEachSurfacesNormalAtSilhouettes) {
  // Cards before a slanting wall, and a strip of sky.
  const Point normal = unit({0.5, 0, 1});
  for (const int width : {1, 2, 3, 20}) {
    SCOPED_TRACE(width);
    set_depth(paint(kSide, kSide, 1, [&](int x, int y) {
      if (y < 5) return kInfinity;
      return x >= 20 && x < 20 + width && y > 15 && y < 50 ? 3 : -10 / dot(pixel_ray(scene, x, y), normal);
    }));
    set_sun({1, 1, 2}, 100);
    scene.plate.edges = width == 1 ? Edges::hard : Edges::smooth;  // A wire's ends would be blended.
    expect_splash([&](Point p) {
      if (p.z != -3) return lambert(p, normal);
      return lambert(p, {0, 0, 1});
    });
    EXPECT_TRUE(is_finite_and_not_negative(splash()));
  }
}

}  // namespace
}  // namespace tyndall::test
