// Random controls on random shots: every method against the reference.
#include "stage.h"
#include "support/generator.h"
#include "support/mixer.h"

namespace tyndall::test {
namespace {

constexpr int kFrameSide = 240;
constexpr int kStride = 9;

class Mixed : public testing::TestWithParam<int> {};

TEST_P(Mixed, IsCloseToTheReference) {
  Shot shot = generate_shot(100 + GetParam(), kFrameSide, kStride);
  mix_controls(shot, GetParam());
  SCOPED_TRACE(shot.name);
  const Picture want = render_reference(shot.scene, kStride);
  EXPECT_TRUE(is_finite_and_not_negative(want));
  Scene sparse = shot.scene;
  sparse.plate.depth.image = thinned(sparse.plate.depth.image, kStride);
  for (const Variant& variant : fast_variants()) {
    const Settings& settings = variant.method.settings;
    const Job job = variant.job();
    const Picture got = render_light(settings.method == Method::march ? sparse : shot.scene, settings, job);
    const ImageView compared = thinned(got.view(), got.width / want.width);
    EXPECT_TRUE(is_finite_and_not_negative(got)) << variant;
    const bool noisy = shot.scene.medium.noise.low.strength > 0;
    EXPECT_TRUE(noisy ? is_within_rms(compared, want.view(), 1) : meets_bar(compared, want.view())) << variant;
  }
}

INSTANTIATE_TEST_SUITE_P(, Mixed, testing::Range(0, kSituations));
// Those that a longer run found hardest.
INSTANTIATE_TEST_SUITE_P(Hard, Mixed, testing::Values(81, 89, 151, 164, 169, 196), testing::PrintToStringParamName());

}  // namespace
}  // namespace tyndall::test
