// --layers, through the real program.
#include <ImfChannelList.h>

#include <cmath>
#include <numbers>

#include "fixture.h"

namespace tyndall::io {
namespace {

using testing::ElementsAre;

using LayerFile = InFolder;

std::vector<std::string> channels_of(const std::string& path) {
  const Imf::Header header = read_exr_header(path);
  std::vector<std::string> names;
  for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel) {
    names.emplace_back(channel.name());
  }
  return names;
}

void render_with(const std::string& options) {
  const Outcome outcome = run_tyndall("render shot.toml -o out.exr " + options);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
}

float blue(const std::string& layer) { return *read_depth("out.exr", layer + "B").view().at(kCentre, kCentre); }

TEST_F(LayerFile, HoldsOnlyWhatIsAsked) {
  render_with("");
  EXPECT_THAT(channels_of("out.exr"), ElementsAre("B", "G", "R", "Z"));
  render_with("--layers haze,depth -o out.png");
  EXPECT_THAT(channels_of("out.exr"), ElementsAre("B", "G", "R", "Z", "haze.B", "haze.G", "haze.R", "light_depth.Z"));
  EXPECT_EQ(read_color("out.png").width(), kSide);
}

TEST_F(LayerFile, RebuildsTheComposite) {
  write_text("shot.toml", std::string(kShot) + R"(
[[light]]
type = "sun"
group = "fill"
intensity = 2
splash = 0.5
matrix = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
)");
  render_with("--layers all --set haze.density=0.05 --set look.dimming=1");
  EXPECT_NEAR(blue("group_default."), 0.050303, 1e-4);
  EXPECT_NEAR(blue("group_fill."), 2 * 0.050303, 1e-4);
  EXPECT_NEAR(blue("light."), 3 * 0.050303, 1e-4);
  EXPECT_NEAR(blue("haze."), 0.6 * (1 - std::exp(-0.5)), 1e-4);
  EXPECT_NEAR(blue("transmittance."), std::exp(-1.5), 1e-4);
  EXPECT_NEAR(blue("splash."), std::exp(-1.5) / std::numbers::pi, 1e-4);
  EXPECT_NEAR(blue(""), 0.75 * blue("transmittance.") + blue("light.") + blue("haze.") + blue("splash."), 1e-6);
  EXPECT_NEAR(*read_depth("out.exr", "light_depth.Z").view().at(kCentre, kCentre), 10 - 10 / std::expm1(1), 0.02);
}

TEST_F(LayerFile, KeepsTheOverscanAndADepthTooGreatForAHalf) {
  const Frame frame = {{-8, -8, 81, 81}, {0, 0, kSide, kSide}};
  write_exr_parts("plate.exr", {{{{"Y", 0, Imf::HALF}, {"Z", 1e6F}}, frame}});
  render_with("--layers depth --set medium.extinction=1e-6 --set medium.far=inf");
  const Image depth = read_depth("out.exr", "light_depth.Z");
  EXPECT_EQ(depth.frame.data_window, frame.data_window);
  EXPECT_NEAR(*depth.view().at(kCentre + 8, kCentre + 8), 1e6 - 1e6 / std::expm1(1), 2e3);
}

}  // namespace
}  // namespace tyndall::io
