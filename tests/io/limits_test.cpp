// Past each limit of docs/limits.md comes a refusal that names the cause, in little memory.
#include <ImfFrameBuffer.h>
#include <ImfOutputFile.h>
#include <ImfTiledOutputFile.h>
#include <zlib.h>

#include <algorithm>

#include "confined.h"
#include "io/frames.h"
#include "models.h"

namespace tyndall::io {
namespace {

using Limits = InFolder;

void expect_past_limit(const std::string& options, const std::string& cause) {
  const Outcome outcome = run_confined("render shot.toml -o out.exr --threads 1 " + options, {.memory = 256});
  EXPECT_EQ(outcome.status, 1) << cause;
  EXPECT_THAT(outcome.err, HasSubstr(cause));
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
}

void expect_shot_past_limit(const std::string& more, const std::string& cause) {
  write_text("shot.toml", kShot + more);
  expect_past_limit("", cause);
}

void expect_model_past_limit(const std::string& name, const std::string& bytes, const std::string& cause) {
  write_text(name, bytes);
  expect_shot_past_limit("[[mesh]]\nfile = '" + name + "'", cause);
}

// With its number in place of each @, and the next in place of each ^.
std::string repeated(int count, const std::string& text) {
  std::string all;
  for (int i = 0; i < count; ++i) {
    for (const char letter : text) {
      all += letter == '@' || letter == '^' ? std::to_string(i + (letter == '^' ? 1 : 0)) : std::string(1, letter);
    }
  }
  return all;
}

// From the last place that has the landmark, or from the start.
void overwrite(const std::string& path, const std::string& landmark, std::size_t offset, const std::string& with) {
  std::string bytes = read_text(path);
  write_text(path, bytes.replace((landmark.empty() ? 0 : bytes.rfind(landmark)) + offset, with.size(), with));
}

std::string big_endian(std::size_t size, unsigned number) {
  std::string bytes = packed<unsigned>({number}).substr(0, size);
  std::ranges::reverse(bytes);
  return bytes;
}

TEST_F(Limits, AnExrThatClaimsAHugePicture) {
  const DeepPixels one = [](int, int) { return std::vector<DeepSample>{{1, 1}}; };
  for (const bool deep : {false, true}) {
    for (const bool tiled : {false, true}) {
      SCOPED_TRACE(testing::Message() << "deep " << deep << ", tiled " << tiled);
      for (const auto& [side, cause] : {std::pair(32769, "32769x32769; each side must be 1 to 32768"),
                                        {1 << 30, "1073741824x1073741824; each side"},
                                        {32768, "truncated"},
                                        {8000, "truncated"}}) {
        if (deep) write_deep_exr("plate.exr", one, tiled);
        if (!deep) write_exr_parts("plate.exr", {{.planes = {{"Y", 1}, {"Z", 1}}, .tiled = tiled}});
        // So that a table of its chunks would fit.
        std::filesystem::resize_file("plate.exr", 4 << 20);
        overwrite("plate.exr", "dataWindow", 21, packed<int>({0, 0, side - 1, side - 1}));
        expect_past_limit("", cause);
      }
    }
  }
}

TEST_F(Limits, AnExrThatClaimsAHugeAttributeTileOrPixel) {
  write_exr("plate.exr", {{"Y", 1}, {"Z", 1}}, {{"owner", {.numbers = {}, .text = "me"}}});
  overwrite("plate.exr", "owner", 13, packed<int>({2'000'000'000}));
  expect_past_limit("", "its header is longer than the file");
  write_exr_parts("plate.exr", {{.planes = {{"Y", 1}, {"Z", 1}}, .tiled = true}});
  overwrite("plate.exr", "tiledesc", 13, packed<int>({1 << 24, 8}));
  expect_past_limit("", "its tiles are larger than any picture");
  write_deep_exr("plate.exr", [](int x, int y) { return std::vector<DeepSample>(x + y == 0 ? 16385 : 0, {1, 0.1F}); });
  expect_past_limit("", "more than 16384 samples in one pixel");
}

TEST_F(Limits, AnotherFormatThatClaimsAHugePicture) {
  ASSERT_EQ(run_tyndall("render shot.toml -o a.png -o a.jpg -o a.tif -o a.dpx -o a.tga").status, 0);
  for (const auto& [side, cause] : {std::pair(60000U, "60000x60000; each side must be 1 to 32768"),
                                    {32768U, "claims 32768x32768 pixels and does not hold them"}}) {
    overwrite("a.png", "IHDR", 4, big_endian(4, side) + big_endian(4, side));
    const std::string chunk = read_text("a.png").substr(12, 17);
    overwrite("a.png", "IHDR", 17, big_endian(4, crc32(0, reinterpret_cast<const Bytef*>(chunk.data()), 17)));
    // As progressive, which takes its memory as it is opened.
    const std::string frame = read_text("a.jpg").contains("\xFF\xC0") ? "\xFF\xC0" : "\xFF\xC2";
    overwrite("a.jpg", frame, 5, big_endian(2, side) + big_endian(2, side));
    overwrite("a.jpg", frame, 1, "\xC2");
    for (const short tag : {256, 257}) overwrite("a.tif", packed<short>({tag, 3, 1, 0}), 8, packed<unsigned>({side}));
    const bool is_little = read_text("a.dpx").starts_with("XPDS");
    overwrite("a.dpx", "", 772,
              (is_little ? packed<unsigned>({side, side}) : big_endian(4, side) + big_endian(4, side)));
    overwrite("a.tga", "", 12, packed<unsigned>({side << 16U | side}));
    for (const std::string name : {"a.png", "a.jpg", "a.tif", "a.dpx", "a.tga"}) {
      // The others share one check of their sides, and each run loads OpenImageIO.
      if (side > 32768 && name != "a.png" && name != "a.jpg") continue;
      SCOPED_TRACE(name);
      expect_past_limit("--set plate.image=" + name, cause);
    }
  }
}

TEST_F(Limits, LeaveRoomFor16kAnd1024Lights) {
  // Whose size is not in doubt, though it is nearly all blank.
  for (const bool tiled : {false, true}) {
    Imf::Header header(16384, 1100);
    header.compression() = Imf::RLE_COMPRESSION;
    header.channels().insert("Z", Imf::Channel(Imf::HALF));
    if (tiled) {
      header.setTileDescription(Imf::TileDescription(500, 300));
      Imf::TiledOutputFile file("wide.exr", header);
      file.setFrameBuffer({});
      file.writeTiles(0, file.numXTiles() - 1, 0, file.numYTiles() - 1);
    } else {
      Imf::OutputFile file("wide.exr", header);
      file.setFrameBuffer({});
      file.writePixels(1100);
    }
    EXPECT_EQ(ImageFile("wide.exr").depth({}).label, "Z");
  }
  write_exr_parts("plate.exr", {{{{"Y", 0}, {"Z", 10}}, plain_frame(16384, 1)}});
  write_text("rig.csv", "name,x,y,z\n" + repeated(1024, "sun@,0,@,0\n"));
  const std::string shot = kShot;
  write_text("shot.toml", shot.substr(0, shot.rfind("matrix")) + "rotation = [-90, 0, 0]\nrig.file = 'rig.csv'");
  const Outcome outcome = run_confined("render shot.toml -o out.exr --threads 1 --pass light", {.memory = 256});
  ASSERT_EQ(outcome.err, "");
  EXPECT_NEAR(*read_color("out.exr").view().at(8192, 0) / 1024, gathered(10), 0.005 * gathered(10));
}

TEST_F(Limits, OfLightsAndOtherItems) {
  expect_shot_past_limit(repeated(10000, "[[light]]\n"), "a shot can have 10000 of [[light]]");
  expect_shot_past_limit(repeated(10001, "[[card]]\n"), "a shot can have 10000 of [[card]]");
  write_text("rig.csv", "name,x,y,z\n" + repeated(10001, "a@,0,0,0\n"));
  expect_shot_past_limit("rig.file = 'rig.csv'", "more than 10000 lights");
  write_text("rig.csv", "frame,name,x,y,z\n" + repeated(400, "0,a@,-9,0,0\n2,a@,9,0,0\n"));
  expect_shot_past_limit(
      "[[light]]\nrig.file = 'rig.csv'\nrotation = 0\n[sequence]\nframes = 1\nshutter = 1\nshutter_samples = 256",
      "more than 100000 copies of lights");
  Scene scene = load({"sequence.shutter=0"}).scene();
  scene.lights.resize(100001);
  EXPECT_THAT(error_from([&] { validate(scene, {}); }), HasSubstr("a scene can have 100000 lights"));
}

TEST_F(Limits, OfKeysFramesAndText) {
  expect_past_limit("--frames 0-1000000", "more than 1000000 frames");
  expect_past_limit("--frames " + repeated(5000, "1-999999,"), "more than 1000000 frames");
  expect_past_limit("--frames 100000000", "within 99999999 of 0");
  EXPECT_THAT(parse_frames("2073599-2073600"), ElementsAre(2073599, 2073600));
  expect_shot_past_limit("intensity.keys = [" + std::string(1'000'001, ',') + "]", "more than 1000000 items");
  write_text("long.csv", std::string(1'000'001, '\n'));
  expect_shot_past_limit("intensity.table = 'long.csv'", "long.csv has more than 1000000 lines");
  expect_shot_past_limit("intensity.table = '/dev/zero'", "not text at all");
  std::filesystem::resize_file("shot.toml", (256 << 20) + 1);
  expect_past_limit("", "shot.toml is over 256 MiB");
}

TEST_F(Limits, OfNestingInAShot) {
  const std::string dots = repeated(50000, "a.") + "a";
  expect_past_limit("--set " + dots + "=1", "nested more than 100 deep");
  expect_past_limit("--set 'time={" + dots + "=1}'", "nested more than 100 deep");
  for (const std::string& deep : {dots + " = 1", "[" + dots + "]", "a = " + repeated(50000, "["),
                                  "a = " + repeated(50000, "{a="), R"(b = { a = """x"""", )" + dots + " = 1 }"}) {
    expect_shot_past_limit(deep, "shot.toml is nested more than 100 deep");
  }
  const std::string marks = repeated(200, "[.{");
  for (const std::string name : {R"('@\')", R"("\"@")", "'''it's\n@'''", "'key'  # it's @"}) {
    write_text("shot.toml", replaced(kShot, "\"key\"", replaced(name, "@", marks)));
    EXPECT_EQ(load_error(), "");
  }
}

TEST_F(Limits, OfGltf) {
  write_text("a.bin", packed<float>({0, 0, 0, 1, 0, 0, 0, 1, 0}));
  const auto gltf = [](const std::string& nodes, const std::string& accessor = R"("bufferView": 0, "count": 3)") {
    return R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "buffers": [{"uri": "a.bin", "byteLength": 36}],
      "bufferViews": [{"buffer": 0, "byteLength": 36}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
      "accessors": [{"type": "VEC3", "componentType": 5126, )" +
           accessor + R"(}], "nodes": [)" + nodes + R"({"mesh": 0}]})";
  };
  const auto expect = [](const std::string& text, const char* cause) {
    expect_model_past_limit("a.gltf", text, cause);
  };
  EXPECT_EQ(open("a.gltf", gltf(repeated(990, R"({"children": [^]},)"))).instances_at(0).size(), 1);
  expect(gltf(repeated(1000, R"({"children": [^]},)")), "nested more than 1000 deep");
  expect(gltf(R"({"children": [1]}, {"children": [0, 2]},)"), "its own ancestor");
  expect(gltf(repeated(60, R"({"children": [^, ^]},)")), "more than 1000000 nodes");
  expect(gltf(R"({"extras": )" + repeated(100000, "[") + repeated(100000, "]") + "},"), "nested more than 100 deep");
  expect(gltf("", R"("bufferView": 0, "count": 4000000000)"), "more than 100000000 triangles");
  expect(gltf("", R"("bufferView": 0, "count": 90000000)"), "claims 90000000 elements");
  expect(gltf("", R"("count": 90000000)"), "claims 90000000 elements");
  const std::string instanced =
      R"({"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 0}}}},)";
  std::filesystem::resize_file("a.bin", 100000);
  expect(replaced(gltf(instanced, R"("count": 2000000)"), "36", "100000"), "more than 1000000 nodes and instances");
}

TEST_F(Limits, OfFbxAndPly) {
  const auto expect = [](const std::string& bytes, const char* cause) {
    expect_model_past_limit("a.fbx", bytes, cause);
  };
  expect(repeated(100000, "A: {\n"), "its records are nested more than 100 deep");
  expect("Objects: { Geometry: 1 { Vertices: *900000000 { a: 0 } } }", "claims 900000000 elements");
  const std::string models =
      "Objects: {\n" + repeated(1001, "Model: ^, \"Model::a\", \"Null\" {}\n") + "}\nConnections: {\n";
  expect(models + repeated(1001, "C: \"OO\",^,@\n") + "}", "nested more than 1000 deep");
  expect(models + "C: \"OO\",1,0\nC: \"OO\",2,1\nC: \"OO\",1,2\n}", "its own ancestor");

  const std::string head = std::string("Kaydara FBX Binary  \0\x1A\0", 23) + packed<int>({7400});
  expect(head + repeated(50000, packed<int>({700027, 0, 0}) + "\1A"), "its records are nested more than 100 deep");
  expect(head + packed<int>({62, 1, 14}) + "\7KeyTimel" + packed<int>({500000000, 1, 1}) + "x",
         "claims 500000000 elements");

  const std::string ply = "ply\nformat ascii 1.0\nelement vertex ";
  expect_model_past_limit("a.ply", ply + "90000000\nend_header\n0\n", "claims 90000000 elements");
  expect_model_past_limit("a.ply", ply + "4000000000\nproperty float x\nend_header\n0\n",
                          "more than 100000000 triangles");
}

TEST_F(Limits, OfTrianglesThatShadowVolumesExtrude) {
  write_text("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\n" + repeated(20001, "f 1 2 3\n"));
  expect_shot_past_limit(repeated(5000, "[[mesh]]\nfile = 'a.obj'\n") + "[render]\nmethod = 'shadow_volume'",
                         "more than 100000000 triangles to extrude");
}

}  // namespace
}  // namespace tyndall::io
