// Every way of giving a camera or a light, against one that is known.
#include <ImathMatrix.h>

#include <cmath>

#include "fixture.h"
#include "io/camera/pose.h"
#include "render/viewpoint.h"

namespace tyndall::io {
namespace {

using Imath::M44d;
using testing::HasSubstr;

// Camera to world for row vectors, looking down -Z: at (1, 2, 3), turned 10, 20 and 30 degrees about X, Y and Z in
// turn.
const M44d kPose =
    M44d().setEulerAngles(Imath::V3d(10, 20, 30) * kRadians) * M44d().setTranslation(Imath::V3d(1, 2, 3));

M44d scaled(double x, double y, double z) { return M44d().setScale(Imath::V3d(x, y, z)); }
Attribute stored(const M44d& m) { return {{m.getValue(), m.getValue() + 16}, ""}; }
Attribute text(const std::string& words) { return {{}, words}; }

const M44d kView = (scaled(1, 1, -1) * kPose).inverse();  // looks down +Z
const M44d kLens(2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1.01, 1, 0, 0, -0.1, 0);

Attributes matrices(const M44d& view, const M44d& lens, const char* name = "worldToNDC") {
  return {{"worldToCamera", stored(view)}, {name, stored(view * lens)}};
}

void expect_pose(const Matrix& matrix, const M44d& expected = kPose) {
  for (int i = 0; i < 16; ++i) EXPECT_NEAR(matrix[i % 4][i / 4], expected[i / 4][i % 4], 1e-5) << i;
}

class Cameras : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    write_text("shot.toml", "[plate]\nimage = 'plate.exr'\ndepth.kind = 'z'\n[[light]]\nposition = 0\nrotation = 0\n");
  }

  static void write_plate(const Attributes& attributes) { write_exr("plate.exr", {{"Y", 0}, {"Z", 10}}, attributes); }

  static void expect_known_camera(const Attributes& attributes) {
    write_plate(attributes);
    const Camera camera = load().scene().camera;
    expect_pose(camera.matrix);
    EXPECT_NEAR(camera.focal / camera.aperture, 1, 1e-5);
    EXPECT_EQ(camera.film.shift, Pair{});
    EXPECT_EQ(camera.film.scale, (Pair{1, 1}));
    EXPECT_EQ(camera.film.roll, 0);
  }
};

TEST_F(Cameras, ComeFromEveryKindOfMatrixPair) {
  const std::map<std::string, Attributes> headers = {
      {"Karma, RenderMan, Arnold 5", matrices(kView, kLens)},
      {"Arnold 7", matrices(kView, kLens, "worldToScreen")},
      {"Mantra", matrices(kView, {2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1e-4, -1, 0, 0, -1e-7, 0})},
      {"negated", matrices(kView, kLens * -1)},
      {"down -Z", matrices(kPose.inverse(), scaled(1, 1, -1) * kLens)},
      {"scaled", matrices(kView * scaled(5, 5, 5), kLens)},
      {"0 to 1, y down", matrices(kView, {1, 0, 0, 0, 0, -1, 0, 0, 0.5, 0.5, 1, 1, 0, 0, -0.1, 0})}};
  for (const auto& [name, attributes] : headers) {
    SCOPED_TRACE(name);
    expect_known_camera(attributes);
  }
}

TEST_F(Cameras, ComeFromVRayByItsHost) {
  const Attribute fov = {{fov_of(1)}, ""};
  const M44d from_maya = M44d(1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1) * kPose;
  const Attribute maya = text("Version of V-Ray for Maya 3.60.05");
  expect_known_camera({{"cameraTransform", stored(from_maya)}, {"cameraFov", fov}, {"vrayInfo/vrayversion", maya}});
  expect_known_camera({{"worldToCamera", stored(from_maya)}, {"cameraFov", fov}, {"vrayInfo/vrayversion", maya}});
  expect_known_camera({{"cameraTransform", stored(kPose)}, {"cameraFov", fov}, {"vrayInfo/filename", text("a.max")}});

  write_plate({{"cameraTransform", stored(kPose)}, {"cameraFov", fov}});
  EXPECT_THAT(load_error(), HasSubstr("set world.up"));
  expect_pose(load({"world.up=z"}).scene().camera.matrix);
}

TEST_F(Cameras, ComeFromRedshift) {
  for (const double fov : {fov_of(1), fov_of(1) * kRadians}) {
    expect_known_camera({{"rs/camera/transform", stored(kView.inverse())}, {"rs/camera/fov", {{fov}, ""}}});
  }
}

TEST_F(Cameras, ComeFromUnreal) {
  const auto pose_of = [](const char* pitch, const char* yaw, const char* roll) {
    write_plate({{"unreal/camera/curPos/x", text("100.5")},
                 {"unreal/camera/curPos/y", text("-2")},
                 {"unreal/camera/curPos/z", text("3")},
                 {"unreal/camera/curRot/pitch", text(pitch)},
                 {"unreal/camera/curRot/yaw", text(yaw)},
                 {"unreal/camera/curRot/roll", text(roll)},
                 {"unreal/camera/FinalImage/fov", text("90.000000")}});
    return load().scene().camera.matrix;
  };
  const double c = std::sqrt(0.75);
  // Rows are right, up and back. Yaw turns right, pitch looks up, and roll lowers the right side.
  expect_pose(pose_of("0", "0", "0"), {0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 0, 100.5, -2, 3, 1});
  expect_pose(pose_of("30", "90", "0"), {-1, 0, 0, 0, 0, -0.5, c, 0, 0, -c, -0.5, 0, 100.5, -2, 3, 1});
  expect_pose(pose_of("0", "0", "30"), {0, c, -0.5, 0, 0, 0.5, c, 0, -1, 0, 0, 0, 100.5, -2, 3, 1});
  const Shot aimed = load({"light.target=[1, 0, 0]"});
  expect_pose(aimed.scene().lights[0].matrix, {0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 0, 0, 0, 0, 1});
  EXPECT_NEAR(aimed.scene().camera.focal, 18, 1e-9);
}

TEST_F(Cameras, SeeWhatTheHeadersProjectionSees) {
  const M44d film = M44d().setEulerAngles(Imath::V3d(0, 0, 0.2)) * scaled(1, 1.4, 1) *
                    M44d().setTranslation(Imath::V3d(0.3, -0.1, 0));
  const Frame frame = {{-4, -2, 48, 24}, {0, 0, 40, 20}, 1.5};
  for (const M44d& lens : {kLens * film, scaled(0.25, 0.25, 0.01) * film}) {
    write_exr_parts("plate.exr", {{{{"Y", 0}, {"Z", 10}}, frame, "main", matrices(kView, lens)}});
    const Shot shot = load({"light.from=plate.exr", "light.0.shadow={ file = 'plate.exr', kind = 'z' }"}, Pass::light);
    const Light& light = shot.scene().lights[0];
    EXPECT_EQ(light.type, lens[2][3] == 0 ? LightType::sun : LightType::spot);
    const Imath::V3d point = Imath::V3d(1, 0.5, -7) * kPose;
    const Imath::V3d ndc = point * (kView * lens);
    for (const auto& [view, margin] : {std::pair(Viewpoint(shot.scene()), 2), std::pair(Viewpoint(light), 0)}) {
      const Double3 place = view.place_of({point.x, point.y, point.z});
      EXPECT_NEAR(place.x, 2 * margin + 20 * (1 + ndc.x) - 0.5, 1e-3);
      EXPECT_NEAR(place.y, margin + 10 * (1 - ndc.y) - 0.5, 1e-3);
      EXPECT_NEAR(place.z, 7, 1e-4);
    }
  }
}

TEST_F(Cameras, AskForALensThatTheHeaderLacks) {
  write_plate(matrices(kView, {}));
  EXPECT_THAT(load_error(), HasSubstr("camera.focal: is missing, and plate.exr has a camera but no lens"));
  const Camera camera = load({"camera.fov=90"}).scene().camera;
  expect_pose(camera.matrix);
  EXPECT_NEAR(camera.focal, 18, 1e-9);
}

TEST_F(Cameras, AreFoundOnAnyPartAndYieldToATypedOne) {
  const Frame frame = ExrPart{}.frame;
  write_exr_parts("plate.exr", {{{{"mask", 0}}, frame, "a", matrices(kView, kLens)},
                                {{{"R", 0}, {"G", 0}, {"B", 0}}, frame, "b"},
                                {{{"depth.depth", 1}}, frame, "c"}});
  expect_pose(load().scene().camera.matrix);
  const Camera typed = load({"camera.matrix=[[1,0,0,0],[0,1,0,0],[0,0,1,0],[0,0,0,1]]"}).scene().camera;
  EXPECT_EQ(typed.matrix, kIdentity);
  EXPECT_EQ(typed.focal, Camera{}.focal);
}

TEST_F(Cameras, AreTypedAsAPositionWithARotationOrATarget) {
  const auto with = [](std::vector<std::string> keys) {
    keys.insert(keys.end(), {"camera.position=[1, 2, 3]", "camera.focal=35"});
    return keys;
  };
  expect_pose(load(with({"camera.rotation=[10, 20, 30]", "camera.rotation_order=xyz"})).scene().camera.matrix);
  const auto turn = [](double x, double y, double z) { return M44d().setEulerAngles(Imath::V3d(x, y, z) * kRadians); };
  const M44d move = M44d().setTranslation(Imath::V3d(1, 2, 3));
  expect_pose(load(with({"camera.rotation=[10, 20, 30]", "camera.rotation_order=zxy"})).scene().camera.matrix,
              turn(0, 0, 30) * turn(10, 0, 0) * turn(0, 20, 0) * move);
  expect_pose(load(with({"camera.target=[0, 2, 3]", "world.up=y"})).scene().camera.matrix, turn(0, 90, 0) * move);
  expect_pose(load(with({"camera.target=[1, 9, 3]", "world.up=z"})).scene().camera.matrix, turn(90, 0, 0) * move);
  expect_pose(load(with({"camera.target=[1, 2, 0]", "world.up=z"})).scene().camera.matrix, move);

  EXPECT_THAT(load_error(with({"camera.rotation=[10, 20, 0]"})), HasSubstr("camera.rotation_order: is missing"));
  EXPECT_THAT(load_error(with({"camera.target=0"})), HasSubstr("set world.up"));
  EXPECT_THAT(load_error(with({"camera.target=[1, 2, 3]"})), HasSubstr("same as the position"));
  EXPECT_THAT(load_error(with({"camera.target=0", "camera.rotation=0"})), HasSubstr("keep one"));
  EXPECT_THAT(load_error(with({})), HasSubstr("needs a target or a rotation"));
}

TEST_F(Cameras, ComeFromAChanFileAsPeopleSaveIt) {
  const std::vector<std::string> keys = {"camera.from=é a.chan", "camera.rotation_order=xyz", "sequence.frames=2",
                                         "light.from=é a.chan", "light.rotation_order=xyz"};
  for (const char* chan :
       {"1 0 0 0 0 0 0 40\n2 1 2 3 10 20 30 90\n",
        "\xEF\xBB\xBF# camera\r\n1\t0\t0\t0\t0\t0\t0\t40\r\n\r\n  2.0\t1  2.0 3e0\t10\t20\t+30\t90 \r\n",
        "1 0,0 0 0 0 0 0 40\n2 1,0 2,0 3,0 10 20 30 90,0"}) {
    write_text("é a.chan", chan);
    const Shot shot = load(keys);
    expect_pose(shot.scene().camera.matrix);
    expect_pose(shot.scene().lights[0].matrix);
    EXPECT_NEAR(shot.scene().camera.focal, 18, 1e-9);
    EXPECT_NEAR(shot.scene().lights[0].fov, 90, 1e-9);
  }
  EXPECT_THAT(load_error({keys[0]}), HasSubstr("set `rotation_order`"));
  EXPECT_THAT(load_error({keys[0], keys[1], "sequence.frames=1001"}), HasSubstr("runs from frame 1 to 2"));
  write_text("é a.chan", "2 1 2 3 10 20 30\n");
  EXPECT_THAT(load_error(keys), HasSubstr("camera.focal: is missing"));
  write_text("é a.chan", "1 0.5\n2 0.7\n");
  EXPECT_THAT(load_error(keys), HasSubstr("has 2 columns"));
}

using Lenses = InFolder;

TEST_F(Lenses, ThatAreLeftToTheDefaultAreNamed) {
  EXPECT_THAT(load().warnings({}), testing::IsEmpty());
  write_text("shot.toml", replaced(kShot, "focal = 18", "") + "shadow = { file = 'plate.exr', kind = 'z' }");
  EXPECT_THAT(load().warnings({}), testing::ElementsAre(HasSubstr("camera has the default lens; set its focal or fov"),
                                                        HasSubstr("light[0] has the default lens; set its width")));
  EXPECT_THAT(load({"camera.fov=90", "light.width=10"}).warnings({}), testing::IsEmpty());
}

}  // namespace
}  // namespace tyndall::io
