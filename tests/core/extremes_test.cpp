// Degenerate places for a light, and the ends of the medium's ranges.
#include <limits>

#include "fixture.h"
#include "quadrature.h"

namespace tyndall::test {
namespace {

class ExtremeScene : public EveryMethod {
 protected:
  ExtremeScene() { set_wall(10, 35, 35); }

  // Bars a few units from the light.
  DepthMap bars() {
    return {shot.keep(paint(61, 61, 1, [](int x, int) { return x / 7 % 2 == 0 ? 0 : 4; }))};
  }

  void expect_quadrature() {
    for (const DepthMap& map : {DepthMap{}, bars()}) {
      SCOPED_TRACE(map.image.empty() ? "no map" : "bars");
      light().shadow = map;
      const Picture got = render();
      EXPECT_TRUE(is_finite_and_not_negative(got));
      EXPECT_TRUE(meets_bar(thinned(got.view(), 5), integrate(scene, 5).view()));
    }
  }

  void expect_sane_from_all_sides() {
    const ImageView depth = scene.plate.depth.image;
    if (is_reference()) scene.plate.depth.image = thinned(depth, 5);
    for (const LightType type : {LightType::spot, LightType::sun}) {
      for (const Point from : {Point{0, 0, -8}, Point{0, 0, 3}, Point{}, Point{4, 1, -5}}) {
        set_spot(from, {0, 0, -4}, 60).type = type;
        for (const DepthMap& map : {DepthMap{}, bars()}) {
          light().shadow = map;
          EXPECT_TRUE(is_finite_and_not_negative(render()))
              << "type " << static_cast<int>(type) << ", z " << from.z << ", map " << map.image.width;
        }
      }
    }
    scene.plate.depth.image = depth;
  }
};

TYNDALL_SUITE_OF_EVERY_METHOD(Extremes, ExtremeScene);

TEST_P(Extremes, ASpotAtTheCamera) {
  set_spot({}, {0, 0, -1}, 70).core = 0.5;
  expect_quadrature();
  light().core = 0;
  EXPECT_TRUE(is_finite_and_not_negative(render()));
  scene.medium.near = 1;
  expect_quadrature();
}

TEST_P(Extremes, ASpotOnTheAxisFacingTheCamera) {
  set_spot({0, 0, -12}, {}, 50);
  expect_quadrature();
}

TEST_P(Extremes, ASpotStraightBehindTheCamera) {
  set_spot({0, 0, 3}, {}, 50);
  expect_quadrature();
}

TEST_P(Extremes, ASpotInTheCamerasPlane) {
  set_spot({3, 0, 0}, {0, 0, -4}, 50);
  expect_quadrature();
}

TEST_P(Extremes, ASunAlongTheAxis) {
  for (const double z : {-12., 3.}) {
    SCOPED_TRACE(z);
    light().matrix = look_at({0, 0, z}, {});
    expect_quadrature();
  }
}

TEST_P(Extremes, ASpotFacingAwayGivesNothing) {
  set_spot({0, 0, 3}, {0, 0, 4}, 50).shadow = bars();
  EXPECT_TRUE(is_close(render(), {35, 35, 3}, 0));
}

TEST_P(Extremes, ClearAirGivesNothing) {
  scene.medium.extinction = 0;
  set_wall(0);
  with_each_sun({1, 1, -1}, [&] { EXPECT_TRUE(is_close(render(), {kSide, kSide, 3}, 0)); });
  scene.medium.far = std::numeric_limits<double>::infinity();
  set_spot({0, 0, -5}, {}, 50).shadow = bars();
  EXPECT_TRUE(is_close(render(), {kSide, kSide, 3}, 0));
}

TEST_P(Extremes, OpaqueAirSaturates) {
  scene.medium.extinction = 1000;
  with_each_sun({1, 1, -1}, [&] { EXPECT_TRUE(is_close(render(), {35, 35, 3, 0.079577F})); });
  expect_sane_from_all_sides();
}

TEST_P(Extremes, EndlessAirSaturates) {
  scene.medium.far = std::numeric_limits<double>::infinity();
  set_wall(0, 35, 35);
  EXPECT_TRUE(is_close(render(), {35, 35, 3, 0.079577F}));
  expect_sane_from_all_sides();
}

TEST_P(Extremes, SharpScatteringStaysFinite) {
  for (const double anisotropy : {-0.99, 0.99}) {
    SCOPED_TRACE(anisotropy);
    scene.medium.anisotropy = anisotropy;
    const double peak = gathered(10) * phase(0.99, 1) / phase(0, 1);
    with_each_sun({0, 0, -anisotropy}, [&] { EXPECT_TRUE(is_close(render().centre(), peak)); });
    expect_sane_from_all_sides();
  }
}

}  // namespace
}  // namespace tyndall::test
