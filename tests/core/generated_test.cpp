// Random shots: every method on every vector target, against the reference.
#include "fixture.h"
#include "support/generator.h"

namespace tyndall::test {
namespace {

constexpr int kSize = 280;
constexpr int kStride = 5;

class Generated : public testing::TestWithParam<int> {};

TEST_P(Generated, MeetsTheAccuracyBar) {
  const Shot shot = generate_shot(GetParam(), kSize, kStride);
  const Picture want = render_reference(shot.scene, kStride);
  for (const Variant& variant : variants()) {
    if (variant.method.settings.quality == Quality::reference) continue;
    Job job;
    job.vector_target = variant.target;
    const Picture got = render_light(shot.scene, variant.method.settings, job);
    EXPECT_TRUE(is_finite_and_not_negative(got)) << shot.name << ", " << variant;
    EXPECT_TRUE(meets_bar(thinned(got.view(), kStride), want.view())) << shot.name << ", " << variant;
  }
}

INSTANTIATE_TEST_SUITE_P(, Generated, testing::Range(0, 2 * kSituations));

}  // namespace
}  // namespace tyndall::test
