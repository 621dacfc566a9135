// Random shots: every method on every vector target, against the reference.
#include "stage.h"
#include "support/generator.h"
#include "support/random.h"

namespace tyndall::test {
namespace {

constexpr int kSize = 400;
constexpr int kStride = 5;

class Generated : public testing::TestWithParam<int> {};

TEST_P(Generated, MeetsTheAccuracyBar) {
  const Shot shot = generate_shot(GetParam(), kSize, kStride);
  const Picture want = render_reference(shot.scene, kStride);
  // The march treats each ray alone, so it need render only those that are compared.
  Scene sparse = shot.scene;
  sparse.plate.depth.image = thinned(sparse.plate.depth.image, kStride);
  for (const Variant& variant : variants()) {
    const Settings& settings = variant.method.settings;
    if (settings.quality == Quality::reference) continue;
    const Picture got = render_light(settings.method == Method::march ? sparse : shot.scene, settings, variant.job());
    EXPECT_TRUE(is_finite_and_not_negative(got)) << shot.name << ", " << variant;
    EXPECT_TRUE(meets_bar(thinned(got.view(), got.width / want.width), want.view())) << shot.name << ", " << variant;
  }
}

INSTANTIATE_TEST_SUITE_P(, Generated, testing::Range(0, 2 * kSituations));

// Most of its light is from far air, which lies in a ray's last few cells.
TEST(Torch, WithNoFalloffMeetsTheAccuracyBar) {
  Shot shot = generate_shot(1210, 195, 15, {.map_divisor = 2});
  shot.scene.lights.front().falloff = 0;
  EXPECT_TRUE(meets_bar(thinned(render_light(shot.scene).view(), 15), render_reference(shot.scene, 15).view()));
}

TYNDALL_SUITE_OF_SLICES(Foliage, EveryMethod);

// Looking toward the light through leaves at every depth, several of which lie under each filter.
TEST_P(Foliage, MeetsTheAccuracyBarWithSoftShadows) {
  Random random(5);
  Picture map(256, 256, 1);
  for (int leaf = 0; leaf < 6000; ++leaf) {
    const auto left = static_cast<int>(random.between(0, 251));
    const auto top = static_cast<int>(random.between(0, 252));
    const auto depth = static_cast<float>(random.between(8, 28));
    for (int k = 0; k < 12; ++k) map.at(left + k % 4, top + k / 4) = depth;
  }
  set_wall(20, 195, 135);
  scene.medium.anisotropy = 0.6;
  for (const LightType type : {LightType::sun, LightType::spot}) {
    set_spot({3, 6, -28}, {}, 50).type = type;
    light().width = 20;
    light().shadow = {map.view()};
    for (const double softness : {1., 2., 5., 12.}) {
      light().softness = softness;
      EXPECT_TRUE(meets_bar(thinned(render().view(), kStride), render_reference(scene, kStride).view())) << softness;
    }
  }
}

}  // namespace
}  // namespace tyndall::test
