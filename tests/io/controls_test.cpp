// The controls in a shot file, and on the command line.
#include "fixture.h"

namespace tyndall::io {
namespace {

using Controls = InFolder;

constexpr const char* kVolumes = R"(
[[volume]]
name = "mist"
shape = "sphere"
center = [1, -2, 3]
size = 4
rotation = [0, 90, 0]
softness = 0.5
density = 2

[[volume]]
clear = 1
)";

TEST_F(Controls, VolumesAreReadInOrder) {
  write_text("shot.toml", std::string(kShot) + kVolumes);
  const std::vector<Volume> volumes = load().scene().volumes;
  ASSERT_EQ(volumes.size(), 2);
  EXPECT_EQ(volumes[0].name, "mist");
  EXPECT_EQ(volumes[0].shape, VolumeShape::sphere);
  EXPECT_EQ(volumes[0].center, (Vector{1, -2, 3}));
  EXPECT_EQ(volumes[0].size, (Vector{4, 4, 4}));
  EXPECT_EQ(volumes[0].rotation, (Vector{0, 90, 0}));
  EXPECT_EQ(volumes[0].softness, 0.5);
  EXPECT_EQ(volumes[0].density, 2);
  EXPECT_EQ(volumes[1].shape, VolumeShape::box);
  EXPECT_EQ(volumes[1].clear, 1);
}

TEST_F(Controls, SetReachesAVolumeByNameOrIndexOrAllOfThem) {
  write_text("shot.toml", std::string(kShot) + kVolumes);
  const std::vector<Volume> volumes =
      load({"volume.mist.density=5", "volume.1.center=[7, 8, 9]", "volume[1].shape=sphere", "volume.softness=1"})
          .scene()
          .volumes;
  ASSERT_EQ(volumes.size(), 2);
  EXPECT_EQ(volumes[0].density, 5);
  EXPECT_EQ(volumes[1].density, 0);
  EXPECT_EQ(volumes[0].center, (Vector{1, -2, 3}));
  EXPECT_EQ(volumes[1].center, (Vector{7, 8, 9}));
  EXPECT_EQ(volumes[1].shape, VolumeShape::sphere);
  EXPECT_EQ(volumes[0].softness, 1);
  EXPECT_EQ(volumes[1].softness, 1);
}

constexpr const char* kBeams = R"(
[billboards]
blend = "alpha"
fade = { depth = 2 }
stripes = { file = "stripes.exr" }

[[beam]]
name = "chest"
position = [1, 2, -5]
width = 3

[dust]
sparkles = 500
)";

TEST_F(Controls, BillboardsAreReadWithTheirStripes) {
  write_exr("stripes.exr", {{"R", 0.25F}, {"G", 0.F}, {"B", 0.F}});
  write_text("shot.toml", std::string(kShot) + kBeams);
  const Shot shot = load({"beam.chest.light=key", "bloom.strength=0.5"});
  const Scene& scene = shot.scene();
  EXPECT_EQ(scene.billboards.blend, Blend::alpha);
  EXPECT_EQ(scene.billboards.fade.depth, 2);
  EXPECT_EQ(*scene.billboards.stripes.image.at(1, 1), 0.25);
  ASSERT_EQ(scene.beams.size(), 1);
  EXPECT_EQ(scene.beams[0].position, (Vector{1, 2, -5}));
  EXPECT_EQ(scene.beams[0].width, 3);
  EXPECT_EQ(scene.beams[0].light, "key");
  EXPECT_EQ(scene.dust.sparkles, 500);
  EXPECT_EQ(scene.bloom.strength, 0.5);
}

TEST_F(Controls, BadBillboardsAreNamed) {
  const auto says = [](const std::string& assignment, const char* words) {
    return load_error({assignment}).contains(words);
  };
  EXPECT_TRUE(says("billboards.light=moon", "billboards.light: no light or group is named \"moon\""));
  EXPECT_TRUE(says("billboards.stripes.file=none.exr", "billboards.stripes.file: "));
  EXPECT_TRUE(says("dust.threshold=[1, 0.5]", "dust.threshold: must have the lesser number first"));
  write_text("shot.toml", std::string(kShot) + "[[beam]]\nwidth = 1\n");
  EXPECT_TRUE(says("time=0", "beam[0].position: is missing"));
}

TEST_F(Controls, ASwitchIsTrueOrFalse) {
  EXPECT_TRUE(load().scene().holdout.enabled);
  EXPECT_FALSE(load({"holdout.enabled=false"}).scene().holdout.enabled);
  write_text("shot.toml", std::string(kShot) + "[holdout]\nenabled = false\n");
  EXPECT_FALSE(load().scene().holdout.enabled);
  EXPECT_TRUE(load({"holdout.enabled=true"}).scene().holdout.enabled);
}

TEST_F(Controls, OfVisibilityAndExtinctionTheCommandLinesWins) {
  EXPECT_EQ(load().scene().medium.visibility, std::nullopt);
  EXPECT_EQ(load({"medium.visibility=50"}).scene().medium.visibility, 50);
  write_text("shot.toml", replaced(kShot, "extinction = 0.1", "visibility = 80"));
  EXPECT_EQ(load().scene().medium.visibility, 80);
  const Medium medium = load({"medium.extinction=0.3"}).scene().medium;
  EXPECT_EQ(medium.visibility, std::nullopt);
  EXPECT_EQ(medium.extinction, 0.3);
}

TEST_F(Controls, NoiseIsReadAsTheModelWritesIt) {
  write_text("shot.toml", std::string(kShot) + R"(
[medium.noise]
low = { scale = 0.5, strength = 1, offset = [1, 2, 3] }
high = { scale = 0.05, strength = 0.5 }
)");
  const Shot shot = load({"time=2", "medium.noise.wind=[0, -1, 0]"});
  const Noise& noise = shot.scene().medium.noise;
  EXPECT_EQ(noise.low.scale, 0.5);
  EXPECT_EQ(noise.low.offset, (Vector{1, 2, 3}));
  EXPECT_EQ(noise.high.strength, 0.5);
  EXPECT_EQ(noise.wind, (Vector{0, -1, 0}));
  EXPECT_EQ(shot.scene().time, 2);
}

}  // namespace
}  // namespace tyndall::io
