#include <cmath>

#include "fixture.h"
#include "tyndall/parameters.h"

namespace tyndall::io {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

class Validate : public testing::Test {
 protected:
  Validate() {
    scene.plate.depth.image = {pixels.data(), 2, 2, 1};
    scene.lights.resize(2);
  }

  [[nodiscard]] std::string fault() const {
    return error_from([&] { validate(scene, settings); });
  }

  template <class Owner>
  void expect_refusal_of(double bad, std::span<const Parameter<Owner>> table, Owner& owner, const std::string& prefix) {
    for (const auto& [member, info] : table) {
      const Value good = member.get(owner);
      if (!std::holds_alternative<double>(good) && !std::holds_alternative<Color>(good)) continue;
      if (bad == info.range.max || (bad == -1 && info.range.min < -1)) continue;
      member.set(owner, std::holds_alternative<double>(good) ? Value(bad) : Value(Color{0, 0, bad}));
      EXPECT_THAT(fault(), AllOf(StartsWith(prefix + std::string(info.key) + ": "), HasSubstr(describe(info.range))));
      member.set(owner, good);
    }
  }

  std::array<float, 16> pixels{};
  Scene scene;
  Settings settings;
};

TEST_F(Validate, AcceptsTheDefaults) { EXPECT_EQ(fault(), ""); }

TEST_F(Validate, RefusesNanInfinityAndNegativesInEveryNumber) {
  for (const double bad : {std::nan(""), kInfinity, -kInfinity, -1.0}) {
    expect_refusal_of(bad, scene_parameters(), scene, "");
    expect_refusal_of(bad, light_parameters(), scene.lights[1], "light[1].");
    expect_refusal_of(bad, settings_parameters(), settings, "");
  }
}

TEST_F(Validate, KnowsTheEndsOfARange) {
  scene.lights[0].fov = 179;
  scene.medium.extinction = 0;
  settings.steps = 65536;
  EXPECT_EQ(fault(), "");
  scene.lights[0].fov = 0;
  EXPECT_EQ(fault(), "light[0].fov: 0 is out of range; it must be above 0, up to 179");
  settings.steps = 65537;
  EXPECT_THAT(fault(), StartsWith("render.steps: "));
}

TEST_F(Validate, RefusesAnEnumValueThatHasNoName) {
  scene.lights[0].shape = static_cast<Shape>(3);
  EXPECT_THAT(fault(), StartsWith("light[0].shape: "));
}

TEST_F(Validate, WantsNearBeforeFar) {
  scene.medium.near = scene.medium.far = 5;
  EXPECT_EQ(fault(), "medium.near: must be less than medium.far");
}

TEST_F(Validate, AcceptsScaledMirroredAndRoundedMatrices) {
  scene.camera.matrix = {{{1e-6, 0, 0, 1e5}, {0, -1e-6, 0, 0}, {0, 0, 1e3, 0}, {0, 0, 0, 1}}};
  scene.lights[0].matrix = {
      {{0.916, 0.099, 0.389, 3}, {0.402, -0.225, -0.888, 2}, {0, 0.969, -0.246, 2}, {0, 0, 0, 1}}};
  EXPECT_EQ(fault(), "");
}

TEST_F(Validate, NamesWhatIsWrongWithAMatrix) {
  const auto with = [&](std::size_t row, std::size_t column, double value) {
    scene.lights[1].matrix = kIdentity;
    scene.lights[1].matrix.at(row).at(column) = value;
    return fault();
  };
  EXPECT_THAT(with(1, 1, 0), StartsWith("light[1].matrix: is singular"));
  EXPECT_THAT(with(0, 3, kInfinity), HasSubstr("finite"));
  EXPECT_THAT(with(3, 0, 5), HasSubstr("transposed"));
  EXPECT_THAT(with(3, 3, 0), HasSubstr("last row"));
  EXPECT_THAT(with(0, 1, 0.05), HasSubstr("sheared"));
}

TEST_F(Validate, ChecksImages) {
  scene.lights[1].cookie.image = {pixels.data(), 2, 2, 2};
  EXPECT_THAT(fault(), StartsWith("light[1].cookie: has 2 channels"));
  scene.lights[0].shadow.image = {pixels.data(), kMaxImageSide + 1, 1, 1};
  EXPECT_THAT(fault(), StartsWith("light[0].shadow: is 32769x1"));
  scene.plate.pixel_aspect = 0;
  EXPECT_THAT(fault(), StartsWith("plate.pixel_aspect: "));
  scene.plate.image = {pixels.data(), 1, 2, 3};
  EXPECT_THAT(fault(), StartsWith("plate.image: is 1x2"));
  scene.plate.depth.image = {};
  EXPECT_THAT(fault(), StartsWith("plate.depth: is missing"));
}

TEST_F(Validate, KeepsSamplesInsideTheFrame) {
  std::array<DepthSample, 1> samples = {{{1, 1, 5, 1}}};
  scene.plate.samples = samples;
  EXPECT_EQ(fault(), "");
  samples[0].x = 2;
  EXPECT_THAT(fault(), StartsWith("plate.samples: "));
}

}  // namespace
}  // namespace tyndall::io
