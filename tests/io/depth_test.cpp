// Finding depth in a file, and bringing it to the plate.
#include <cmath>

#include "fixture.h"
#include "render/viewpoint.h"

namespace tyndall::io {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Depth = InFolder;

const std::string kUnnamed = "plate.depth={}";

Image light_pass(const std::string& options) {
  const Outcome outcome = run_tyndall("render shot.toml -o out.exr --pass light " + options);
  EXPECT_EQ(outcome.err, "");
  return read_color("out.exr");
}

TEST_F(Depth, IsFoundUnderEachRenderersName) {
  for (const std::string name : {"Z", "Pz", "depth.depth", "depth.z", "Depth.V", "View Layer.Depth.Z", "VRayZDepth.R",
                                 "FinalImageMovieRenderQueue_WorldDepth.R"}) {
    std::vector<Plane> planes = {{"Y", 0}, {"Normal.Z", 1}, {"character.Z", 2}, {"other.ZBack", 3}, {name, 7}};
    if (name.ends_with(".R"))
      planes.insert(planes.end(), {{replaced(name, ".R", ".G"), 7}, {replaced(name, ".R", ".A"), 1}});
    write_exr("a.exr", planes);
    EXPECT_EQ(read_depth("a.exr").pixels[0], 7) << name;
  }
  write_exr("a.exr", {{"Z", 7}, {"VRayZDepth.R", 0.5F}});
  EXPECT_EQ(read_depth("a.exr").pixels[0], 7);
  write_exr("a.exr", {{"Y", 0}, {"Normal.Z", 1}});
  EXPECT_THAT(error_from([] { read_depth("a.exr"); }), HasSubstr("has no depth channel"));
}

TEST_F(Depth, HasAKindOnlyWhereTheWriterLeavesNoDoubt) {
  const auto written_by = [](const char* attribute) {
    write_exr("plate.exr", {{"Y", 0}, {"Z", 10}}, {{attribute, {{}, "1"}}});
  };
  written_by("arnold/version");
  EXPECT_THAT(load({kUnnamed}).warnings({}), IsEmpty());
  written_by("comments");
  EXPECT_THAT(load({kUnnamed}).warnings({}), ElementsAre(HasSubstr("read as planar")));
  written_by("nuke/version");
  EXPECT_THAT(load_error({kUnnamed}), HasSubstr(R"(set `kind` to "inverse", "z" or "distance")"));
  written_by("vrayInfo/camera");
  EXPECT_THAT(load_error({kUnnamed}), HasSubstr(R"(set `kind` to "distance" or "z")"));
  EXPECT_THAT(load().warnings({}), IsEmpty());
}

TEST_F(Depth, IsSkyAtArnoldsFarClip) {
  write_exr("a.exr", {{"Z", [](int x, int) { return x == 0 ? 500.F : 499.F; }}},
            {{"arnold/camera/far_clip", {{500}, ""}}});
  EXPECT_EQ(read_depth("a.exr").pixels[0], INFINITY);
  EXPECT_EQ(read_depth("a.exr").pixels[1], 499);
}

TEST_F(Depth, ComesFromPositionsThatTheCameraSees) {
  const auto across = [](int x, int) { return static_cast<float>(x - kCentre) * 20 / kSide; };
  const auto up = [&](int, int y) { return -across(y, 0); };
  write_exr("plate.exr", {{"Y", 0}, {"P.X", across}, {"P.Y", up}, {"P.Z", -10}, {"N.X", 0}, {"N.Y", 0}, {"N.Z", 1}});
  EXPECT_NEAR(*light_pass("--set '" + kUnnamed + "'").view().at(kCentre, kCentre), gathered(10), 2e-4);
  EXPECT_THAT(load_error({"plate.depth={ kind = 'z' }"}), HasSubstr("P holds positions"));
  write_exr("plate.exr", {{"Y", 0}, {"P.X", across}, {"P.Y", up}, {"P.Z", 10}});
  EXPECT_THAT(load_error({kUnnamed}), HasSubstr("positions are not where this camera sees them"));
}

TEST_F(Depth, OfAnotherResolutionSnapsToThePlatesEdges) {
  // A dark disc at 2, before a bright floor whose depth rises down the frame.
  const auto on_disc = [](double x, double y) { return std::hypot(x - 30.2, y - 33.7) < 17; };
  const auto floor = [](double y) { return static_cast<float>(20 + y / 2); };
  write_exr("plate.exr", {{"Y", [&](int x, int y) { return on_disc(x + 0.5, y + 0.5) ? 0.05F : 0.6F; }}});
  for (const int side : {16, 32, 50, 130}) {
    const double scale = 1. * kSide / side;
    const auto depth = [&](int x, int y) {
      return on_disc((x + 0.5) * scale, (y + 0.5) * scale) ? 2 : floor((y + 0.5) * scale);
    };
    write_exr_parts("z.exr", {{{{"Z", depth}}, plain_frame(side, side)}});
    const Shot shot = load({"plate.depth.file=z.exr"}, Pass::light);
    const ImageView& snapped = shot.scene().plate.depth.image;
    ASSERT_EQ(snapped.width, kSide);
    for (int i = 0; i < kSide * kSide; ++i) {
      const int x = i % kSide;
      const int y = i / kSide;
      // Beside the edge, the floor's depth is that of a texel up to two away.
      ASSERT_NEAR(*snapped.at(x, y), on_disc(x + 0.5, y + 0.5) ? 2 : floor(y + 0.5), std::max(scale, 1.))
          << side << ": " << x << ", " << y;
    }
    EXPECT_NEAR(*snapped.at(1, 31), floor(31.5), 1e-3);
  }
}

TEST_F(Depth, FromADeepFileHoldsOutByCoverage) {
  const auto pixels = [](int x, int /*y*/) {
    if (x == kCentre) return std::vector<DeepSample>{{20, 1, 0.8F}, {2, 0.5F, 0.1F}};
    if (x == kCentre + 1) return std::vector<DeepSample>{{2, 0.25F}};
    if (x != kCentre - 1) return std::vector<DeepSample>(x > 0 ? 3 : 0, {10, 0.9999F});
    std::vector<DeepSample> smoke;
    for (int i = 1; i <= 200; ++i) smoke.push_back({0.1F * static_cast<float>(i), 0.01F});
    return smoke;
  };
  double through_smoke = std::pow(0.99, 200) * gathered(1000);
  for (int i = 1; i <= 200; ++i) through_smoke += std::pow(0.99, i - 1) * 0.01 * gathered(0.1 * i);

  for (const bool tiled : {false, true}) {
    write_deep_exr("plate.exr", pixels, tiled);
    const Image light = light_pass("");
    EXPECT_NEAR(*light.view().at(kCentre, kCentre), 0.041616, 2e-4);
    EXPECT_NEAR(*light.view().at(kCentre + 1, kCentre), 0.25 * gathered(2) + 0.75 * gathered(1000), 3e-4);
    EXPECT_NEAR(*light.view().at(kCentre - 1, kCentre), through_smoke, 0.02 * through_smoke);
    EXPECT_NEAR(*light.view().at(0, kSide - 1), gathered(1000), 4e-4);

    const Shot shot = load();
    const Plate& plate = shot.scene().plate;
    EXPECT_LE(plate.samples.size(), (2 + 2 + 4) * kSide);
    EXPECT_THAT(pixel(plate.image, kCentre, kSide - 1), ElementsAre(0.5, 0.5, 0.5, 1));
    EXPECT_EQ(Viewpoint(shot.scene()).depth(kCentre, 0), 2);
    EXPECT_EQ(Viewpoint(shot.scene()).depth(kCentre + 1, 0), kSkyDepth);
    EXPECT_EQ(run_tyndall("render shot.toml -o out.exr").err, "");
  }
}

TEST_F(Depth, InAnotherWindowLeavesOverscanAsAPlainRenderHasIt) {
  const std::string spot =
      "--set light.type=spot --set light.fov=150 --set 'light.position=[0,9,-5]' --set 'light.rotation=[-90,0,0]' ";
  const auto slope = [](int x, int y) { return 10 + static_cast<float>(x + y) / 20; };
  write_exr("plate.exr", {{"Y", 0}, {"Z", slope}});
  ASSERT_EQ(run_tyndall("render shot.toml -o plain.exr " + spot).err, "");
  const Frame frame = {{-8, -8, 81, 81}, {0, 0, kSide, kSide}};
  write_exr_parts("plate.exr", {{{{"Y", 0}}, frame}});
  write_exr_parts("z.exr", {{{{"Z", slope}}, {{-12, -9, 90, 85}, frame.display_window}}});
  ASSERT_EQ(run_tyndall("render shot.toml -o wide.exr --set plate.depth.file=z.exr " + spot).err, "");

  const Image plain = read_color("plain.exr");
  const Image wide = read_color("wide.exr");
  EXPECT_EQ(wide.frame.data_window, frame.data_window);
  EXPECT_EQ(wide.frame.display_window, frame.display_window);
  for (int i = 0; i < kSide * kSide; ++i) {
    const float expected = *plain.view().at(i % kSide, i / kSide);
    ASSERT_NEAR(*wide.view().at(i % kSide + 8, i / kSide + 8), expected, 0.005 * expected) << i;
  }
  EXPECT_GT(*wide.view().at(40, 0), *plain.view().at(kCentre, 0));
}

}  // namespace
}  // namespace tyndall::io
