// Random controls on random shots: every method against the reference.
#include "stage.h"
#include "support/generator.h"
#include "support/random.h"

namespace tyndall::test {
namespace {

constexpr int kFrameSide = 240;
constexpr int kStride = 9;

// Sets each control by chance, and keeps the names of those that it set.
class Mixer {
 public:
  explicit Mixer(unsigned seed) : random_(seed) {}

  void mix(Scene& scene) {
    Medium& medium = scene.medium;
    if (picks("noise")) medium.noise = {{random_.scale_between(0.5, 4), 1}, {0.2, random_.between(0, 0.5)}};
    if (picks("height")) medium.height = {UpAxis::y, random_.between(0, 2), random_.scale_between(1, 8)};
    if (picks("density")) medium.density = random_.between(0.2, 2);
    if (picks("anisotropy_mix")) medium.anisotropy_mix = random_.between(0, 1);
    if (picks("cloud")) add_volume(scene).density = random_.between(1, 6);
    if (picks("clearing")) add_volume(scene).clear = random_.between(0.5, 1);
    if (picks("holdout.softness")) scene.holdout.softness = random_.scale_between(0.2, 4);
    if (picks("no holdout", 0.1)) scene.holdout.enabled = false;
    for (Light& light : scene.lights) mix(light);
  }

  [[nodiscard]] const std::string& names() const { return names_; }

 private:
  bool picks(const char* name, double probability = 0.25) {
    if (!random_.chance(probability)) return false;
    names_.append(", ").append(name);
    return true;
  }

  Volume& add_volume(Scene& scene) {
    Volume& volume = scene.volumes.emplace_back();
    volume.shape = random_.one_of({VolumeShape::box, VolumeShape::sphere});
    volume.center = {random_.around(3), random_.between(0, 4), random_.between(-12, -5)};
    volume.size = {random_.between(3, 10), random_.between(3, 10), random_.between(3, 10)};
    volume.rotation = {random_.around(90), random_.around(90), random_.around(90)};
    volume.softness = random_.between(0.1, 1);
    return volume;
  }

  void mix(Light& light) {
    const double distance = length(column(light.matrix, 3) - Point{0, 1, -9});
    if (picks("falloff")) light.falloff = random_.between(0, 3);
    if (picks("reach")) light.reach = distance * random_.between(1.2, 3);
    if (picks("tint")) light.tint = {{1, 0.6, 0.2}, {0.1, 0.5, 1}, distance * random_.between(0.5, 2)};
    if (picks("near")) light.near = distance * random_.between(0.1, 0.6);
    if (picks("far")) light.far = distance * random_.between(1, 2);
    if (picks("anisotropy")) light.anisotropy = random_.around(0.8);
    if (picks("ambient")) light.ambient = random_.between(0, 0.5);
    if (picks("area_size")) light.area_size = random_.between(0, 0.5);
    if (picks("lens")) light.lens = random_.scale_between(0.02, 0.5);
    if (picks("bias")) light.bias = random_.around(0.2);
    if (picks("outside")) light.outside = Outside::lit;
    if (picks("soften", 0.15)) light.soften = random_.scale_between(0.02, 0.5);
    if (picks("soft source")) {
      light.radius = random_.scale_between(0.02, 0.4);
      light.angle = random_.scale_between(0.5, 4);
    }
  }

  Random random_;
  std::string names_;
};

class Mixed : public testing::TestWithParam<int> {};

TEST_P(Mixed, IsCloseToTheReference) {
  Shot shot = generate_shot(100 + GetParam(), kFrameSide, kStride);
  Mixer mixer(GetParam());
  mixer.mix(shot.scene);
  SCOPED_TRACE(shot.name + mixer.names());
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
