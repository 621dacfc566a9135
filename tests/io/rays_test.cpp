// Screen-space rays from the command line and from shot files.
#include "fixture.h"

namespace tyndall::io {
namespace {

using testing::HasSubstr;

class RaysCommand : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    const auto lamp = [](int x, int y) { return std::abs(x - 16) < 4 && std::abs(y - 32) < 4 ? 1.F : 0.F; };
    write_exr("lamp.exr", {{"R", lamp}, {"G", lamp}, {"B", lamp}, {"Z", lamp}});
  }

  // The red of one pixel of the picture that a command makes.
  static float red_at(const std::string& command, int x, int y) {
    const Outcome outcome = run_tyndall(command + " -o out.exr");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return pixel(read_color("out.exr").view(), x, y)[0];
  }
};

TEST_F(RaysCommand, NeedsOnlyAPicture) {
  EXPECT_GT(red_at("rays lamp.exr", 40, 32), 0);
  EXPECT_GT(pixel(read_color("out.exr").view(), 5, 32)[0], 0);
}

TEST_F(RaysCommand, MetersDimAndBrightPicturesAlike) {
  for (const float level : {0.1F, 1.F}) {
    const auto sky = [=](int x, int /*y*/) { return x < 20 ? level : 0.F; };
    write_exr("sky.exr", {{"R", sky}, {"G", sky}, {"B", sky}});
    const float share = red_at("rays sky.exr", 50, 32) / level;
    EXPECT_TRUE(share > 0.002 && share < 0.1) << share;
  }
}

TEST_F(RaysCommand, AddsShimmerOnlyWhereNothingIsSet) {
  const auto changes = [](const std::string& command) {
    return red_at(command, 40, 33) != red_at(command + " --set rays.shimmer.strength=0", 40, 33);
  };
  EXPECT_TRUE(changes("rays lamp.exr"));
  EXPECT_FALSE(changes("rays lamp.exr --threshold 0"));
}

TEST_F(RaysCommand, TakesMitchellsControls) {
  const std::string command =
      "rays lamp.exr --center -.5,0.5 --exposure .5 --decay 0.25 --density 0.1 --weight 2 --samples 2 --threshold 0 "
      "--quality reference --threads 1 --device cpu";
  // From x = 19, both samples fall on the lamp.
  EXPECT_NEAR(red_at(command + " --pass light", 19, 32), 0.5 * (1 + 2 * 1.25), 1e-5);
  EXPECT_NEAR(red_at(command + " --set rays.tint=2", 19, 32), 1 + (1 + 2 * 1.25), 1e-5);
}

TEST_F(RaysCommand, ReadsADepthPassOrAMatteOnlyWhenTold) {
  EXPECT_EQ(red_at("rays lamp.exr --set 'plate.depth={ channel = \"Z\", kind = \"z\" }'", 40, 32), 0);
  const std::string matte = "rays plate.exr --pass light --set rays.matte.file=lamp.exr --set rays.angle=0";
  EXPECT_GT(red_at(matte, 40, 32), 0);
  EXPECT_EQ(pixel(read_color("out.exr").view(), 5, 32)[0], 0);
}

TEST_F(RaysCommand, AShotFollowsItsLightUnlessGivenACentre) {
  EXPECT_EQ(load({"render.method=radial"}).scene().radial.origin, RayOrigin::light);
  EXPECT_EQ(load({"render.method=radial", "rays.center=[0, 0]"}).scene().radial.origin, RayOrigin::center);
  write_text("bare.toml", "plate.image = 'lamp.exr'\n");
  EXPECT_THAT(run_tyndall("bench bare.toml --method radial --runs 1").out, HasSubstr("seconds "));
}

TEST_F(RaysCommand, NamesWhatIsWrong) {
  for (const auto& [arguments, cause] : {std::pair{"absent.exr", "absent.exr"},
                                         {"lamp.exr --center 0.5", "--center 0.5"},
                                         {"lamp.exr --decay 2", "--decay 2"},
                                         {"lamp.exr --samples many", "--samples many"},
                                         {"lamp.exr --set rays.source=alpha", "no alpha"},
                                         {"lamp.exr --set rays.light=key", "no light"},
                                         {"lamp.exr --center 0,0 --set rays.angle=0", "keep one"}}) {
    const Outcome outcome = run_tyndall(std::string("rays -o out.exr ") + arguments);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
}

}  // namespace
}  // namespace tyndall::io
