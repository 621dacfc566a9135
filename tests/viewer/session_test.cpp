// The open shot, its history and its pictures, with no window.
#include "model/session.h"

#include <numeric>
#include <semaphore>
#include <thread>

#include "../io/fixture.h"
#include "io/edit/values.h"

namespace tyndall::viewer {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

class Viewer : public io::InFolder {
 protected:
  // With a limit that only a hang reaches.
  void wait_until(const std::function<bool()>& is_done, bool is_holding = false) {
    for (session.update(is_holding); !is_done(); session.update(is_holding)) {
      const bool is_timed = session.seconds_to_wait() < 1;
      if (!woken_.try_acquire_for(std::chrono::milliseconds(is_timed ? 5 : 120'000)) && !is_timed)
        throw Error("it hangs");
    }
  }
  void settle() {
    wait_until([&] { return session.is_settled(); });
  }
  void open(const fs::path& path = "shot.toml") {
    session.open(path);
    settle();
  }
  void set(const std::string& key, const Value& value) {
    ASSERT_TRUE(session.edit(key, [&](io::ShotText& text) { io::assign(text, key, value, session.frame()); }));
  }
  OpenShot& shot() { return session.shot.value(); }
  const Picture& picture() { return session.picture().value(); }
  float centre() { return *picture().linear->view().at(io::kCentre, io::kCentre); }
  // As editors do, so that the change shows however coarse the file system's clock is.
  static void rewrite(const fs::path& path, const std::string& text) {
    io::write_text("new", text);
    fs::rename("new", path);
  }

 private:
  std::counting_semaphore<> woken_{0};

 protected:
  Session session{Device::cpu, [this] { woken_.release(); }};
};

TEST_F(Viewer, ADragGetsPreviewsAndIsOneStep) {
  open();
  session.request.render.pass = "light";
  for (const double gain : {2., 3., 4.}) {
    set("look.brightness", gain);
    wait_until([&] { return picture().request.load.text == shot().text(); }, true);
    EXPECT_FALSE(picture().is_final);
  }
  settle();
  EXPECT_TRUE(picture().is_final);
  EXPECT_NEAR(centre(), 4 * io::gathered(10), 1e-3);
  shot().undo();
  EXPECT_EQ(shot().text(), io::kShot);
  EXPECT_FALSE(shot().is_modified());
  shot().redo();
  EXPECT_THAT(shot().text(), HasSubstr("brightness = 4"));
}

// Left to finish, this final would outlast the wait.
TEST_F(Viewer, AStaleRenderIsCancelled) {
  std::string slow =
      "render = { method = 'march', steps = 32768 }\nplate.size = [1024, 1024]\nground.height = -1\nworld.up = 'y'\n"
      "camera = { position = [0, 0, 0], target = [0, 0, -1], fov = 60 }\nmedium = { far = 9, noise.low.strength = 1 "
      "}\n";
  slow += "[[light]]\ntype = 'point'\nposition = [0, 1, -4]\n";
  io::write_text("slow.toml", slow);
  session.open("slow.toml");
  wait_until([&] { return session.picture().has_value(); });
  EXPECT_FALSE(picture().is_final);
  set("plate.size", Pair{8, 8});
  settle();
  EXPECT_EQ(picture().bytes->width, 8);
}

// A spot under a card, whose shadow crosses the view.
const std::string kFlagged =
    "plate.size = [96, 64]\nground.height = -1\nworld.up = 'y'\nmedium.far = 20\n"
    "camera = { position = [0, 0, 0], target = [0, 0, -1], fov = 60 }\n"
    "[[card]]\ncenter = [0, 1, -4]\nrotation = [-90, 0, 0]\nsize = 0.4\n"
    "[[light]]\nposition = [0, 2, -4]\ntarget = [0, -1, -4.1]\nintensity = 50\nshadow.resolution = 2048\n";

int map_side(const Picture& picture) { return picture.stage->shot.scene().lights.at(0).zones.at(0).depth.width; }

TEST_F(Viewer, OnlyThePreviewsOfALightThatMovesHaveCoarseShadows) {
  io::write_text("shot.toml", kFlagged);
  open();
  const auto previewed_side = [&] {
    wait_until([&] { return picture().request.load.text == shot().text(); }, true);
    const int side = map_side(picture());
    settle();
    EXPECT_GE(map_side(picture()), 2048);
    return side;
  };
  const auto move = [](io::ShotText& text) { text.set("light[0].position", "[0.1, 2, -4]"); };
  session.edit("Move", move, "light[0]");
  EXPECT_LT(previewed_side(), 1024);
  set("look.brightness", 2.);
  EXPECT_GE(previewed_side(), 2048);
  shot().undo();
  EXPECT_GE(previewed_side(), 2048);
  shot().undo();
  EXPECT_LT(previewed_side(), 1024);
}

TEST_F(Viewer, ShadowsThatWereCancelledHalfCastAreNotUsed) {
  const Request request{.load = {"shot.toml", kFlagged}, .moving = "light[0]", .render = {}, .show = {}};
  const std::atomic<bool> never = false;
  const auto whole = Painter(Device::cpu).paint(request, true, never).value().bytes;
  for (const int milliseconds : {0, 4, 12, 30}) {
    Painter painter(Device::cpu);
    painter.paint(request, false, never);
    std::atomic<bool> cancel = false;
    const std::jthread hand([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
      cancel = true;
    });
    painter.paint(request, true, cancel);
    EXPECT_TRUE(painter.paint(request, true, never).value().bytes->pixels == whole->pixels) << milliseconds;
  }
}

TEST(SmallMaps, AverageColoursPickDepthsAndKeepTheSoftness) {
  Bitmap depth(130, 64, 1, 1), cookie(128, 128, 3, 0);
  for (int y = 0; y < 64; ++y) std::fill_n(depth.pixels().at(65, y), 65, 9.F);
  for (int y = 0; y < 128; y += 4) std::fill_n(cookie.pixels().at(0, y), 3 * 128, 1.F);
  Scene scene;
  scene.lights.resize(1);
  scene.lights[0].shadow.image = depth.view();
  scene.lights[0].cookie.image = cookie.view();
  scene.lights[0].softness = 6;
  SmallMaps maps;
  Scene small = scene;
  maps.apply(small, 44);
  const Light light = small.lights[0];
  EXPECT_EQ(light.shadow.image.width, 43);
  EXPECT_EQ(light.softness, 2);
  for (int x = 0; x < 43; ++x) EXPECT_EQ(*light.shadow.image.at(x, 20), x < 21 ? 1 : 9) << x;
  maps.apply(small = scene, 44);
  EXPECT_EQ(small.lights[0].shadow.image.version, light.shadow.image.version);
  maps.apply(small = scene, 32);
  EXPECT_EQ(small.lights[0].cookie.image.at(31, 31)[2], 0.25);
}

TEST_F(Viewer, SoloAndMuteChangeOnlyTheView) {
  io::write_text("shot.toml",
                 std::string(io::kShot) +
                     "[[light]]\ntype = 'sun'\nintensity = 2\nposition = [0, 5, 0]\nrotation = [-90, 0, 0]\n");
  open();
  const auto light_with = [&](const std::set<std::string>& muted, const std::set<std::string>& soloed) {
    session.request.render = {"light", muted, soloed};
    settle();
    return centre() / io::gathered(10);
  };
  EXPECT_NEAR(light_with({}, {}), 3, 0.02);
  EXPECT_NEAR(light_with({"key"}, {}), 2, 0.02);
  EXPECT_NEAR(light_with({}, {"key"}), 1, 0.02);
  EXPECT_NEAR(light_with({}, {"gone"}), 3, 0.02);
  EXPECT_FALSE(shot().is_modified());
  session.request.render.pass = "depth";
  settle();
  EXPECT_EQ(centre(), 10);
}

TEST_F(Viewer, AFileThatIsBrokenKeepsThePictureUntilItIsMended) {
  open();
  const auto good = picture().bytes;
  for (const auto& [fault, message] :
       {std::pair("far = = 1", "shot.toml:12:"), {"farr = 1", "did you mean medium.far?"}}) {
    rewrite("shot.toml", io::replaced(io::kShot, "far = 1000", fault));
    EXPECT_TRUE(session.follow_disk());
    settle();
    EXPECT_THAT(session.error(), HasSubstr(message));
    EXPECT_EQ(picture().bytes, good);
  }
  rewrite("shot.toml", io::kShot);
  session.follow_disk();
  settle();
  EXPECT_EQ(session.error(), "");
  EXPECT_FALSE(session.follow_disk());
}

TEST_F(Viewer, APlateIsReadAgainWhenItChangesOrAppears) {
  fs::rename("plate.exr", "kept.exr");
  open();
  EXPECT_THAT(session.error(), HasSubstr("plate.exr does not exist"));
  for (const float red : {0.F, 7.F}) {
    io::write_exr("next.exr", {{"R", red}, {"G", 0.F}, {"B", 0.F}, {"Z", 10.F}});
    fs::rename("next.exr", "plate.exr");
    EXPECT_TRUE(session.follow_disk());
    settle();
    EXPECT_NEAR(centre(), red + io::gathered(10), 1e-3);
  }
}

TEST_F(Viewer, ASequenceIsReadAgainOnlyWhenItsOwnFramesChange) {
  for (const char* name : {"plate.1.exr", "plate.2.exr"}) fs::copy_file("plate.exr", name);
  io::write_text("shot.toml", io::replaced(io::kShot, "plate.exr", "plate.#.exr"));
  open();
  fs::copy_file("plate.exr", "lit.1.exr");
  EXPECT_FALSE(session.follow_disk());
  // A folder's clock may be coarse.
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  fs::rename("lit.1.exr", "plate.2.exr");
  EXPECT_TRUE(session.follow_disk());
  settle();
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  fs::copy_file("plate.exr", "plate.3.exr");
  EXPECT_TRUE(session.follow_disk());
  settle();
  EXPECT_THAT(session.frames(), testing::ElementsAre(1, 2, 3));
}

TEST_F(Viewer, SavingElsewhereIsRefusedIfARigWouldLoseAGobo) {
  const auto write_rig = [](const std::string& gobo) {
    io::write_text("cues.csv", "frame,name,x,y,z,gobo\n1,a,0,5,0,dots\n9,a,,,," + gobo + "\n");
  };
  io::write_text("shot.toml", "[[light]]\nrig.file = 'cues.csv'\n");
  fs::create_directory("looks");
  write_rig("star.png");
  OpenShot rigged("shot.toml");
  EXPECT_THAT(io::error_from([&] { rigged.save_as("looks/new.toml"); }), HasSubstr("cues.csv names the gobo star.png"));
  EXPECT_TRUE(fs::is_empty("looks"));
  fs::create_symlink("cues.csv", "link.toml");
  EXPECT_THAT(io::error_from([&] { rigged.save_as("link.toml"); }), HasSubstr("it is an input"));
  rigged.save_as("beside.toml");
  write_rig(fs::absolute("star.png"));
  rigged.save_as("looks/new.toml");
  EXPECT_THAT(io::read_text("looks/new.toml"), HasSubstr("../cues.csv"));
}

TEST_F(Viewer, AChangeOnDiskLosesNoUnsavedWork) {
  open();
  set("look.brightness", 2.);
  const std::string mine = shot().text(), theirs = std::string(io::kShot) + "# theirs\n";
  rewrite("shot.toml", theirs);
  session.follow_disk();
  EXPECT_TRUE(shot().in_conflict());
  EXPECT_EQ(shot().text(), mine);
  shot().reload();
  EXPECT_EQ(shot().text(), theirs);
  shot().undo();
  shot().save();
  EXPECT_EQ(io::read_text("shot.toml"), mine);
  EXPECT_FALSE(session.follow_disk());
}

TEST_F(Viewer, APlateOpensThroughInitWithNothingWritten) {
  io::write_exr("flat.exr", {{"R", [](int x, int) { return x < 9 ? 1.F : 0.F; }}, {"G", 0.1F}, {"B", 0.1F}});
  io::write_text("flat.toml", "# taken");
  const std::vector<std::string> files = io::folder_listing();
  open("flat.exr");
  EXPECT_EQ(session.stage()->shot.settings().method, Method::radial);
  EXPECT_EQ(shot().path(), "flat-2.toml");
  open("plate.exr");
  EXPECT_EQ(session.stage()->lamps.size(), 1);
  EXPECT_EQ(io::folder_listing(), files);

  set("look.brightness", 2.);
  fs::create_directory("looks");
  shot().save_as("looks/new.toml");
  shot().undo();
  settle();
  EXPECT_EQ(session.error(), "");
}

TEST_F(Viewer, KeysGiveAStillItsFramesWhichPlayAndExport) {
  open();
  session.edit("key", [](io::ShotText& text) { io::add_key(text, "look.brightness", 1., 0); });
  session.go_to(2);
  set("look.brightness", 3.);
  EXPECT_EQ(shot().keys().value("sequence.frames"), "\"0-96\"");
  set("sequence.frames", std::string("0-2"));
  settle();
  session.play(true);
  std::vector<int> played;
  wait_until([&] {
    if (played.empty() || played.back() != picture().request.load.frame) played.push_back(picture().request.load.frame);
    return played.size() == 6;
  });
  EXPECT_THAT(played, testing::ElementsAre(2, 0, 1, 2, 0, 1));
  session.play(false);
  session.go_to(1);
  settle();

  session.start_export(session.frames(), "lit.#.exr", false);
  wait_until([&] { return !session.exporting; });
  EXPECT_EQ(session.notice.value().text, "Wrote 3 frames to lit.#.exr");
  EXPECT_EQ(*io::read_color("lit.1.exr").view().at(io::kCentre, io::kCentre), centre());
}

TEST_F(Viewer, ACancelledExportLeavesOnlyWholeFrames) {
  open();
  std::vector<int> frames(100'000);
  std::ranges::iota(frames, 0);
  session.start_export(frames, "lit.#.exr", false);
  wait_until([&] { return session.exporting->written() > 1; });
  session.exporting->cancel();
  wait_until([&] { return !session.exporting; });
  EXPECT_THAT(session.notice.value().text, HasSubstr("cancelled"));
  for (const std::string& file : io::folder_listing()) {
    if (!file.starts_with("lit.")) continue;
    EXPECT_EQ(io::read_color(file).pixels, io::read_color("lit.0.exr").pixels) << file;
  }
}

TEST(Display, ADraftIsNearTheExactPicture) {
  io::Image image(io::plain_frame(4096, 1), 3);
  for (int x = 0; x < image.width(); ++x) {
    for (int c = 0; c < 3; ++c)
      image.pixels[3 * x + c] = std::exp2(static_cast<float>(x) / 256 - 13) * (c == 1 ? 0.6F : 1);
  }
  image.pixels[0] = NAN;
  image.pixels[1] = -1;
  image.pixels[2] = INFINITY;
  // With other primaries, it goes through the cube.
  for (const auto& [primaries, tolerance] : {std::pair(io::kRec709, 1), {io::primaries_named("ACEScg").value(), 8}}) {
    Display display;
    display.configure({io::Curve::srgb}, primaries);
    Bytes draft, exact;
    display.draft(image.view(), 2, draft);
    display.exact(image.view(), 2, exact);
    int worst = 0;
    for (std::size_t i = tolerance == 1 ? 0 : 1; i < exact.pixels.size(); ++i) {
      for (const unsigned shift : {0, 8, 16})
        worst = std::max(worst, std::abs(static_cast<int>(draft.pixels[i] >> shift & 255U) -
                                         static_cast<int>(exact.pixels[i] >> shift & 255U)));
    }
    EXPECT_LE(worst, tolerance);
    EXPECT_EQ(exact.pixels.back(), 0xFFFFFFFF);
  }
}

}  // namespace
}  // namespace tyndall::viewer
