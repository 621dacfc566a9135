#include <cmath>

#include "fixture.h"
#include "io/camera/pose.h"

namespace tyndall::io {
namespace {

using testing::HasSubstr;

using Animated = InFolder;

Scene at(int frame, std::vector<std::string> assignments) {
  assignments.push_back("sequence.frames=" + std::to_string(frame));
  return load(assignments).scene();
}

TEST_F(Animated, KeysStepRampOrEaseAndHoldAtTheEnds) {
  const auto intensity = [](int frame, const std::string& how) {
    return at(frame, {"light.intensity={ keys = [[20, 8], [0, 0], [4, 8]] }", "light.intensity.interpolation=" + how})
        .lights[0]
        .intensity;
  };
  EXPECT_EQ(intensity(3, "step"), 0);
  EXPECT_EQ(intensity(4, "step"), 8);
  EXPECT_EQ(intensity(1, "linear"), 2);
  EXPECT_EQ(intensity(1, "smooth"), 1.25);
  EXPECT_EQ(intensity(9, "smooth"), 8);
  EXPECT_EQ(intensity(-5, "linear"), 0);
  EXPECT_EQ(intensity(99, "smooth"), 8);
  // Keys in a line are passed without slowing.
  EXPECT_NEAR(at(11, {"look.brightness={ keys = [[0, 0], [10, 1], [20, 2], [30, 3]], interpolation = 'smooth' }"})
                  .look.brightness,
              1.1, 1e-12);
}

TEST_F(Animated, EveryTypeOfValueCanBeKeyed) {
  const Scene scene =
      at(2, {"light.color={ keys = [[1, 0], [3, [1, 2, 4]]] }", "holdout.enabled={ keys = [[1, false], [3, true]] }",
             "light.type={ keys = [[1, 'sun'], [2, 'spot']] }", "render.steps={ keys = [[1, 0], [4, 10]] }",
             "medium.visibility={ keys = [[1, 10], [3, 20]] }"});
  EXPECT_EQ(scene.lights[0].color, (Color{0.5, 1, 2}));
  EXPECT_FALSE(scene.holdout.enabled);
  EXPECT_EQ(scene.lights[0].type, LightType::spot);
  EXPECT_EQ(scene.medium.visibility, 15);
}

TEST_F(Animated, MatricesTurnAsRigidBodies) {
  const Matrix matrix = at(1, {"light.matrix={ keys = [[0, [[1,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,0,1]]], "
                               "[3, [[0,0,2,6],[0,2,0,0],[-2,0,0,0],[0,0,0,1]]]] }"})
                            .lights[0]
                            .matrix;
  const Matrix expected = matrix_from_rotation({2, 0, 0}, {0, 30, 0}, RotationOrder::xyz);
  for (int i = 0; i < 16; ++i) EXPECT_NEAR(matrix[i / 4][i % 4], expected[i / 4][i % 4], 1e-12);
}

TEST_F(Animated, TimeAndDriftFollowTheFrame) {
  EXPECT_EQ(load().scene().time, 0);
  EXPECT_EQ(at(36, {}).time, 1.5);
  EXPECT_EQ(at(50, {"sequence.fps=25", "time=1"}).time, 3);
  EXPECT_EQ(at(50, {"time={ keys = [[0, 0], [100, 1]] }"}).time, 0.5);
  EXPECT_EQ(at(48, {"medium.noise.low.offset={ value = 1, drift = [0.5, 0, -1] }"}).medium.noise.low.offset,
            (Vector{2, 1, -1}));
}

TEST_F(Animated, TablesReadAsPeopleSaveThem) {
  const std::vector<std::string> keys = {"light.intensity={ table = 'é a.csv', column = 'key, left' }"};
  for (const char* table : {"frame,other,\"key, left\"\n1,0,1\n3,0,2.5\n",
                            "\xEF\xBB\xBF"
                            "Frame;other;Key, left\r\n1;0;1\r\n3;0,5;2,5\r\n;;\r\n",
                            "Lamp levels\n\nother\tkey, left\tframe\nx\t2.5\t3\ny\t1\t1.0",
                            "\"frame\",\"other\",\"key, left\"\r\"1\", \"0\", \"1\"\r\"3\",\"0\",\"2,5\"\r"}) {
    write_text("é a.csv", table);
    EXPECT_EQ(at(2, keys).lights[0].intensity, 1.75) << table;
  }
  write_text("curve.chan", "1 4\n3 6\n");
  EXPECT_EQ(at(2, {"light.intensity={ table = 'curve.chan' }"}).lights[0].intensity, 5);
  write_text("rgb.csv", "frame,b,g,r\n2,3,2,1\n");
  EXPECT_EQ(at(2, {"light.color={ table = 'rgb.csv', column = ['r', 'g', 'b'] }"}).lights[0].color, (Color{1, 2, 3}));
}

TEST_F(Animated, FaultsAreNamed) {
  const auto fault_in = [](const std::string& table, const std::string& column = "") {
    write_text("a.csv", table);
    return load_error({"sequence.frames=1", "light.intensity={ table = 'a.csv'" + column + " }"});
  };
  EXPECT_THAT(fault_in("frame,v\n1,2\n2,n/a\n"), HasSubstr("a.csv:3: \"n/a\" is not a number"));
  EXPECT_THAT(fault_in("frame,v\n1,2\n2,\n"), HasSubstr("a.csv:3: a value is missing"));
  EXPECT_THAT(fault_in("frame,v\n1,2,5\n"), HasSubstr("a.csv:2: has 3 values where 2"));
  EXPECT_THAT(fault_in("frame,v\n1,2\n1,3\n"), HasSubstr("frame 1 is on line 2 too"));
  EXPECT_THAT(fault_in("frame;v\n1;1.234\n2;0,5\n"), HasSubstr("decimal mark is not certain"));
  EXPECT_THAT(fault_in("frame,a,b\n1,2,3\n"), HasSubstr("choose by name with `column`"));
  EXPECT_THAT(fault_in("frame,a,b\n1,2,3\n", ", column = 'c'"), HasSubstr("its columns are a, b"));
  EXPECT_THAT(fault_in(std::string("\xFF\xFE"
                                   "1\0,\0",
                                   6)),
              HasSubstr("save it as UTF-8"));
  EXPECT_THAT(load_error({"light.fov={ keys = [1, 2] }"}), HasSubstr("list of [frame, value]"));
  EXPECT_THAT(load_error({"light.fov={ key = [[1, 2]] }"}), HasSubstr("an animation takes keys"));
  EXPECT_THAT(load_error({"light.fov={ keys = [[1, 'wide']] }"}), HasSubstr("must be a number"));
}

TEST_F(Animated, TheShutterSpreadsOnlyAMovingLight) {
  const auto lights = [](const std::string& last) {
    return at(2, {"light.type=spot", "light.intensity=6", "light.rotation=0", "sequence.shutter=0.5",
                  "light.position={ keys = [[1, [0, 0, -5]], [3, " + last + "]] }"})
        .lights;
  };
  EXPECT_EQ(lights("[0, 0, -5]").size(), 1);
  const std::vector<Light> fast = lights("[0, 0, -25]");
  EXPECT_GT(fast.size(), lights("[0, 0, -10]").size());
  const auto count = static_cast<double>(fast.size());
  for (std::size_t i = 0; i < fast.size(); ++i) {
    EXPECT_DOUBLE_EQ(fast[i].intensity, 6 / count);
    EXPECT_NEAR(fast[i].matrix[2][3], -12.5 - 5 * (static_cast<double>(i) + 0.5) / count, 1e-9);
  }
}

}  // namespace
}  // namespace tyndall::io
