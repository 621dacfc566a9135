// Penumbrae: of a lamp's radius, a sun's angle, and shafts that soften with distance.
#include <numbers>

#include "meshes.h"
#include "shadows/shadows.h"
#include "stage.h"

namespace tyndall::test {
namespace {

constexpr double kRadians = std::numbers::pi / 180;
constexpr int kMap = 384;

// Slats at one height; one slab; and that slab with solids at other heights.
enum class Blockers { blind, slab, solids };

struct SoftCase {
  const char* name;
  LightType type;
  double size;  // the radius, or the angle
  Blockers blockers;
  int maps = 1;              // more for a source so large that it sees round blockers, and their penumbrae overlap
  bool from_meshes = false;  // where it sees surfaces that the one map does not hold
};

std::ostream& operator<<(std::ostream& out, const SoftCase& soft) { return out << soft.name; }

Set set_of(Blockers blockers) {
  Set set;
  set.boxes.push_back({{-50, -1, -50}, {50, 0, 50}});
  if (blockers == Blockers::blind) {
    set.grilles.push_back({look_at({0, 7, 0}, {0, 0, 0}), 20, 1.6, 0.5});
  } else {
    set.boxes.push_back({{-0.3, 9, -6}, {1, 9.2, 6}});
  }
  if (blockers == Blockers::solids) {
    set.boxes.push_back({{-2.5, 6.5, -6}, {-1, 6.7, 6}});
    set.balls = {{{1.5, 3.5, 0}, 0.8}, {{2.5, 7, 2}, 0.8}};
  }
  return set;
}

class SoftSource : public testing::TestWithParam<SoftCase> {};

// All the air in view is well inside the beam, since a soft source blurs only shadows.
TEST_P(SoftSource, IsTheMeanOfManyHardLights) {
  constexpr int kLights = 48;
  constexpr int kStride = 3;
  const SoftCase& soft = GetParam();
  const Set set = set_of(soft.blockers);
  Shot shot;
  Scene& scene = shot.scene;
  scene.camera.matrix = look_at({0, 2.5, 9}, {0, 2, 0});
  scene.medium = {.extinction = 0.03, .anisotropy = 0.3, .near = 5, .far = 13};
  scene.plate.depth.image = shot.keep(set.depth_pass(scene.camera, 135, 105));
  Light& light = scene.lights.emplace_back();
  light.type = soft.type;
  light.shape = Shape::square;
  light.fov = 70;
  light.width = 14;
  const Point from{1, 16, 0.5};
  const Point to{0, 3, 0};
  const Matrix middle = look_at(from, to);

  Scene sparse = scene;
  sparse.plate.depth.image = thinned(scene.plate.depth.image, kStride);
  Picture want(45, 35, 3);
  const bool sun = soft.type == LightType::sun;
  const double radius = sun ? length(from - to) * std::tan(soft.size / 2 * kRadians) : soft.size;
  for (int i = 0; i < kLights; ++i) {
    // Opposite pairs on a sunflower's spiral, which cover the disc evenly.
    const int pair = i / 2;
    const double turn = pair * std::numbers::pi / std::numbers::phi + (i % 2) * std::numbers::pi;
    const Point shift = (column(middle, 0) * std::cos(turn) + column(middle, 1) * std::sin(turn)) *
                        (radius * std::sqrt((2. * pair + 1) / kLights));
    Light& hard = sparse.lights.front();
    hard.matrix = look_at(from + shift, sun ? to : to + shift);
    const Picture map = set.shadow_map(hard, kMap, kMap);
    hard.shadow.image = map.view();
    const Picture one = render_light(sparse, {.method = Method::march});
    for (std::size_t k = 0; k < want.values.size(); ++k) want.values[k] += one.values[k] / kLights;
  }

  light.matrix = middle;
  light.shadow.image = shot.keep(set.shadow_map(light, kMap, kMap));
  const double hard_error = score(thinned(render_light(scene).view(), kStride), want.view()).rms;
  RecordProperty("hard", std::to_string(hard_error));
  EXPECT_GT(hard_error, 3);

  (sun ? light.angle : light.radius) = soft.size;
  ShadowCache cache;
  Shadows shadows(cache);
  if (soft.from_meshes) light.shadow = {};
  sparse.lights = scene.lights = shadows.cast(scene, light, soft.from_meshes ? casters_of(set) : Casters(),
                                              {.resolution = soft.from_meshes ? kMap : 0, .maps = soft.maps});
  for (const Variant& variant : variants()) {
    const Settings& settings = variant.method.settings;
    const Job job = variant.job();
    const bool whole = settings.method == Method::epipolar && settings.quality != Quality::reference;
    const Picture got = render_light(whole ? scene : sparse, settings, job);
    const double error = score(thinned(got.view(), whole ? kStride : 1), want.view()).rms;
    RecordProperty(testing::PrintToString(variant), std::to_string(error));
    EXPECT_LE(error, 2) << variant;
  }
}

INSTANTIATE_TEST_SUITE_P(, SoftSource,
                         testing::Values(SoftCase{"spot_blind", LightType::spot, 0.6, Blockers::blind},
                                         SoftCase{"spot_slab", LightType::spot, 0.6, Blockers::slab},
                                         SoftCase{"wide_spot_slab", LightType::spot, 1.2, Blockers::slab, 12},
                                         SoftCase{"spot_solids", LightType::spot, 1.2, Blockers::solids, 24, true},
                                         SoftCase{"sun_blind", LightType::sun, 8, Blockers::blind},
                                         SoftCase{"sun_slab", LightType::sun, 14, Blockers::slab},
                                         SoftCase{"sun_solids", LightType::sun, 14, Blockers::solids, 8},
                                         SoftCase{"small_sun_solids", LightType::sun, 7, Blockers::solids}),
                         testing::PrintToStringParamName());

// A light 12 units up shines down past the edge of a roof 4 units below it. The camera looks along that edge.
class RoofEdge : public Stage {
 protected:
  void set_light(LightType type) {
    set_spot({0, 12, 0}, {}, 90).type = type;
    light().shape = Shape::square;
    light().width = 16;
    roof_ = {shot.keep(paint(512, 512, 1, [](int x, int) { return x < 256 ? 4 : 0; }))};
  }

  // The radius of the disc that would blur the shadow's edge as much as it is blurred at `depth` from the light.
  double penumbra(double depth) {
    constexpr int kWidth = 101;
    set_wall(0, kWidth, 1);
    scene.camera = {look_at({0, 12 - depth, 40}, {0, 12 - depth, 0}), 360, 36};
    scene.medium = {.extinction = 0.01, .near = 39.5, .far = 40.5};
    light().shadow = open_sky();
    const Picture open = render();
    light().shadow = roof_;
    const Picture got = render();
    double sum = 0;
    for (int x = 0; x < kWidth; ++x) {
      const double lit = got.at(x, 0) / open.at(x, 0);
      sum += lit * (1 - lit) * 4 / kWidth;
    }
    // Across a disc's penumbra that sum is 128 / (45 pi^2) of the radius.
    return sum * 45 * std::numbers::pi * std::numbers::pi / 128;
  }

  // The blur has the disc's variance but not its outline.
  static constexpr double kShapeTolerance = 0.15;

 private:
  DepthMap roof_;
};

TYNDALL_SUITE_OF_EVERY_METHOD(Penumbra, RoofEdge);

TEST_P(Penumbra, OfALampWidensAwayFromTheBlocker) {
  set_light(LightType::spot);
  light().radius = 0.4;
  for (const double depth : {7., 14.}) EXPECT_TRUE(is_close(penumbra(depth), 0.4 * (depth - 4) / 4, kShapeTolerance));
  EXPECT_LT(std::abs(penumbra(3.5)), 0.02);
}

TEST_P(Penumbra, OfASunWidensAwayFromTheBlocker) {
  set_light(LightType::sun);
  light().angle = 10;
  for (const double depth : {7., 14.}) {
    EXPECT_TRUE(is_close(penumbra(depth), std::tan(5 * kRadians) * (depth - 4), kShapeTolerance));
  }
  EXPECT_LT(std::abs(penumbra(3.5)), 0.02);
}

TEST_P(Penumbra, LetsNoLightThroughBlockersThatHideEachOther) {
  set_light(LightType::sun);
  light().angle = 6;
  scene.medium.far = 5;
  light().shadow = open_sky();
  const float open = render().centre();
  light().shadow = {shot.keep(paint(512, 512, 1, [](int x, int y) { return (x / 5 + y / 7) % 2 == 0 ? 1 : 9; }))};
  set_wall(5, 9, 9);
  EXPECT_GT(open, 0);
  EXPECT_LT(render().centre(), 1e-4 * open);
}

TEST_P(Penumbra, SoftenGrowsWithDistanceFromTheLight) {
  for (const LightType type : {LightType::spot, LightType::sun}) {
    set_light(type);
    light().soften = 1.5;
    for (const double depth : {7., 14.}) {
      const double texel = (type == LightType::sun ? 16 : 2 * depth) / 512;
      EXPECT_TRUE(is_close(penumbra(depth), 1.5 * depth * texel, kShapeTolerance)) << static_cast<int>(type);
    }
  }
}

}  // namespace
}  // namespace tyndall::test
