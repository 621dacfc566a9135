// The real program, on shots whose answers have a closed form.
#include <ImfChannelList.h>

#include <cmath>

#include "fixture.h"

namespace tyndall::io {
namespace {

using testing::ContainsRegex;
using testing::Each;
using testing::FloatNear;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Pointwise;

using Command = InFolder;

// A ray's length for each unit of planar depth.
float stretch(int x, int y) {
  return static_cast<float>(std::hypot(x - kCentre, y - kCentre, kSide / 2.0) * 2 / kSide);
}

auto is_close_to(float value) { return FloatNear(value, 0.005F * value); }

Image render(const std::string& options) {
  const Outcome outcome = run_tyndall("render shot.toml -o out.exr " + options);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  return read_color("out.exr");
}

TEST_F(Command, WritesTheLightPassAsFloatRgb) {
  write_exr("plate.exr", {{"Y", 1, Imf::HALF}, {"A", 1, Imf::HALF}, {"Z", 10}});
  const Image light = render("--pass light");
  EXPECT_EQ(light.channels, 3);
  EXPECT_EQ(read_exr_header("out.exr").channels()["R"].type, Imf::FLOAT);
  EXPECT_THAT(pixel(light.view(), kCentre, kCentre), Each(is_close_to(gathered(10))));
}

TEST_F(Command, AddsLightToThePlateAndKeepsItsTypeAndAlpha) {
  write_exr("plate.exr", {{"Y", 0.25F, Imf::HALF}, {"A", 0.5F, Imf::HALF}, {"Z", 10}});
  const Image composite = render("-o second.exr");
  const float sum = 0.25F + gathered(10);
  EXPECT_THAT(pixel(composite.view(), kCentre, kCentre), Pointwise(FloatNear(5e-4F), {sum, sum, sum, 0.5F}));
  EXPECT_EQ(read_exr_header("out.exr").channels()["R"].type, Imf::HALF);
  EXPECT_TRUE(read_text("second.exr") == read_text("out.exr"));
}

TEST_F(Command, GivesOnePictureForEveryDepthKind) {
  write_exr("plate.exr",
            {{"Y", 0}, {"z", 10}, {"distance", [](int x, int y) { return 10 * stretch(x, y); }}, {"inverse", 0.1F}});
  for (const std::string kind : {"z", "distance", "inverse"}) {
    const Image light =
        render(std::string("--set plate.depth.kind=").append(kind) + " --set plate.depth.channel=" + kind);
    for (const int x : {0, 10, kCentre}) {
      EXPECT_THAT(*light.view().at(x, 3), is_close_to(gathered(10 * stretch(x, 3)))) << kind;
    }
  }
}

TEST_F(Command, SeesSkyInTheGreatestHalf) {
  write_exr("plate.exr", {{"Y", 0}, {"Z", 65504, Imf::HALF}});
  // In air this thin, a wall at 65504 would gather half as much.
  const Image light = render("--set medium.extinction=1e-5 --set medium.far=1e7");
  EXPECT_THAT(*light.view().at(kCentre, kCentre), is_close_to(gathered(INFINITY)));
}

TEST_F(Command, ReportsNanByFileAndDoesNotSpreadIt) {
  const auto sky = [](int x, int y) { return x == 5 && y == 6 ? NAN : 0; };
  write_exr("plate.exr", {{"Y", 0}, {"Z", sky}});
  Outcome outcome = run_tyndall("render shot.toml -o out.exr");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "tyndall: warning: plate.exr has 1 NaN depth pixel, read as empty sky\n");
  EXPECT_THAT(read_color("out.exr").pixels, Each(is_close_to(gathered(1000))));

  write_exr("map.exr", {{"Z", [](int x, int /*y*/) { return x == 0 ? NAN : 1; }}});
  outcome = run_tyndall("render shot.toml -o out.exr --set light.shadow.file=map.exr");
  EXPECT_THAT(outcome.err, HasSubstr("map.exr has 65 NaN depth pixels"));
}

TEST_F(Command, CarriesLightIntoTheOverscan) {
  const Frame frame = {{-8, -8, 81, 81}, {0, 0, kSide, kSide}};
  write_exr_parts("plate.exr", {{{{"Y", 0}, {"Z", 10}}, frame}});
  const Image light = render("--pass light");
  EXPECT_EQ(light.frame.data_window, frame.data_window);
  EXPECT_EQ(light.frame.display_window, frame.display_window);
  EXPECT_THAT(*light.view().at(0, 0), is_close_to(gathered(10 * stretch(-8, -8))));
  EXPECT_THAT(*light.view().at(kCentre + 8, kCentre + 8), is_close_to(gathered(10)));
}

TEST_F(Command, WritesTheSameFileOnAnyNumberOfThreads) {
  const std::string command = "render '" TYNDALL_SOURCE_DIR "/examples/nave/shot.toml' ";
  ASSERT_EQ(run_tyndall(command + "--threads 1 -o 1.exr -o 1.png").status, 0);
  ASSERT_EQ(run_tyndall(command + "--threads 3 -o 3.exr -o 3.png").status, 0);
  EXPECT_TRUE(read_text("1.exr") == read_text("3.exr"));
  EXPECT_TRUE(read_text("1.png") == read_text("3.png"));
}

TEST_F(Command, BenchEndsWithTheMedian) {
  const std::string target = vector_targets().back();
  const Outcome outcome = run_tyndall("bench shot.toml --runs 3 --method march --device cpu --vector-target " + target);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("vector-target " + target));
  EXPECT_THAT(outcome.out, ContainsRegex("\nrun 3 [0-9.]+\nseconds [0-9]+\\.[0-9]{6}\n$"));
}

TEST_F(Command, PrintsItsVersionAndParameters) {
  EXPECT_THAT(run_tyndall("--version").out, MatchesRegex("tyndall [0-9]+\\.[0-9]+\\.[0-9]+\n"));
  EXPECT_THAT(run_tyndall("parameters").out, HasSubstr("| `medium.extinction` |"));
}

}  // namespace
}  // namespace tyndall::io
