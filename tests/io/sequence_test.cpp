#include <algorithm>

#include "fixture.h"
#include "io/frames.h"

namespace tyndall::io {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Frames, ListsAreReadAndWritten) {
  EXPECT_THAT(parse_frames("3"), ElementsAre(3));
  EXPECT_THAT(parse_frames("1-6x2, -8--6 3,2-0"), ElementsAre(1, 3, 5, -8, -7, -6, 2, 0));
  EXPECT_EQ(describe_frames(parse_frames("-8--5,1,3-4")), "-8--5,1,3-4");
  for (const char* text : {"", "a", "1-", "1-5x0", "1.5", "1x2", "1-2-3", "1-99999999999"}) {
    EXPECT_THAT(error_from([&] { parse_frames(text); }), HasSubstr("is no list of frames")) << text;
  }
}

TEST(Frames, FillEveryKindOfPattern) {
  for (const char* pattern : {"a#1/b.####.exr", "a#1/b.%04d.exr", "a#1/b.$F4.exr", "a#1/b.${F4}.exr"}) {
    EXPECT_EQ(at_frame(pattern, 12), "a#1/b.0012.exr");
    EXPECT_EQ(at_frame(pattern, -8), "a#1/b.-008.exr");
    EXPECT_EQ(at_frame(pattern, 12345), "a#1/b.12345.exr");
  }
  for (const char* pattern : {"b.#.exr", "b.%d.exr", "b.$F.exr"}) EXPECT_EQ(at_frame(pattern, 12), "b.12.exr");
  EXPECT_EQ(at_frame("100% $5.exr", 12), "100% $5.exr");
}

// Five frames of a panning spot, which is off on frame 3.
class Sequences : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    const std::string shot = replaced(replaced(kShot, "plate.exr", "in.####.exr"), "plate.exr", "in.%04d.exr");
    write_text("shot.toml", shot.substr(0, shot.find("type =")) + R"(position = [0, 6, -5]
rotation = { keys = [[1, [-60, 0, 0]], [5, [-120, 0, 0]]] }
intensity = { keys = [[1, 50], [3, 0], [4, 50]], interpolation = "step" }
cookie = { file = "plate.exr" }
[sequence]
shutter = 0.5
)");
    for (int frame = 1; frame <= 5; ++frame)
      write_exr(at_frame("in.####.exr", frame), {{"Y", 0.1F * frame}, {"Z", 10}});
  }
};

TEST_F(Sequences, LeaveNoTrailsInAnyOrderOnAnyThreads) {
  const Outcome outcome = run_tyndall("render shot.toml -o 'a.#.exr'");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, testing::ContainsRegex("frame 4: 4 of 5, 0:0[0-9] left\n"));
  ASSERT_EQ(run_tyndall("render shot.toml -o 'b.$F.exr' --frames 4,1,5-2 --threads 1").status, 0);
  ASSERT_EQ(run_tyndall("render shot.toml -o alone.exr --frames 4").err, "");
  for (int frame = 1; frame <= 5; ++frame) {
    EXPECT_TRUE(read_text(at_frame("a.#.exr", frame)) == read_text(at_frame("b.#.exr", frame))) << frame;
    EXPECT_EQ(read_color(at_frame("a.#.exr", frame)).pixels == read_color(at_frame("in.####.exr", frame)).pixels,
              frame == 3);
  }
  EXPECT_TRUE(read_text("alone.exr") == read_text("a.4.exr"));
}

TEST_F(Sequences, NameABadFrameFinishTheRestAndResume) {
  fs::copy("in.0002.exr", "good.exr");
  truncate_to_half("in.0002.exr");
  Outcome outcome = run_tyndall("render shot.toml -o 'a.#.exr' --frames 1-6");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("error: frame 2: shot.toml:2: plate.image: in.0002.exr is truncated"));
  EXPECT_THAT(outcome.err, HasSubstr("in.0006.exr does not exist"));
  EXPECT_THAT(outcome.err, HasSubstr("2 of 6 frames failed; once mended, render them with --frames 2,6"));
  EXPECT_THAT(frames_on_disk("a.#.exr"), ElementsAre(1, 3, 4, 5));

  fs::rename("good.exr", "in.0002.exr");
  write_text("a.1.exr", "kept");
  outcome = run_tyndall("render shot.toml -o 'a.#.exr' --skip-existing");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("4 there already"));
  EXPECT_EQ(read_text("a.1.exr"), "kept");
  EXPECT_EQ(read_color("a.2.exr").width(), kSide);
}

TEST_F(Sequences, NeverWriteOverTheirPlates) {
  const std::string plate = read_text("in.0002.exr");
  EXPECT_THAT(run_tyndall("render shot.toml -o 'in.$F4.exr'").err, HasSubstr("it is an input"));
  EXPECT_THAT(run_tyndall("render shot.toml -o ./in.0002.exr --frames 1").err, HasSubstr("it is an input"));
  EXPECT_THAT(run_tyndall("render shot.toml -o in.0002.exr --wedge look.dimming=0,1").err, HasSubstr("it is an input"));
  EXPECT_TRUE(read_text("in.0002.exr") == plate);
}

TEST_F(Sequences, LoadAnUnchangedMapOnce) {
  const ShotSource source("shot.toml");
  ShotCache cache;
  const Shot first(source, Pass::composite, 1, cache);
  const Shot second(source, Pass::composite, 2, cache);
  const auto cookie = [](const Shot& shot) { return shot.scene().lights[0].cookie.image; };
  EXPECT_EQ(cookie(second).data, cookie(first).data);
  EXPECT_EQ(cookie(second).version, cookie(first).version);
  EXPECT_NE(second.scene().plate.image.version, first.scene().plate.image.version);
  EXPECT_EQ(cache.images.size(), 3);

  write_exr("plate.exr", {{"Y", 1}});
  EXPECT_NE(cookie(Shot(source, Pass::composite, 2, cache)).version, cookie(first).version);
}

TEST_F(Sequences, WarnOfRaysWhoseSourceCanJump) {
  const std::string rays = "rays 'in.####.exr' -o 'a.#.exr' ";
  EXPECT_THAT(run_tyndall(rays).err, HasSubstr("brightest source, which can jump"));
  EXPECT_THAT(run_tyndall(rays + "--center 0.5,0.2").err, testing::Not(HasSubstr("warning")));
}

TEST_F(Sequences, LeaveAFileWithAPatternsNameAlone) {
  fs::copy("plate.exr", "take #.exr");
  write_text("shot.toml", replaced(kShot, "plate.exr", "take #.exr"));
  EXPECT_EQ(load_error(), "");
}

}  // namespace
}  // namespace tyndall::io
