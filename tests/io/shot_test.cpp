#include "fixture.h"

namespace tyndall::io {
namespace {

using testing::ElementsAre;

using ShotFileTest = InFolder;

TEST_F(ShotFileTest, FillsTheSceneAndLeavesOtherDefaults) {
  write_text("shot.toml", std::string(kShot) + R"(color = [1, 0.5, 0.25]
shape = "round"
shadow = { file = "plate.exr", kind = "inverse" }
cookie = { file = "plate.exr", strength = 0.5 }
[render]
method = "march"
steps = 32.0
)");
  const Shot shot = load();
  EXPECT_EQ(shot.scene().camera.focal, 18);
  EXPECT_EQ(shot.scene().medium.extinction, 0.1);
  EXPECT_EQ(shot.scene().medium.albedo, Medium{}.albedo);
  EXPECT_EQ(shot.settings().method, Method::march);
  EXPECT_EQ(shot.settings().steps, 32);
  EXPECT_THAT(pixel(shot.scene().plate.image, 1, 2), ElementsAre(0.25, 0.5, 0.75));
  EXPECT_THAT(pixel(shot.scene().plate.depth.image, 1, 2), ElementsAre(10));
  EXPECT_THAT(std::vector(shot.inputs().begin(), shot.inputs().end()), ElementsAre("plate.exr", "shot.toml"));

  const Light& light = shot.scene().lights.at(0);
  EXPECT_EQ(light.type, LightType::sun);
  EXPECT_EQ(light.shape, Shape::round);
  EXPECT_EQ(light.matrix[1][3], 5);
  EXPECT_EQ(light.color, (Color{1, 0.5, 0.25}));
  EXPECT_EQ(light.shadow.kind, DepthKind::inverse);
  EXPECT_EQ(light.cookie.strength, 0.5);
  EXPECT_THAT(pixel(light.shadow.image, 3, 4), ElementsAre(10));
  EXPECT_THAT(pixel(light.cookie.image, 3, 4), ElementsAre(0.25, 0.5, 0.75));
}

TEST_F(ShotFileTest, ReadsWhatWindowsSaves) {
  std::string text = "\xEF\xBB\xBF";
  for (const char letter : std::string(kShot)) text += letter == '\n' ? "\r\n" : std::string(1, letter);
  write_text("shot.toml", text);
  EXPECT_EQ(load().scene().lights.at(0).name, "key");
}

TEST_F(ShotFileTest, FindsImagesFromItsOwnFolder) {
  std::filesystem::create_directory("élan vital");
  write_text("élan vital/shot.toml", kShot);
  write_exr("élan vital/plate.exr", {{"R", 1}, {"G", 1}, {"B", 1}, {"Z", 3}});
  const Shot shot("élan vital/shot.toml", Pass::composite);
  EXPECT_THAT(pixel(shot.scene().plate.depth.image, 0, 0), ElementsAre(3));
}

TEST_F(ShotFileTest, NeedsNoPlateForTheLightPass) {
  write_text("shot.toml", replaced(kShot, "image = \"plate.exr\"", ""));
  const Shot shot = load({}, Pass::light);
  EXPECT_TRUE(shot.scene().plate.image.empty());
  EXPECT_EQ(shot.make_output().width(), kSide);
}

TEST_F(ShotFileTest, AlignsDepthWithThePlateByTheirWindows) {
  const Rect display = {0, 0, kSide, kSide};
  write_exr_parts("plate.exr", {{{{"Y", 1}}, {{-8, -4, 81, 73}, display, 2}}});
  const auto coordinates = [](int x, int y) { return static_cast<float>(1000 * x + y); };
  write_exr_parts("depth.exr", {{{{"Z", coordinates}}, {{10, 20, 100, 5}, display}}});

  const Shot shot = load({"plate.depth.file=depth.exr"});
  const Plate& plate = shot.scene().plate;
  EXPECT_EQ(plate.display_window, (Rect{8, 4, kSide, kSide}));
  EXPECT_EQ(plate.pixel_aspect, 2);
  EXPECT_EQ(*plate.depth.image.at(18, 24), coordinates(10, 20));
  EXPECT_EQ(*plate.depth.image.at(80, 28), coordinates(72, 24));
  EXPECT_EQ(*plate.depth.image.at(17, 24), 0);
  EXPECT_EQ(*plate.depth.image.at(18, 29), 0);
}

TEST_F(ShotFileTest, TakesAShadowMapOverItsDisplayWindow) {
  write_exr_parts("map.exr", {{{{"Z", 7}}, {{2, 1, 20, 2}, {0, 0, 8, 4}}}});
  const Shot shot = load({"light.shadow.file=map.exr"});
  const ImageView& map = shot.scene().lights.at(0).shadow.image;
  EXPECT_EQ(map.width, 8);
  EXPECT_EQ(map.height, 4);
  EXPECT_EQ(*map.at(2, 1), 7);
  EXPECT_EQ(*map.at(1, 1), 0);
}

class Set : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    const std::string shot = kShot;
    const std::string light = shot.substr(shot.find("[[light]]"));
    write_text("shot.toml", shot + "cookie = { file = \"plate.exr\" }\n" + replaced(light, "key", "key.001"));
  }

  static std::vector<double> intensities(const std::vector<std::string>& assignments) {
    const Shot shot = load(assignments);
    return {shot.scene().lights.at(0).intensity, shot.scene().lights.at(1).intensity};
  }
};

TEST_F(Set, AddressesLightsByNameByIndexOrAll) {
  EXPECT_THAT(intensities({"light.key.intensity=5"}), ElementsAre(5, 1));
  EXPECT_THAT(intensities({"light.key.001.intensity=5"}), ElementsAre(1, 5));
  EXPECT_THAT(intensities({"light.1.intensity=5"}), ElementsAre(1, 5));
  EXPECT_THAT(intensities({"light[0].intensity=5"}), ElementsAre(5, 1));
  EXPECT_THAT(intensities({"light.intensity=5", "light.0.intensity = 2"}), ElementsAre(2, 5));
}

TEST_F(Set, TakesEveryKindOfValue) {
  const Shot shot = load({"medium.extinction=.5", "medium.far=inf", "medium.albedo=0.5", "light.color=[1, 0, .5]",
                          "light.type=spot", "render.method=\"march\"", "light.cookie.strength=0.25",
                          "camera.matrix=[[1,0,0,7],[0,1,0,0],[0,0,1,0],[0,0,0,1]]"});
  const Scene& scene = shot.scene();
  EXPECT_EQ(scene.medium.extinction, 0.5);
  EXPECT_EQ(scene.medium.far, Medium{}.far);
  EXPECT_EQ(scene.medium.albedo, (Color{0.5, 0.5, 0.5}));
  EXPECT_EQ(scene.camera.matrix[0][3], 7);
  EXPECT_EQ(scene.lights.at(1).color, (Color{1, 0, 0.5}));
  EXPECT_EQ(scene.lights.at(1).type, LightType::spot);
  EXPECT_EQ(scene.lights.at(0).cookie.strength, 0.25);
  EXPECT_EQ(shot.settings().method, Method::march);
}

TEST_F(Set, ReplacesAndRemovesImages) {
  write_exr("other.exr", {{"depth.Z", 4}});
  const Shot shot = load({R"(plate.depth={ file = "other.exr" })", "light.key.cookie={}"});
  EXPECT_EQ(*shot.scene().plate.depth.image.at(0, 0), 4);
  EXPECT_TRUE(shot.scene().lights.at(0).cookie.image.empty());
}

}  // namespace
}  // namespace tyndall::io
