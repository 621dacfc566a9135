// Whatever befalls a command, what was on the disk is still there, and nothing is half written.
#include <sys/resource.h>

#include <csignal>
#include <map>
#include <thread>

#include "confined.h"
#include "io/frames.h"

namespace tyndall::io {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

using Contents = std::map<std::string, std::string>;

Contents contents_of(const fs::path& folder) {
  Contents contents;
  for (const auto& entry : fs::recursive_directory_iterator(folder))
    contents[entry.path()] = entry.is_regular_file() ? read_text(entry.path()) : "";
  return contents;
}

// Each writes the file of its key, which is there already.
const std::map<std::string, std::string> kWriters = {
    {"out/render.exr", "render shot.toml -o out/render.exr"},
    {"out/rays.exr", "rays plate.exr -o out/rays.exr"},
    {"out/init.toml", "init plate.exr --force -o out/init.toml"},
    {"out/check.exr", "check shot.toml -o out/check.exr"},
    {"out/sheet.exr", "render shot.toml --wedge look.dimming=0,1 -o out/sheet.exr"},
    {"out/farm.json", "farm shot.toml --frames 1-3 -o 'out/#.exr' --openjd out/farm.json"},
};

class Faults : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    fs::create_directory("out");
    for (const auto& [file, command] : kWriters) write_text(file, "earlier");
  }

  static void expect_harmless(const std::string& command, const Confinement& confinement, const std::string& cause) {
    const Contents before = contents_of(".");
    const Outcome outcome = run_confined(command, confinement);
    EXPECT_EQ(outcome.status, 1) << command;
    EXPECT_THAT(outcome.err, HasSubstr(cause)) << command;
    EXPECT_TRUE(contents_of(".") == before) << command;
  }

  static void expect_input_kept(const std::string& command) { expect_harmless(command, {}, "it is an input"); }
};

TEST_F(Faults, AFullDiskChangesNothing) {
  for (const auto& [file, command] : kWriters) expect_harmless(command, {.file_bytes = 200}, "free space");
  expect_harmless(kWriters.at("out/render.exr"), {.file_bytes = 200, .like_nfs = true}, "free space");
  expect_harmless("completion fish >/dev/full", {}, "No space left");
  expect_harmless("inspect plate.exr >/dev/full", {}, "No space left");
}

// In this process, which loads OpenImageIO once.
TEST_F(Faults, NoFormatIsLeftAByteShort) {
  const Image image = read_color("plate.exr");
  const std::vector<fs::path> files = {"a.exr", "a.png", "a.jpg", "a.tif", "a.dpx", "a.tga"};
  write_outputs(files, image);
  const Contents before = contents_of(".");
  const auto error_within = [&](rlim_t bytes, const std::vector<fs::path>& targets) {
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit full = {bytes, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &full);
    std::string error = error_from([&] { write_outputs(targets, image); });
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    return error;
  };
  for (const fs::path& file : files)
    EXPECT_THAT(error_within(fs::file_size(file) - 1, {file}), HasSubstr(file.string() + ": File too large;"));
  // One of a frame's outputs fits, and waits for the other.
  EXPECT_THAT(error_within(fs::file_size("a.jpg"), {"b.jpg", "b.dpx"}), HasSubstr("cannot write b.dpx"));
  EXPECT_TRUE(contents_of(".") == before);
}

TEST_F(Faults, AReadOnlyFolderOrFileIsRefused) {
  const auto allow = [](const fs::path& path, bool writing) {
    fs::permissions(path, fs::perms::owner_write, writing ? fs::perm_options::add : fs::perm_options::remove);
  };
  allow("out", false);
  for (const auto& [file, command] : kWriters) expect_harmless(command, {.obeys_permissions = true}, "is read-only");
  expect_harmless("farm shot.toml --frames 1 -o a.exr --openjd a.json --job-folder out", {.obeys_permissions = true},
                  "Permission denied");
  allow("out", true);
  for (const char* file : {"out/render.exr", "out/init.toml", "out/farm.json"}) {
    allow(file, false);
    expect_harmless(kWriters.at(file), {.obeys_permissions = true}, "it is read-only");
  }
}

TEST_F(Faults, DeathAtTheLastMomentKeepsTheOldFileAndTripsNoLaterRun) {
  const auto check = [](const std::string& file, bool like_nfs) {
    SCOPED_TRACE(file);
    write_text(file, "earlier");
    EXPECT_EQ(run_confined(kWriters.at(file), {.dies_at_commit = true, .like_nfs = like_nfs}).status, 128 + SIGSYS);
    EXPECT_EQ(read_text(file), "earlier");
    EXPECT_EQ(run_confined(kWriters.at(file), {.like_nfs = like_nfs}).status, 0);
    EXPECT_GT(fs::file_size(file), 200);
    for (const auto& entry : fs::directory_iterator("out")) EXPECT_NE(entry.path().extension(), ".tmp");
  };
  for (const auto& [file, command] : kWriters) check(file, false);
  for (const char* file : {"out/render.exr", "out/init.toml", "out/farm.json"}) check(file, true);
}

TEST_F(Faults, ASignalWhileWritingLeavesWholeFramesToResumeFrom) {
  ASSERT_EQ(run_tyndall("render shot.toml -o whole.exr").status, 0);
  const std::string render = "render shot.toml -o 'frames/#.exr' --skip-existing --frames ";
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    fs::remove_all("frames");
    fs::create_directory("frames");
    const auto is_writing = [](pid_t child) {
      std::error_code gone;
      for (fs::directory_iterator open("/proc/" + std::to_string(child) + "/fd", gone), end; !gone && open != end;
           open.increment(gone)) {
        if (fs::read_symlink(open->path(), gone).parent_path().filename() == "frames") return true;
      }
      return false;
    };
    const Outcome outcome = run_confined(render + "1-2000", {}, [&](pid_t child) {
      for (int i = 0; i < 300'000 && !(fs::exists("frames/2.exr") && is_writing(child)); ++i)
        std::this_thread::sleep_for(std::chrono::microseconds(100));
      kill(child, signal);
    });
    EXPECT_EQ(outcome.status, 128 + signal);
    const auto count = frames_on_disk("frames/#.exr").size() + 2;
    EXPECT_THAT(run_tyndall(render + "1-" + std::to_string(count)).err, HasSubstr("2 written"));
    const Contents frames = contents_of("frames");
    EXPECT_EQ(frames.size(), count);
    for (const auto& [name, bytes] : frames) EXPECT_TRUE(bytes == read_text("whole.exr")) << name;
  }
}

TEST_F(Faults, AnOutputKeepsItsPermissionsAndItsLink) {
  const fs::perms shared = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions("out/render.exr", shared);
  fs::create_symlink("out/new.exr", "link.exr");
  ASSERT_EQ(run_tyndall("render shot.toml -o out/render.exr -o link.exr").err, "");
  EXPECT_EQ(fs::status("out/render.exr").permissions(), shared);
  EXPECT_TRUE(fs::is_symlink("link.exr"));
  EXPECT_TRUE(read_text("out/new.exr") == read_text("out/render.exr"));
}

TEST_F(Faults, NoInputIsReplacedUnderAnyName) {
  for (const char* copy : {"gobo.exr", "later.exr", "map.exr"}) fs::copy("plate.exr", copy);
  write_exr("leaf.exr", {{"Y", 1}});
  write_text("level.csv", "1,1\n9,2\n");
  write_text("a.mtl", "newmtl leaf\nmap_d leaf.exr\n");
  write_text("a.obj", "mtllib a.mtl\nusemtl leaf\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
  write_text("shot.toml", std::string(kShot) + R"(intensity.table = "level.csv"
cookie.file.keys = [[1, "gobo.exr"], [5, "later.exr"]]
shadow = { file = "map.exr", kind = "z", resolution = 64 }
[[mesh]]
file = "a.obj"
[sequence]
frames = 1
shutter = 0.5  # spares the farm a long search for why the map does not fit
)");
  fs::create_directory_symlink(".", "here");
  for (const std::string input :
       {"plate.exr", "gobo.exr", "later.exr", "map.exr", "leaf.exr", "level.csv", "a.obj", "a.mtl", "shot.toml"}) {
    fs::create_symlink(input, "soft.exr");
    fs::create_hard_link(input, "hard.exr");
    fs::create_symlink(input, "soft.json");
    for (const char* output : {"soft.exr", "out/../hard.exr"})
      expect_input_kept(std::string("render shot.toml -o ") + output);
    expect_input_kept("farm shot.toml -o a.exr --openjd soft.json");
    for (const char* link : {"soft.exr", "hard.exr", "soft.json"}) fs::remove(link);
  }
  // Screen-space rays read no shadow map.
  expect_input_kept("render shot.toml --method radial -o \"$PWD/here/map.exr\"");
  expect_input_kept("render shot.toml --wedge light.shadow.file=map.exr,out/rays.exr -o map.exr");
  expect_input_kept("check shot.toml -o later.exr");
  expect_input_kept("rays plate.exr -o here/plate.exr");
  expect_input_kept("rays plate.exr --set rays.matte.file=gobo.exr -o gobo.exr");
  fs::create_symlink("plate.exr", "soft.toml");
  expect_input_kept("init plate.exr --force -o soft.toml");
}

TEST_F(Faults, NoFrameOfASequenceIsReplacedThroughALink) {
  // A plate is often links that renumber a scan.
  for (const int frame : {1, 2, 3}) {
    fs::copy("plate.exr", at_frame("scan.#.exr", frame));
    fs::create_symlink(at_frame("scan.#.exr", 4 - frame), at_frame("in.#.exr", frame));
  }
  const std::string render = "render shot.toml --set 'plate.image=in.#.exr' --frames 1 -o ";
  expect_input_kept(render + "'scan.#.exr'");
  fs::create_symlink("in.9.exr", "link.exr");
  expect_input_kept(render + "link.exr");
}

TEST_F(Faults, APatternIsNeverWrittenAsAName) {
  for (const std::string command :
       {"render shot.toml", "rays plate.exr", "check shot.toml", "render shot.toml --wedge time=0,1"}) {
    expect_harmless(command + " -o 'q.#.exr'", {}, "q.#.exr: it names a sequence");
  }
  EXPECT_THAT(run_tyndall("check shot.toml --frames 7 -o 'q.##.exr'").out, HasSubstr("picture: q.07.exr"));
  EXPECT_TRUE(fs::exists("q.07.exr"));
  ASSERT_EQ(run_tyndall("render shot.toml -o 'take #2.exr' -o 'C# logo.exr' --frames 1").err, "");
  EXPECT_TRUE(fs::exists("take #2.exr") && fs::exists("C# logo.exr"));
}

TEST_F(Faults, FramesThatAreOlderThanTheirPlatesAreNamed) {
  for (const int frame : {1, 2, 3}) fs::copy("plate.exr", at_frame("in.#.exr", frame));
  const std::string options = " shot.toml --set 'plate.image=in.#.exr' -o 'lit.#.exr' ";
  ASSERT_EQ(run_tyndall("render" + options).status, 0);
  const auto commands = {"render" + options + "--skip-existing", "farm" + options + "--dry-run"};
  for (const std::string& command : commands) EXPECT_THAT(run_tyndall(command).err, testing::Not(HasSubstr("older")));
  fs::last_write_time("in.2.exr", fs::last_write_time("lit.2.exr") + std::chrono::seconds(1));
  for (const std::string& command : commands)
    EXPECT_THAT(run_tyndall(command).err, HasSubstr("frames 2 are older than in.#.exr"));
}

}  // namespace
}  // namespace tyndall::io
