#include <ImfChannelList.h>
#include <ImfStandardAttributes.h>

#include <array>
#include <cmath>

#include "fixture.h"
#include "io/image/output.h"

namespace tyndall::io {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using Exr = InFolder;
using Paths = std::vector<std::filesystem::path>;

std::vector<Plane> rgb(const std::string& prefix, float red, const std::vector<Plane>& others = {}) {
  std::vector<Plane> planes = {{prefix + "R", red}, {prefix + "G", 2}, {prefix + "B", 3}};
  planes.insert(planes.end(), others.begin(), others.end());
  return planes;
}

std::vector<float> corner(const Image& image) { return pixel(image.view(), 0, 0); }

TEST_F(Exr, FindsBlendersCombinedPassAndDepth) {
  write_exr("a.exr",
            rgb("View Layer.Combined.", 1,
                rgb("View Layer.DiffCol.", 9,
                    {{"View Layer.Combined.A", 0.5F}, {"View Layer.Depth.Z", 7}, {"View Layer.Normal.Z", 8}})));
  EXPECT_THAT(corner(read_color("a.exr")), ElementsAre(1, 2, 3, 0.5));
  EXPECT_THAT(corner(read_color("a.exr", "View Layer.DiffCol")), ElementsAre(9, 2, 3));
  EXPECT_THAT(corner(read_depth("a.exr")), ElementsAre(7));
}

TEST_F(Exr, PrefersChannelsOutsideAnyLayer) {
  write_exr("a.exr", rgb("", 1, rgb("beauty.", 9, {{"character.Z", 5}, {"depth.Z", 7}})));
  EXPECT_THAT(corner(read_color("a.exr")), ElementsAre(1, 2, 3));
  EXPECT_THAT(corner(read_depth("a.exr")), ElementsAre(7));
}

TEST_F(Exr, ListsTheCandidatesRatherThanGuess) {
  write_exr("a.exr", rgb("bg.Combined.", 1, rgb("fg.Combined.", 1, {{"bg.Depth.Z", 1}, {"fg.Depth.Z", 1}})));
  EXPECT_THAT(error_from([] { read_color("a.exr"); }), HasSubstr("set `layer` to one of bg.Combined, fg.Combined"));
  EXPECT_THAT(error_from([] { read_depth("a.exr"); }), HasSubstr("set `channel` to one of bg.Depth.Z, fg.Depth.Z"));
}

TEST_F(Exr, ReadsAcrossParts) {
  const Frame frame = ExrPart{}.frame;
  write_exr_parts("a.exr", {{rgb("", 1), frame, "C"}, {rgb("", 9), frame, "diffuse"}, {{{"Z", 7}}, frame, "depth"}});
  EXPECT_THAT(corner(read_color("a.exr")), ElementsAre(1, 2, 3));
  EXPECT_THAT(corner(read_color("a.exr", "diffuse")), ElementsAre(9, 2, 3));
  for (const char* channel : {"", "Z", "depth.Z"}) EXPECT_THAT(corner(read_depth("a.exr", channel)), ElementsAre(7));
}

TEST_F(Exr, SpreadsGreyOverRgb) {
  write_exr("a.exr", {{"Y", 0.25F}, {"A", 0.5F}});
  write_exr("b.exr", {{"A", 0.5F}});
  EXPECT_THAT(corner(read_color("a.exr")), ElementsAre(0.25, 0.25, 0.25, 0.5));
  EXPECT_THAT(corner(read_color("b.exr")), ElementsAre(0.5, 0.5, 0.5));
}

TEST_F(Exr, TakesTheGreatestHalfAsSkyInHalfDepthOnly) {
  write_exr("a.exr", {{"Y", 65504, Imf::HALF}, {"Z", 65504}});
  EXPECT_THAT(corner(read_depth("a.exr", "Y")), ElementsAre(INFINITY));
  EXPECT_THAT(corner(read_depth("a.exr", "Z")), ElementsAre(65504));
  EXPECT_THAT(corner(read_color("a.exr")), ElementsAre(65504, 65504, 65504));
}

TEST_F(Exr, KeepsEveryBitOfAFloatAndTheWindows) {
  Image image({{-2, -3, 1, 1}, {0, 0, 8, 8}, 1.5}, 4);
  image.pixels = {1.0F / 3, -1e-20F, 1e30F, 0.1F};
  write_outputs(Paths{"out.exr"}, image);
  const Image back = read_color("out.exr");
  EXPECT_EQ(back.pixels, image.pixels);
  EXPECT_EQ(back.frame.data_window, image.frame.data_window);
  EXPECT_EQ(back.frame.display_window, image.frame.display_window);
  EXPECT_EQ(back.frame.pixel_aspect, 1.5);
}

TEST_F(Exr, PassesOtherChannelsPartsAndMetadataThrough) {
  const Frame frame = {{-3, 2, 70, 40}, {0, 0, kSide, kSide}, 1.5};
  const auto ramp = [](int x, int y) { return 5 + static_cast<float>(x + 100 * y) / 7; };
  const std::vector<Plane> planes = {{"R", 1, Imf::HALF},    {"G", 1, Imf::HALF}, {"B", 1, Imf::HALF},
                                     {"A", 1.F / 3},         {"Z", ramp},         {"N.X", ramp, Imf::HALF},
                                     {"id", ramp, Imf::UINT}};
  write_exr_parts("plate.exr", {{{{"mask", ramp}}, frame, "first", {}, true},
                                {planes, frame, "beauty", {{"owner", {{}, "Zoë"}}}, true}});
  const std::string command = "render shot.toml -o out.exr --set plate.depth.channel=beauty.Z ";
  ASSERT_EQ(run_tyndall(command).err, "");
  const Imf::Header header = read_exr_header("out.exr");
  EXPECT_EQ(Imf::owner(header), "Zoë");
  EXPECT_EQ(header.dataWindow(), read_exr_header("plate.exr").dataWindow());
  EXPECT_EQ(header.pixelAspectRatio(), 1.5);
  for (const Plane& plane : planes) {
    EXPECT_EQ(header.channels()[plane.name].type, plane.type) << plane.name;
    const bool lit = plane.name == "R" || plane.name == "G" || plane.name == "B";
    EXPECT_EQ(read_exr_bytes("out.exr", plane.name) == read_exr_bytes("plate.exr", plane.name, 1), !lit) << plane.name;
  }
  EXPECT_EQ(read_exr_header("out.exr", 1).tileDescription().mode, Imf::MIPMAP_LEVELS);
  EXPECT_TRUE(read_exr_bytes("out.exr", "mask", 1) == read_exr_bytes("plate.exr", "mask", 0));

  ASSERT_EQ(run_tyndall(command + "--set output.passthrough=false").status, 0);
  EXPECT_EQ(ImageFile("out.exr").parts().size(), 1);
  EXPECT_EQ(read_exr_header("out.exr").channels().findChannel("Z"), nullptr);
}

TEST_F(Exr, WritesTheCompositeOutsideAnyLayer) {
  const std::string command = "render shot.toml -o out.exr --set plate.layer=fg --set light.intensity=0";
  write_exr("plate.exr", rgb("fg.", 9, {{"Z", 10}}));
  ASSERT_EQ(run_tyndall(command).err, "");
  EXPECT_THAT(corner(read_color("out.exr", "rgba")), ElementsAre(9, 2, 3));
  EXPECT_EQ(read_exr_header("out.exr").channels().findChannel("fg.R"), nullptr);
  write_exr("plate.exr", rgb("", 1, rgb("fg.", 9, {{"Z", 10}})));
  ASSERT_EQ(run_tyndall(command).err, "");
  for (const char* layer : {"rgba", "fg"}) EXPECT_THAT(corner(read_color("out.exr", layer)), ElementsAre(9, 2, 3));
}

TEST_F(Exr, KeepsEveryBitOfAPixelThatGetsNoLight) {
  const auto odd = [](int x, int /*y*/) {
    return std::array{NAN, -NAN, INFINITY, -INFINITY, -0.F, -2.5F, 6e-8F, 65504.F, 0.1F}.at(x % 9);
  };
  for (const Imf::PixelType type : {Imf::HALF, Imf::FLOAT}) {
    write_exr("plate.exr", {{"R", odd, type}, {"G", odd, type}, {"B", odd, type}, {"A", odd, type}, {"Z", 10}});
    // A beam across the bottom of the frame.
    ASSERT_EQ(
        run_tyndall("render shot.toml -o out.exr --set light.type=spot --set light.fov=10 --set light.intensity=99 "
                    "--set 'light.position=[9,-3,-5]' --set 'light.rotation=[0,90,0]'")
            .err,
        "");
    for (const char* channel : {"R", "G", "B"}) {
      const std::string before = read_exr_bytes("plate.exr", channel);
      const std::string after = read_exr_bytes("out.exr", channel);
      EXPECT_TRUE(before.substr(0, before.size() / 2) == after.substr(0, before.size() / 2));
      EXPECT_FALSE(before == after);
    }
    EXPECT_TRUE(read_exr_bytes("plate.exr", "A") == read_exr_bytes("out.exr", "A"));
  }
}

TEST_F(Exr, NeverOverflowsAHalf) {
  Image image({{0, 0, 1, 1}, {0, 0, 1, 1}}, 3);
  image.pixels = {1e6F, -1e6F, 0.5F};
  image.encoding.bits = 16;
  write_outputs(Paths{"out.exr"}, image);
  EXPECT_EQ(read_exr_header("out.exr").channels()["R"].type, Imf::HALF);
  EXPECT_THAT(read_color("out.exr").pixels, ElementsAre(65504, -65504, 0.5));
}

TEST_F(Exr, ChangesNoOutputUnlessAllAreWritten) {
  write_text("out.exr", "earlier");
  const Image image = read_color("plate.exr");
  const auto listing = folder_listing();
  const std::string error = error_from([&] { write_outputs(Paths{"out.exr", "gone/out.exr"}, image); });
  EXPECT_THAT(error, HasSubstr("cannot write gone/out.exr"));
  EXPECT_EQ(read_text("out.exr"), "earlier");
  EXPECT_EQ(folder_listing(), listing);
}

TEST_F(Exr, ReplacesAnOutputRatherThanWriteIntoIt) {
  write_text("out.exr", "earlier");
  std::filesystem::create_hard_link("out.exr", "held");
  std::filesystem::create_symlink("out.exr", "latest.exr");
  write_outputs(Paths{"latest.exr"}, read_color("plate.exr"));
  EXPECT_EQ(read_text("held"), "earlier");
  EXPECT_TRUE(std::filesystem::is_symlink("latest.exr"));
  EXPECT_THAT(corner(read_color("out.exr")), ElementsAre(0.25, 0.5, 0.75));
}

}  // namespace
}  // namespace tyndall::io
