// Each bad input gets one line with its place and remedy, a failing status, and leaves the folder as it was.
#include <algorithm>

#include "fixture.h"

namespace tyndall::io {
namespace {

using testing::HasSubstr;

using BadInput = InFolder;
using Phrases = std::vector<std::string>;

void expect_refusal(const std::string& options, const Phrases& phrases, int status = 1) {
  SCOPED_TRACE(phrases.front());
  write_text("out.exr", "earlier");
  const auto listing = folder_listing();
  const Outcome outcome = run_tyndall("render shot.toml -o out.exr " + options);
  EXPECT_EQ(outcome.status, status);
  EXPECT_EQ(std::count(outcome.err.begin(), outcome.err.end(), '\n'), 1) << outcome.err;
  for (const std::string& phrase : phrases) EXPECT_THAT(outcome.err, HasSubstr(phrase));
  EXPECT_EQ(read_text("out.exr"), "earlier");
  EXPECT_EQ(folder_listing(), listing);
}

void expect_edit_refused(const std::string& from, const std::string& to, const Phrases& phrases) {
  write_text("shot.toml", replaced(kShot, from, to));
  expect_refusal("", phrases);
}

TEST_F(BadInput, MissingFiles) {
  expect_edit_refused("plate.exr", "gone.exr", {"shot.toml:2: plate.image: gone.exr does not exist"});
  expect_edit_refused("plate.exr", ".", {"shot.toml:2: plate.image: . is a folder"});
  std::filesystem::remove("shot.toml");
  expect_refusal("", {"shot.toml does not exist"});
}

TEST_F(BadInput, DamagedImages) {
  write_deep_exr("deep.exr", [](int, int) { return std::vector<DeepSample>{{1, 1}}; });
  truncate_to_half("deep.exr");
  expect_refusal("--set plate.depth.file=deep.exr", {"deep.exr is truncated"});
  truncate_to_half("plate.exr");
  expect_refusal("", {"shot.toml:2: plate.image: plate.exr is truncated", "again"});
  write_text("plate.exr", "");
  expect_refusal("", {"plate.exr is truncated, damaged or not a .exr file"});
}

TEST_F(BadInput, ADamagedPartThatWouldPassThrough) {
  const Frame frame = ExrPart{}.frame;
  write_exr_parts("plate.exr", {{{{"Y", 0}, {"Z", 1}}, frame, "main"}, {{{"mask", 0}}, frame, "matte"}});
  std::filesystem::resize_file("plate.exr", std::filesystem::file_size("plate.exr") - 1000);
  expect_refusal("", {"the plate's part \"matte\" is truncated", "output.passthrough"});
  EXPECT_EQ(run_tyndall("render shot.toml -o out.exr --set output.passthrough=false").err, "");
}

TEST_F(BadInput, BrokenSyntax) { expect_edit_refused("0.1", "0,1", {"shot.toml:11:", "TOML"}); }

TEST_F(BadInput, MisspeltKeys) {
  expect_edit_refused("extinction", "extintion", {"shot.toml:11: medium.extintion:", "mean medium.extinction?"});
  expect_edit_refused("[camera]", "[camra]", {"shot.toml:5: camra:", "mean camera?"});
  expect_edit_refused("[[light]]", "[[lights]]", {"shot.toml:14: lights:", "mean light?"});
  expect_edit_refused("channel", "chanel", {"shot.toml:3:", "mean plate.depth.channel?"});
  expect_edit_refused("name = \"key\"", "colour = 1", {"shot.toml:15: light[0].colour:", "mean light.color?"});
  expect_edit_refused("focal", "extinction", {"shot.toml:7: camera.extinction:", "mean medium.extinction?"});
  expect_edit_refused("extinction", "murk", {"medium takes extinction, visibility, albedo, anisotropy,"});
}

TEST_F(BadInput, ValuesOutOfRange) {
  expect_edit_refused("0.1", "-0.1", {"shot.toml:11: medium.extinction: -0.1 is out of range", "0 or more"});
  expect_edit_refused("0.1", "nan", {"shot.toml:11: medium.extinction: nan"});
  expect_edit_refused("far = 1000", "far = 1\nnear = 2", {"shot.toml:13: medium.near:", "less than medium.far"});
  expect_refusal("--set render.steps=1e12", {"render.steps:", "0 to 65536"});
}

TEST_F(BadInput, WrongTypes) {
  expect_edit_refused("18", "\"18mm\"", {"shot.toml:7: camera.focal: must be a number, not \"18mm\""});
  expect_edit_refused("\"sun\"", "\"area\"", {R"(shot.toml:16: light[0].type: must be one of "spot", "sun")"});
  expect_edit_refused("[1, 0, 0, 0], ", "", {"shot.toml:6: camera.matrix: must be four rows of four numbers"});
  expect_edit_refused("name = \"key\"", "color = [1, 1]", {"shot.toml:15: light[0].color: must be [r, g, b]"});
  expect_edit_refused("name", "shadow", {"shot.toml:15: light[0].shadow: must be a table, such as { file"});
  expect_edit_refused("[[light]]", "[light]", {"shot.toml:14: light:", "[[light]]"});
  expect_edit_refused("far = 1000", "[render]\nsteps = 1.5", {"shot.toml:13: render.steps: must be a whole number"});
}

TEST_F(BadInput, MissingKeys) {
  expect_edit_refused("matrix", "#", {"shot.toml:5: camera.matrix: is missing"});
  expect_edit_refused("\"sun\"\nmatrix", "\"sun\"\n#", {"shot.toml:14: light[0].matrix: is missing"});
  expect_edit_refused("image = \"plate.exr\"\ndepth", "#", {"shot.toml:1: plate.image: is missing"});
  expect_refusal("--pass light", {"shot.toml:1: plate.depth.file: is missing"});
  expect_edit_refused("image", "#", {"shot.toml:1: plate.image: is missing", "--pass light"});
  expect_edit_refused("name = \"key\"", "shadow = { kind = \"z\" }",
                      {"shot.toml:15: light[0].shadow.file: is missing"});
}

TEST_F(BadInput, DuplicateLightNames) {
  const std::string shot = kShot;
  write_text("shot.toml", shot + shot.substr(shot.find("[[light]]")));
  expect_refusal("", {"shot.toml:19: light[1].name: another light is named \"key\""});
}

TEST_F(BadInput, AbsentChannelsAndLayers) {
  expect_refusal("--set plate.layer=fog", {"plate.exr has no colour layer \"fog\"; its layers are rgba"});
  expect_edit_refused("\"Z\"", "\"depth.Z\"", {"shot.toml:3: plate.depth: plate.exr", "channels are B, G, R, Z"});
}

TEST_F(BadInput, SingularMatrix) {
  expect_edit_refused("[0, 1, 0, 0]", "[0, 0, 0, 0]", {"shot.toml:6: camera.matrix: is singular"});
}

TEST_F(BadInput, DepthOfAnotherShape) {
  write_exr_parts("small.exr", {{{{"Z", 1}}, {{0, 0, 8, 4}, {0, 0, 8, 4}}}});
  expect_refusal("--set plate.depth.file=small.exr", {"small.exr is 8x4 but plate.exr is 65x65"});
}

TEST_F(BadInput, Overrides) {
  expect_refusal("--set medium.extinction", {"--set medium.extinction: expected key=value"});
  expect_refusal("--set medium.anisotropy=1", {"--set medium.anisotropy=1: ", "-0.999 to 0.999"});
  expect_refusal("--set light.fill.intensity=1", {"--set light.fill.intensity=1: ", "the lights are key (0)"});
  expect_refusal("--set light.1.intensity=1", {"the lights are key (0)"});
  expect_refusal("--set light.key.intensty=1", {"mean light.intensity?"});
  expect_refusal("--set light.cookie.strenght=1", {"mean light.cookie.strength?"});
  expect_refusal("--set medium.far.x=1", {"medium.far holds a value"});
  expect_refusal("--method fast", {R"(--method fast: render.method: must be one of "epipolar", "march")"});
}

TEST_F(BadInput, Usage) {
  expect_refusal("--pass haze", {"composite", "tyndall render --help"}, 2);
  expect_refusal("--threads -1", {"--threads"}, 2);
}

TEST_F(BadInput, Frames) {
  expect_refusal("--frames 1-3", {"cannot write 3 frames to the one file out.exr", "out.####.exr"});
  expect_refusal("-o 'out.####.exr'", {"out.####.exr: it names a sequence", "--frames"});
  expect_refusal("--frames 1..3", {"--frames 1..3: sequence.frames:", "1-10x2"});
  expect_refusal("--set 'plate.image=gone.####.exr'", {"no frame of gone.####.exr exists"});
  expect_refusal("--set 'light.shadow.file=map.####.exr'", {"map.####.exr names a sequence", "--frames"});
  expect_refusal("--set 'light.intensity={ keys = [[1, 0], [2, 1]] }'",
                 {"light[0].intensity: is animated", "--frames"});
}

TEST_F(BadInput, AnOptionIsBlamedForWhatItBreaksElsewhere) {
  expect_refusal("--set medium.height.falloff=2", {"error: --set medium.height.falloff=2: medium.height.up:"});
  expect_refusal("--set plate.depth.channel=W", {"error: shot.toml:3 with --set plate.depth.channel=W: plate.depth:"});
  write_text("shot.toml", replaced(kShot, "far = 1000", "near = 5"));
  expect_refusal("--set medium.far=2 --set medium.albedo=1",
                 {"error: shot.toml:12 with --set medium.far=2: medium.near:"});
}

TEST_F(BadInput, Outputs) {
  const std::string plate = read_text("plate.exr");
  std::filesystem::create_directory("folder.exr");
  expect_refusal("-o out.bmp", {"out.bmp", ".exr, .png"});
  expect_refusal("-o gone/out.exr", {"gone/out.exr", "no folder"});
  expect_refusal("-o folder.exr", {"folder.exr: it is a folder"});
  expect_refusal("-o ./plate.exr", {"plate.exr: it is an input"});
  EXPECT_TRUE(read_text("plate.exr") == plate);
}

TEST_F(BadInput, Volumes) {
  expect_refusal("--set volume.density=1", {"the shot has no volumes", "[[volume]]"});
  expect_edit_refused("[[light]]", "[volume]\n[[light]]", {"shot.toml:14", "[[volume]], in double brackets"});
  const auto expect_volume_refused = [](const std::string& keys, const Phrases& phrases) {
    expect_edit_refused("[[light]]", "[[volume]]\n" + keys + "\n[[light]]", phrases);
  };
  expect_volume_refused("shape = \"cone\"", {"shot.toml:15: volume[0].shape", R"("box", "sphere")"});
  expect_volume_refused("size = [1, 2]", {"shot.toml:15: volume[0].size", "[x, y, z]"});
  expect_volume_refused("size = [1, 0, 1]", {"shot.toml:15: volume[0].size"});
  expect_volume_refused("clear = 2", {"shot.toml:15: volume[0].clear", "0 to 1"});
  expect_volume_refused("centre = 0", {"shot.toml:15", "did you mean volume.center?"});
  expect_volume_refused("name = \"a\"\n[[volume]]\nname = \"a\"", {"shot.toml:17", "another volume is named \"a\""});
  std::string many;
  for (int i = 0; i < 16; ++i) many += "[[volume]]\n";
  expect_volume_refused(many, {"shot.toml:", "16 volumes"});

  write_text("shot.toml", std::string(kShot) + "[[volume]]\nname = \"mist\"\n");
  expect_refusal("--set volume.smoke.density=1", {"the volumes are mist (0)"});
  expect_refusal("--set volume.1.density=1", {"the volumes are mist (0)"});
  expect_refusal("--set volume.mist.density=-1", {"--set", "volume[0].density"});
}

TEST_F(BadInput, ACueSheetWithNotesAndSlips) {
  write_text("shot.toml", std::string(kShot) + "[[light]]\nrig.file = 'rig.csv'\nrotation = 0\n");
  const std::string rig = "name,notes,x,y,z\r\nleft,\"the 6\"\" lamp,\r\nby the door\",1,2,3\r\nLeft.,,4,5,6\r\n";
  write_text("rig.csv", rig);
  const Shot shot = load();
  ASSERT_EQ(shot.scene().lights.size(), 3);
  EXPECT_EQ(shot.scene().lights[1].matrix[2][3], 3);
  EXPECT_THAT(shot.warnings({}), testing::Contains(HasSubstr(R"(rig.csv:4: "left" and "Left." are two fixtures)")));
  write_text("rig.csv", replaced(rig, "door\"", "door"));
  expect_refusal("", {"rig.csv:2: a quotation mark is not closed"});
}

TEST_F(BadInput, Controls) {
  expect_refusal("--set holdout.enabled=1", {"holdout.enabled", "true or false"});
  expect_refusal("--set holdout.enabled=no", {"holdout.enabled", "true or false"});
  expect_refusal("--set look.dimming=true", {"look.dimming", "a number, not true"});
  expect_refusal("--set medium.visibility=0", {"medium.visibility", "above 0"});
  expect_refusal("--set medium.visibility=9 --set medium.extinction=1", {"medium.visibility", "keep one"});
  expect_refusal("--set medium.height.falloff=2", {"medium.height.up", R"("y" or "z")"});
  expect_refusal("--set light.near=3 --set light.far=2", {"light[0].near", "less than"});
  expect_refusal("--set light.anisotropy=1", {"light[0].anisotropy", "0.999"});
  expect_refusal("--set light.group=a.b", {"light[0].group", "letters, digits and underscores"});
  expect_edit_refused("far = 1000", "visibility = 50", {"shot.toml:12: medium.visibility", "keep one"});
}

TEST_F(BadInput, Layers) {
  expect_refusal("--layers light,fog", {"--layers", "fog", "transmittance"}, 2);
  const Outcome outcome = run_tyndall("render shot.toml -o out.png --layers all");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("only an EXR holds layers"));
  EXPECT_FALSE(std::filesystem::exists("out.png"));
}

}  // namespace
}  // namespace tyndall::io
