// inspect, init, check and --wedge.
#include <nlohmann/json.hpp>

#include <cmath>

#include "fixture.h"
#include "io/tools/check.h"
#include "io/tools/check_placement.h"
#include "io/tools/inspect.h"

namespace tyndall::io {
namespace {

using testing::Contains;
using testing::HasSubstr;

using Tools = InFolder;

// At (0, 0, 7) times the scale, with a 90 degree lens.
Attributes karma(double scale) {
  return {{"husk:command", {{}, "husk"}},
          {"worldToCamera", {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 0, 0, 0, 7 * scale, 1}, ""}},
          {"worldToNDC", {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, -1, 0, 0, 6.9 * scale, 7 * scale}, ""}}};
}

TEST_F(Tools, InspectSaysWhatIsThereAndNullForWhatIsNot) {
  write_exr("a.exr", {{"Y", 0}, {"depth.depth", [](int x, int) { return static_cast<float>(x); }}}, karma(1));
  auto report = nlohmann::json::parse(run_tyndall("inspect a.exr --json").out);
  EXPECT_EQ(report.at("camera").at("position"), nlohmann::json({0, 0, 7}));
  EXPECT_NEAR(report.at("camera").at("fov").get<double>(), 90, 1e-5);
  EXPECT_EQ(report.at("depth").at("channel"), "depth.depth");
  EXPECT_EQ(report.at("depth").at("greatest"), 64);
  EXPECT_THAT(inspect("a.exr", false), testing::ContainsRegex("renderer +Karma\n(.|\n)* position +0, 0, 7\n"));

  write_exr("b.exr", {{"Y", 0}, {"mask", 1}});
  report = nlohmann::json::parse(inspect("b.exr", true));
  for (const char* key : {"/camera/position", "/camera/fov", "/depth/channel"}) {
    EXPECT_TRUE(report.at(nlohmann::json::json_pointer(key)).is_null()) << key;
  }
}

TEST_F(Tools, InitGivesTheSameShaftAtAnyScaleWithOrWithoutACamera) {
  std::filesystem::create_directory("shots");
  const std::string name = "a \"b\" \\ é.exr";
  for (const float scale : {0.001F, 1.F, 1000.F}) {
    write_exr(name, {{"Y", 0.1F}, {"Z", 10 * scale}}, scale == 1 ? Attributes() : karma(scale));
    const Outcome outcome = run_tyndall("init '" + name + "' -o shots/new.toml --force");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.err.contains("has no camera"), scale == 1);
    ASSERT_EQ(run_tyndall("render shots/new.toml -o out.exr").err, "");
    const Image picture = read_color("out.exr");
    EXPECT_GT(picture.view().at(22, 15)[1], 0.2F) << scale;
    EXPECT_LT(picture.view().at(22, 15)[1], 0.6F) << scale;
    EXPECT_EQ(picture.view().at(60, 15)[1], 0.1F) << scale;
  }
}

TEST_F(Tools, InitOverwritesNothingUnaskedAndNamesWhatIsMissing) {
  EXPECT_THAT(run_tyndall("init plate.exr -o shot.toml").err, HasSubstr("shot.toml exists"));
  EXPECT_EQ(read_text("shot.toml"), kShot);
  write_exr("flat.exr", {{"R", 0}, {"G", 0}, {"B", 0}});
  EXPECT_THAT(run_tyndall("init flat.exr -o new.toml").err, HasSubstr("flat.exr has no depth channel"));
  EXPECT_FALSE(std::filesystem::exists("new.toml"));
  EXPECT_EQ(run_tyndall("init flat.exr --depth plate.exr -o new.toml").status, 0);
}

// The corner of a room, as the camera and a spot see it.
class Check : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    write_text("shot.toml", R"(world.up = "y"
plate = { image = "plate.exr", depth = { channel = "Z", kind = "z" } }
camera = { position = 0, target = [1, -0.5, -3], fov = 80 }
[[light]]
position = [-3, 3, -1]
target = [3, -2, -7]
fov = 70
shadow = { file = "map.exr", channel = "Z", kind = "z" }
)");
    write_exr("map.exr", {{"Z", 1}});
    const Shot shot = load();
    write_depth("plate.exr", Viewpoint(shot.scene()));
    write_depth("map.exr", Viewpoint(shot.scene().lights[0]));
  }

  static void write_depth(const std::string& path, const Viewpoint& view) {
    const auto depth = [&](int x, int y, bool radial) {
      const Double3 eye = view.point_at({0, 0, 0});
      const Double3 ray = view.point_at({1. * x, 1. * y, 1}) - eye;
      double z = 1e10;
      for (const double t : {(5 - eye.x) / ray.x, (-2 - eye.y) / ray.y, (-9 - eye.z) / ray.z})
        z = t > 0 ? std::min(z, t) : z;
      return static_cast<float>(radial ? z * length(ray) : z);
    };
    write_exr(path, {{"Y", 0}, {"Z", [&](int x, int y) { return depth(x, y, false); }}, {"radial", [&](int x, int y) {
                                                                                           return depth(x, y, true);
                                                                                         }}});
  }

  static std::vector<std::string> verdicts(const std::vector<std::string>& assignments) {
    return judge(load(assignments).scene());
  }
};

TEST_F(Check, FindsNothingWrongWithARightShot) {
  const Outcome outcome = run_tyndall("check shot.toml");
  EXPECT_EQ(outcome.err, "");
  EXPECT_THAT(outcome.out, HasSubstr("agrees with the depth pass at 100.0 %"));
  EXPECT_THAT(outcome.out, HasSubstr("verdict: nothing looks wrong"));
  EXPECT_GT(read_color("shot.check.png").width(), 1000);
  EXPECT_EQ(verdicts({"light.shadow={}"}).back(), "verdict: nothing looks wrong");
}

TEST_F(Check, NamesEachMistake) {
  EXPECT_THAT(verdicts({"plate.depth.channel=radial"}), Contains(HasSubstr("the depth pass looks like radial depth")));
  EXPECT_THAT(verdicts({"plate.depth.channel=radial", "light.shadow={}"}),
              Contains(HasSubstr("this looks like radial depth")));
  EXPECT_THAT(verdicts({"light.shadow.channel=radial"}), Contains(HasSubstr("the shadow map looks like radial depth")));
  EXPECT_THAT(verdicts({"light.shadow.kind=inverse"}), Contains(HasSubstr("the shadow map looks like planar depth")));
  EXPECT_THAT(verdicts({"light.fov=50"}), Contains(testing::ContainsRegex("fits a fov of about (69|70|71)")));
  EXPECT_THAT(verdicts({"light.position=[-3, 4, 0]"}), Contains(HasSubstr("check both matrices")));
}

TEST_F(Tools, CheckJudgesWhatIsPlacedOnALivePlate) {
  // A wall at 10 with a window 4 wide, and below it a step at 5.
  write_exr("plate.exr", {{"Y", 0}, {"Z", [](int, int y) { return y > 55 ? 1.F : 0.3F; }}});
  write_text("shot.toml", R"(plate.image = "plate.exr"
camera.fov = 90
anchor = [{ at = 0.5, distance = 10 }, { at = [0.5, 0.9], distance = 6.403 }, { at = [0.5, 0.125], distance = 12.5 }]
opening = [{ top_left = 0.4, top_right = [0.6, 0.4], bottom_right = 0.6, bottom_left = [0.4, 0.6], size = 4 }]
light = [{ type = "sun", in_picture = [0.5, 0], intensity = 20, shadow.resolution = 64 }]
)");
  const auto verdicts = [](const std::vector<std::string>& assignments) {
    const Shot shot = load(assignments);
    return judge(shot.scene(), judge_placement(shot));
  };
  EXPECT_THAT(run_tyndall("check shot.toml -o check.exr").out,
              testing::EndsWith("anchor[2]: the fitted depth puts it at 12.5, for its distance of 12.5\n"
                                "opening[0]: it is 4 wide and 4 high, at a depth of 10, on a wall at 10\n"
                                "light[0]: it shines from 45 degrees above level, toward the camera\n"
                                "verdict: nothing looks wrong\npicture: check.exr\n"));
  const auto is_wrong = [](const char* why) { return testing::AllOf(Contains(HasSubstr(why)), Contains(kMisaligned)); };
  EXPECT_THAT(verdicts({"anchor.2.distance=25"}), is_wrong("check each anchor"));
  EXPECT_THAT(verdicts({"opening.size=2"}), is_wrong("at a depth of 5, but its wall is at 10"));
  EXPECT_THAT(verdicts({"opening.top_left=[0.6, 0.4]", "opening.top_right=[0.8, 0.4]"}),
              is_wrong("meet at 45 degrees"));
  EXPECT_THAT(verdicts({"opening.color=0"}), is_wrong("adds no light that shows"));
}

TEST_F(Tools, AWedgeIsALabelledSheet) {
  const Outcome outcome = run_tyndall("render shot.toml -o sheet.exr --pass light --wedge 'light.color=[1,0,0],2,0'");
  ASSERT_EQ(outcome.err, "");
  const Image sheet = read_color("sheet.exr");
  for (int panel = 0; panel < 3; ++panel) {
    const int left = panel * sheet.width() / 3;
    EXPECT_NEAR(*sheet.view().at(left + 326, 326), (std::array{1, 2, 0}.at(panel)) * gathered(10), 5e-4);
    float ink = 0;
    for (int x = left; x < left + 200; ++x) ink += *sheet.view().at(x, 662);
    EXPECT_GT(ink, 10);
  }
  EXPECT_THAT(run_tyndall("render shot.toml -o sheet.exr --wedge light.fov=10,200").err,
              HasSubstr("--wedge light.fov=200: "));
}

}  // namespace
}  // namespace tyndall::io
