// Random shots: every method on every vector target, against the reference.
#include "fixture.h"
#include "support/generator.h"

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

}  // namespace
}  // namespace tyndall::test
