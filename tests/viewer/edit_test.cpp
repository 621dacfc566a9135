// Changing a shot file's text.
#include <sys/resource.h>

#include <csignal>

#include "../io/fixture.h"
#include "io/edit/paths.h"
#include "io/edit/text_file.h"
#include "io/edit/values.h"
#include "io/files.h"

namespace tyndall::io {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

std::string with_crlf(const std::string& text) {
  std::string result;
  for (const char letter : text) result += letter == '\n' ? "\r\n" : std::string(1, letter);
  return result;
}

// With either kind of line end, and the result must be TOML.
void expect_change(const std::string& before, const std::function<void(ShotText&)>& change, const std::string& after) {
  for (const bool crlf : {false, true}) {
    if (crlf && !before.contains('\n')) continue;
    ShotText text("shot.toml", crlf ? with_crlf(before) : before);
    change(text);
    EXPECT_EQ(text.text(), crlf ? with_crlf(after) : after);
    EXPECT_EQ(error_from([&] { const Document parsed("shot.toml", text.text()); }), "");
  }
}

void expect_set(const std::string& before, const std::string& key, const std::string& value, const std::string& after) {
  expect_change(before, [&](ShotText& text) { text.set(key, value); }, after);
}

void expect_erase(const std::string& before, const std::string& key, const std::string& after) {
  expect_change(before, [&](ShotText& text) { text.erase(key); }, after);
}

TEST(ShotText, ChangesOnlyTheValue) {
  expect_set("# top\n[medium]  # air\nnear   =  4   # é\nfar = 9\n", "medium.near", "2.5",
             "# top\n[medium]  # air\nnear   =  2.5   # é\nfar = 9\n");
  expect_set("medium . 'near' = 4", "medium.near", "1", "medium . 'near' = 1");
  expect_set("[medium]\nnoise = {low={scale=1,strength=2}}\n", "medium.noise.low.scale", "7",
             "[medium]\nnoise = {low={scale=7,strength=2}}\n");
  expect_set("[[light]]\nfov = 1\n[[light]]\nfov = 2\n[light.cookie]\nstrength = 1\n", "light[1].cookie.strength", "0",
             "[[light]]\nfov = 1\n[[light]]\nfov = 2\n[light.cookie]\nstrength = 0\n");
}

TEST(ShotText, TakesNothingInAStringForSyntax) {
  const std::string strings =
      "a = \"# \\\" ] \\\\\"\nb = 'c:\\'\nc = \"\"\"\n[look]\nnear = 1 \"\"\"\"\"\nd = '''x''''\n";
  expect_set(strings + "near = 2 # \"\n", "near", "3", strings + "near = 3 # \"\n");
}

TEST(ShotText, KeepsAMatrixOnItsLines) {
  expect_set("m = [\n  [1, 0],  # right\n  [0, 1],\n]\n", "m", "[[2, 3], [4, 5.5]]",
             "m = [\n  [2, 3],  # right\n  [4, 5.5],\n]\n");
}

TEST(ShotText, AddsAKeyInTheWayThatItsTableIsWritten) {
  expect_set("[look]\n  dimming = 1  # all\n\n# next\n[haze]\n", "look.brightness", "2",
             "[look]\n  dimming = 1  # all\n  brightness = 2\n\n# next\n[haze]\n");
  expect_set("[[light]]\nshadow = { file = 'a' }  # map\n", "light[0].shadow.kind", "'z'",
             "[[light]]\nshadow = { file = 'a', kind = 'z' }  # map\n");
  expect_set("look = {}\n", "look.dimming", "1", "look = { dimming = 1 }\n");
  expect_set("look.dimming = 1\ntime = 0\n", "look.brightness", "2",
             "look.dimming = 1\nlook.brightness = 2\ntime = 0\n");
  expect_set("[medium]\nnoise.low.scale = 1\nfar = 2\n", "medium.noise.high.scale", "3",
             "[medium]\nnoise.low.scale = 1\nnoise.high.scale = 3\nfar = 2\n");
  expect_set("[medium.noise]\nevolution = 1\n", "medium.far", "3",
             "[medium.noise]\nevolution = 1\n\n[medium]\nfar = 3\n");
  expect_set("[[light]]\n[light.cookie]\nfile = 'a'\n", "light[0].tint.near", "1",
             "[[light]]\ntint.near = 1\n[light.cookie]\nfile = 'a'\n");
  expect_set("[look]\ndimming = 1", "haze.density", "2", "[look]\ndimming = 1\n\n[haze]\ndensity = 2\n");
  expect_set("[look]\ndimming = 1", "look.brightness", "2", "[look]\ndimming = 1\nbrightness = 2\n");
  expect_set("[look]\n", "time", "2", "time = 2\n[look]\n");
}

TEST(ShotText, ErasesAKeyAndKeepsItsComment) {
  expect_erase("[medium]\nnear = 4  # clear\nfar = 9\n", "medium.near", "[medium]\n# clear\nfar = 9\n");
  expect_erase("t = { a = 1, b = 2, c = 3 }\n", "t.a", "t = { b = 2, c = 3 }\n");
  expect_erase("t = { a = 1, b = 2, c = 3 }\n", "t.c", "t = { a = 1, b = 2 }\n");
  expect_erase("x = 1\nt = { u = { a = 1 } }\n", "t.u.a", "x = 1\n");
  expect_erase("t.a.b = 1\nx = 1\nt.a.c = 2\nt.ab = 3\n", "t.a", "x = 1\nt.ab = 3\n");
  expect_erase("[t]\nx = 1\n[t.a]\nb = 1\n", "t.a", "[t]\nx = 1\n");
  expect_erase("light = [{ fov = 1 }]\n", "light[0].fov", "light = [{ }]\n");
}

TEST(ShotText, AddsCopiesAndRemovesItems) {
  const std::string key = "[[light]]  # key\nfov = 1\n[light.cookie]\nfile = 'a'\n# strength = 1\n";
  const std::string fill = "[[light]]\nfov = 2\n", rest = "# the rest\n[look]\n";
  const std::string shot = key + "\n" + fill + rest;
  expect_change(
      shot, [](ShotText& text) { EXPECT_EQ(text.duplicate_item("light[0]"), "light[2]"); },
      key + "\n" + fill + "\n" + key + rest);
  expect_change(shot, [](ShotText& text) { text.remove_item("light[1]"); }, key + rest);
  expect_change(shot, [](ShotText& text) { text.remove_item("light[0]"); }, "\n" + fill + rest);
  expect_change(
      shot, [](ShotText& text) { text.set(text.add_item("light") + ".fov", "3"); },
      key + "\n" + fill + "\n[[light]]\nfov = 3\n" + rest);

  const std::string list = "light = [\n  { fov = 1 },\n  { fov = 2 },\n]\n";
  expect_change(list, [](ShotText& text) { text.remove_item("light[0]"); }, "light = [\n  { fov = 2 },\n]\n");
  expect_change(
      list, [](ShotText& text) { text.set(text.add_item("light") + ".fov", "3"); },
      "light = [\n  { fov = 1 },\n  { fov = 2 },\n  { fov = 3 },\n]\n");
}

TEST(ShotValues, WritesEachTypeSoThatItReadsBack) {
  ShotText text("shot.toml", "[[light]]\n");
  const std::string name = "a \"b\"\\\n é # ]";
  assign(text, "light[0].name", name, 0);
  assign(text, "light[0].type", Choice{1}, 0);
  assign(text, "light[0].far", kInfinity, 0);
  assign(text, "light[0].intensity", 1e22, 0);
  assign(text, "light[0].color", Color{0.1, -0., 1e-9}, 0);
  const Light light = interpret(Document("shot.toml", text.text())).scene.lights.at(0);
  EXPECT_EQ(light.name, name);
  EXPECT_EQ(light.type, LightType::sun);
  EXPECT_EQ(light.far, kInfinity);
  EXPECT_EQ(light.intensity, 1e22);
  EXPECT_THAT(light.color, ElementsAre(0.1, 0, 1e-9));
}

TEST(ShotValues, ReplacesARival) {
  expect_change(
      "[medium]\nextinction = 0.1  # thick\n",
      [](ShotText& text) { assign(text, "medium.visibility", std::optional(50.), 0); },
      "[medium]\n# thick\nvisibility = 50\n");
}

TEST(ShotValues, SetsMovesAndRemovesKeys) {
  const std::string key = "look.brightness", plain = "[look]\nbrightness = 2.0  # gain\n";
  const std::string two = "[look]\nbrightness = { keys = [[1, 3], [10, 2.0]] }  # gain\n";
  expect_change(
      plain,
      [&](ShotText& text) {
        add_key(text, key, 2., 10);
        assign(text, key, 4., 1);
        assign(text, key, 3., 1);
      },
      two);
  expect_change(
      two, [&](ShotText& text) { move_key(text, key, 1, 20); },
      "[look]\nbrightness = { keys = [[10, 2.0], [20, 3]] }  # gain\n");
  expect_change(
      two,
      [&](ShotText& text) {
        remove_key(text, key, 1);
        remove_key(text, key, 10);
      },
      plain);
}

TEST(ShotValues, KeepsKeysOnTheirOwnLines) {
  const std::string head = "[look.brightness]\ninterpolation = 'smooth'\nkeys = [\n  [1, 0],  # dark\n";
  expect_change(
      head + "  [9, 1],\n]\n",
      [](ShotText& text) {
        assign(text, "look.brightness", 5., 12);
        assign(text, "look.brightness", 2., 4);
        remove_key(text, "look.brightness", 9);
      },
      head + "  [4, 2],\n  [12, 5],\n]\n");
}

TEST(ShotValues, KeepsADriftAndLeavesATableAlone) {
  expect_change(
      "time = { value = 1, drift = 2 }\n", [](ShotText& text) { assign(text, "time", 3., 7); },
      "time = { value = 3, drift = 2 }\n");
  expect_change(
      "time = { value = 1, drift = 2 }\n", [](ShotText& text) { add_key(text, "time", 1., 7); },
      "time = { drift = 2, keys = [[7, 1]] }\n");
  ShotText text("shot.toml", "time = { table = 'a.csv' }");
  EXPECT_THAT(error_from([&] { assign(text, "time", 1., 0); }), HasSubstr("comes from a table"));
}

// Whatever an example looks like, each key of the schema can be added to it and taken away, and no other changes.
TEST(ShotValues, EveryKeyCanBeSetInEveryExample) {
  for (const char* example : {"nave", "loft", "billboards"}) {
    const std::string original = read_text_file(fs::path(TYNDALL_SOURCE_DIR) / "examples" / example / "shot.toml");
    ShotText text(example, original);
    std::map<std::string, std::string> wanted;
    for (const Key& key : all_keys()) {
      const std::string list = key.name.substr(0, key.name.find('.'));
      if (std::ranges::count(kLists, list) > 0 && list != "light") continue;
      const std::string full = list == "light" ? "light[0]" + key.name.substr(list.size()) : key.name;
      if (!text.has(full)) text.set(full, to_toml(wanted[full] = key.name));
    }
    const Document before(example, original), after(example, text.text());
    for (const auto& [key, value] : wanted) EXPECT_EQ(after.entries().at(key).value.text, value);
    for (const auto& [key, entry] : before.entries()) EXPECT_EQ(after.entries().at(key).value.text, entry.value.text);
    for (const auto& [key, value] : wanted) text.erase(key);
    EXPECT_EQ(text.text().substr(0, original.size()), original);
  }
}

using ShotFiles = InFolder;

TEST_F(ShotFiles, AMovedShotNamesTheSameFiles) {
  fs::create_directory("looks");
  ShotText text("shot.toml",
                "plate.image = 'a.####.exr'\nplate.layer = 'b'\ntime.table = '/t.csv'\n[[light]]\ncookie.file = { keys "
                "= [[1, 'looks/c.png']] }\n");
  move_shot(text, "shot.toml", "looks/new.toml");
  EXPECT_THAT(named_files(text), ElementsAre("../a.####.exr", "/t.csv", "c.png"));
  EXPECT_EQ(text.value("plate.layer"), "'b'");
}

TEST_F(ShotFiles, SavingToAFullDiskKeepsTheOldFile) {
  const auto listing = folder_listing();
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit full = {4, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &full);
  const std::string error = error_from([] { save_text_file("shot.toml", "time = 2\n"); });
  setrlimit(RLIMIT_FSIZE, &usual);
  EXPECT_THAT(error, HasSubstr("free space"));
  EXPECT_EQ(read_text("shot.toml"), kShot);
  EXPECT_EQ(folder_listing(), listing);
}

TEST_F(ShotFiles, SavingKeepsTheMarkThePermissionsAndALink) {
  write_text("é shot.toml", "\xEF\xBB\xBFtime = 1\r\n");
  const fs::perms group = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_write;
  fs::permissions("é shot.toml", group);
  fs::create_symlink("é shot.toml", "link.toml");
  fs::create_hard_link("é shot.toml", "old.toml");
  ShotText text("link.toml", read_text_file("link.toml"));
  text.set("time", "2");
  save_text_file("link.toml", text.text());
  EXPECT_EQ(read_text("é shot.toml"), "\xEF\xBB\xBFtime = 2\r\n");
  EXPECT_TRUE(fs::is_symlink("link.toml"));
  EXPECT_EQ(fs::status("é shot.toml").permissions(), group);
  // The old file was replaced, and never written into.
  EXPECT_EQ(read_text("old.toml"), "\xEF\xBB\xBFtime = 1\r\n");
  EXPECT_THAT(error_from([] { save_text_file("none/shot.toml", ""); }), HasSubstr("there is no folder"));
}

}  // namespace
}  // namespace tyndall::io
