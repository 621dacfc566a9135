// Reading glTF, FBX, OBJ and PLY.
#include "io/model/model.h"

#include <cmath>
#include <numbers>

#include "fixture.h"
#include "io/image/codec.h"

// Assimp 5.2 leaks some of what it parses of an FBX.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): LeakSanitizer's name for it.
extern "C" const char* __lsan_default_suppressions() { return "leak:libassimp"; }

namespace tyndall::io {
namespace {

using testing::AllOf;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pointwise;
using Numbers = std::vector<double>;
using Models = InFolder;

constexpr double kPi = std::numbers::pi;
constexpr double kTolerance = 1e-5;  // files and Assimp hold floats

auto near(const Numbers& expected) { return Pointwise(DoubleNear(kTolerance), expected); }

// The three rows that matter, end to end.
Numbers rows(const Matrix& m) {
  Numbers all;
  for (int row = 0; row < 3; ++row) all.insert(all.end(), m[row].begin(), m[row].end());
  return all;
}

// The first triangle's, in the world.
Numbers corners(const Instance& instance) {
  Numbers all;
  for (const std::uint32_t index : instance.mesh->triangles.at(0)) {
    const auto [x, y, z] = instance.mesh->points.at(index);
    for (int i = 0; i < 3; ++i) {
      const auto& row = instance.matrix[i];
      all.push_back(row[0] * x + row[1] * y + row[2] * z + row[3]);
    }
  }
  return all;
}

Numbers uvs(const Mesh& mesh) {
  Numbers all;
  for (const std::uint32_t index : mesh.triangles.at(0))
    all.insert(all.end(), {mesh.uvs.at(index)[0], mesh.uvs[index][1]});
  return all;
}

Model open(const std::string& name, const std::string& text) {
  write_text(name, text);
  return Model(name);
}

std::string error_of(const std::string& name, const std::string& text) {
  return error_from([&] { open(name, text); });
}

template <class T>
std::string packed(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string data_uri(const std::string& bytes) {
  const std::string digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", padded = bytes + '\0';
  std::string uri = "data:application/octet-stream;base64,";
  for (std::size_t bit = 0; bit < 8 * bytes.size(); bit += 6) {
    const unsigned pair =
        static_cast<std::uint8_t>(padded[bit / 8]) << 8 | static_cast<std::uint8_t>(padded[bit / 8 + 1]);
    uri += digits[pair >> (10 - bit % 8) & 63];
  }
  return uri + std::string((3 - bytes.size() % 3) % 3, '=');
}

// Its alpha is 0.2 and 0.6 above, and 1 and 0 below.
void write_leaf(const std::string& name) {
  write_exr_parts(name, {{.planes = {{"R", 1},
                                     {"G", 1},
                                     {"B", 1},
                                     {"A", [](int x, int y) { return y == 0 ? 0.2F + 0.4F * x : 1.F - x; }}},
                          .frame = plain_frame(2, 2)}});
}

// Accessor 0 is a triangle's points and 1 its UVs. Each accessor has a view of the same index.
struct Gltf {
  Gltf() {
    add("VEC3", {0, 0, 0, 1, 0, 0, 0, 1, 0});
    add("VEC2", {0, 0, 1, 0, 0, 1});
  }

  void add(const std::string& type, const std::vector<float>& values) {
    const std::size_t width = type.starts_with("VEC") ? type[3] - '0' : 1;
    add(type, values.size() / (type == "MAT4" ? 16 : width), "5126", packed(values));
  }

  void add(const std::string& type, std::size_t count, const std::string& component, const std::string& bytes) {
    const std::string comma = added == 0 ? "" : ",";
    views += comma + R"({"buffer": 0, "byteOffset": )" + std::to_string(buffer.size()) + R"(, "byteLength": )" +
             std::to_string(bytes.size()) + "}";
    accessors += comma + R"({"bufferView": )" + std::to_string(added++) + R"(, "type": ")" + type + R"(", "count": )" +
                 std::to_string(count) + R"(, "componentType": )" + component + "}";
    buffer += bytes;
  }

  [[nodiscard]] std::string text(const std::string& rest, const std::string& uri) const {
    return R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "buffers": [{)" +
           (uri.empty() ? "" : R"("uri": ")" + uri + "\",") + R"("byteLength": )" + std::to_string(buffer.size()) +
           R"(}], "bufferViews": [)" + views + R"(], "accessors": [)" + accessors + "]," + rest + "}";
  }

  [[nodiscard]] std::string binary(const std::string& rest) const {
    std::string json = text(rest, ""), body = buffer;
    json.resize((json.size() + 3) / 4 * 4, ' ');
    body.resize((body.size() + 3) / 4 * 4);
    const auto word = [](std::size_t x) { return packed<std::uint32_t>({static_cast<std::uint32_t>(x)}); };
    return "glTF" + word(2) + word(28 + json.size() + body.size()) + word(json.size()) + "JSON" + json +
           word(body.size()) + "BIN" + '\0' + body;
  }

  [[nodiscard]] Model load(const std::string& rest) const { return open("a.gltf", text(rest, data_uri(buffer))); }

  std::string buffer, views, accessors;
  int added = 0;
};

const std::string kMesh = R"("meshes": [{"name": "wedge", "primitives": [{"attributes": {"POSITION": 0}}]}],)";
const std::string kOneMesh = kMesh + R"("nodes": [{"name": "door", "mesh": 0}])";

std::string with_material(const std::string& material, const std::string& image = R"("uri": "leaf.exr")",
                          const std::string& sampler = "") {
  return replaced(kOneMesh, "0}}", R"(0, "TEXCOORD_0": 1}, "material": 0})") + R"(, "materials": [{)" + material +
         R"(}], "textures": [{"source": 0, "sampler": 0}], "images": [{)" + image + R"(}], "samplers": [{)" + sampler +
         "}]";
}

const std::string kTextured = R"("pbrMetallicRoughness": {"baseColorTexture": {"index": 0}})";
const std::string kMasked = R"("alphaMode": "MASK",)" + kTextured;

std::string animation(const std::string& pointer, int input, int output, const std::string& blend = "LINEAR") {
  const std::string target =
      pointer.starts_with('/')
          ? R"("path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": ")" + pointer + "\"}}"
          : R"("node": )" + pointer.substr(0, 1) + R"(, "path": ")" + pointer.substr(2) + "\"";
  return R"({"channels": [{"sampler": 0, "target": {)" + target + R"(}}], "samplers": [{"input": )" +
         std::to_string(input) + R"(, "output": )" + std::to_string(output) + R"(, "interpolation": ")" + blend +
         "\"}]}";
}

TEST_F(Models, AreKnownByExtension) {
  for (const char* name : {"a.gltf", "a.GLB", "a.Fbx", "a.obj", "a.ply"}) EXPECT_TRUE(Model::is_model(name));
  EXPECT_FALSE(Model::is_model("obj.exr"));
  EXPECT_THAT(error_of("a.usd", "x"), AllOf(HasSubstr("a.usd"), HasSubstr(".glb")));
}

TEST_F(Models, GltfNodesNestAndShareMeshes) {
  Gltf gltf;
  gltf.add("VEC3", {0, 0, 1, 0, 0, 2});
  const Model model = open("a.glb", gltf.binary(kMesh + R"("nodes": [
      {"translation": [1, 2, 3], "rotation": [0, 0, 0.70710678, 0.70710678], "scale": [2, 3, 4], "children": [1, 2]},
      {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 5, 0, 0, 1]},
      {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 2}}}}])"));
  const std::vector<Instance> instances = model.instances_at(0);
  ASSERT_EQ(instances.size(), 3U);
  EXPECT_THAT(corners(instances[0]), near({1, 12, 3, 1, 14, 3, -2, 12, 3}));
  EXPECT_THAT(rows(instances[2].matrix), near({0, -3, 0, 1, 2, 0, 0, 2, 0, 0, 4, 11}));
  EXPECT_EQ(instances[0].mesh, instances[2].mesh);
  EXPECT_EQ(model.up(), UpAxis::y);
  EXPECT_EQ(model.duration(), 0);
  EXPECT_THAT(model.notes(), IsEmpty());
}

TEST_F(Models, GltfCamerasAndLightsHaveTheirNodesNamesAndNoScale) {
  Gltf gltf;
  gltf.add("SCALAR", {0, 2});
  gltf.add("SCALAR", {683, 2049});
  const Model model = gltf.load(R"("nodes": [{"scale": [2, 3, 4], "children": [1, 2, 3, 4, 5]},
      {"name": "wide", "camera": 0, "translation": [1, 1, 1], "rotation": [0, 0.70710678, 0, 0.70710678]},
      {"name": "free", "camera": 1}, {"name": "plan", "camera": 2},
      {"name": "key", "scale": [0, 0, 0], "extensions": {"KHR_lights_punctual": {"light": 0}}},
      {"name": "key", "extensions": {"KHR_lights_punctual": {"light": 1}}}],
    "cameras": [{"type": "perspective", "perspective": {"yfov": 1, "aspectRatio": 2}},
      {"type": "perspective", "perspective": {"yfov": 1}},
      {"type": "orthographic", "orthographic": {"xmag": 3, "ymag": 2}}],
    "extensions": {"KHR_lights_punctual": {"lights": [
      {"type": "spot", "color": [0.5, 0.25, 0], "intensity": 6830, "spot": {"innerConeAngle": 0.5}},
      {"type": "directional"}]}},
    "animations": [)" + animation("/extensions/KHR_lights_punctual/lights/1/intensity", 2, 3) +
                                "]");
  EXPECT_FALSE(model.has_meshes());
  const std::vector<ModelCamera> cameras = model.cameras_at(0);
  ASSERT_EQ(cameras.size(), 3U);
  EXPECT_EQ(cameras[0].name, "wide");
  EXPECT_THAT(rows(cameras[0].matrix), near({0, 0, 1, 2, 0, 1, 0, 3, -1, 0, 0, 4}));
  EXPECT_THAT((Numbers{cameras[0].width.value_or(0), cameras[0].height.value_or(0)}),
              near({4 * std::tan(0.5), 2 * std::tan(0.5)}));
  EXPECT_EQ(cameras[1].width, std::nullopt);
  EXPECT_EQ(cameras[1].height, cameras[0].height);
  EXPECT_EQ(std::tuple(cameras[2].orthographic, cameras[2].width, cameras[2].height), std::tuple(true, 6, 4));

  const std::vector<ModelLight> lights = model.lights_at(1);
  ASSERT_EQ(lights.size(), 2U);
  EXPECT_EQ(lights[0].type, LightType::spot);
  EXPECT_THAT(rows(lights[0].matrix), near(rows(kIdentity)));
  EXPECT_THAT(lights[0].color, ElementsAre(1, 0.5, 0));
  EXPECT_THAT((Numbers{lights[0].intensity, lights[0].fov, lights[0].edge_fade}), near({5, 90, 1 - std::tan(0.5)}));
  EXPECT_EQ(std::tuple(lights[1].name, lights[1].type, lights[1].intensity), std::tuple("key", LightType::sun, 2));
}

TEST_F(Models, GltfAnimationsPlayTogetherAndHoldTheirEnds) {
  Gltf gltf;
  gltf.add("SCALAR", {1, 3});
  gltf.add("VEC3", {2, 0, 0, 6, 0, 0});
  gltf.add("VEC3", {9, 0, 0, 2, 0, 0, 4, 0, 0, -8, 0, 0, 6, 0, 0, 9, 0, 0});
  gltf.add("VEC4", {0, 0, 0, 1, 0, 0, -std::sin(1.F), -std::cos(1.F)});
  const Model model = gltf.load(kMesh + R"("nodes": [{"children": [1, 2, 3, 4]},
      {"name": "same", "mesh": 0}, {"name": "same", "mesh": 0}, {"mesh": 0}, {"mesh": 0}], "animations": [)" +
                                animation("1 translation", 2, 3) + "," + animation("2 translation", 2, 3, "STEP") +
                                "," + animation("3 translation", 2, 4, "CUBICSPLINE") + "," +
                                animation("4 rotation", 2, 5) + "," + animation("1 translation", 2, 3, "STEP") + "]");
  const auto at = [&](double seconds) {
    const std::vector<Instance> all = model.instances_at(seconds);
    return Numbers{all.at(0).matrix[0][3], all.at(1).matrix[0][3], all.at(2).matrix[0][3],
                   std::atan2(all.at(3).matrix[1][0], all.at(3).matrix[0][0])};
  };
  EXPECT_THAT(at(0), near({2, 2, 2, 0}));
  EXPECT_THAT(at(1.5), near({3, 2, 4.5, 0.5}));
  EXPECT_THAT(at(3), near({6, 6, 6, 2}));
  EXPECT_THAT(at(9), near({6, 6, 6, 2}));
  EXPECT_EQ(model.duration(), 3);
  EXPECT_EQ(model.instances_at(1)[0].mesh, model.instances_at(2)[0].mesh);
  EXPECT_THAT(model.notes(), ElementsAre(HasSubstr("\"animation 4\" is not played")));
}

TEST_F(Models, GltfMeshesAreMorphedAndThenSkinned) {
  Gltf gltf;
  gltf.add("SCALAR", {0, 2});
  gltf.add("VEC3", {0, 0, 0, 0, 0, 10});
  gltf.add("VEC4", 3, "5121", packed<std::uint8_t>({0, 0, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0}));
  gltf.add("VEC4", 3, R"(5121, "normalized": true)", packed<std::uint8_t>({255, 0, 0, 0, 204, 51, 0, 0, 255, 0, 0, 0}));
  gltf.add("MAT4", {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1});
  gltf.add("SCALAR", {0, -1});
  const std::string scene = R"("nodes": [{"children": [1, 2]}, {}, {"mesh": 0, "skin": 0, "translation": [50, 0, 0]}],
    "skins": [{"joints": [0, 1], "inverseBindMatrices": 6}], "meshes": [{"primitives": [
      {"attributes": {"POSITION": 0, "JOINTS_0": 4, "WEIGHTS_0": 5}, "targets": [{"POSITION": 0}]}]}],
    "animations": [)" + animation("1 translation", 2, 3) +
                            "," + animation("2 weights", 2, 7) + "]";
  const Model model = gltf.load(scene);
  const Instance middle = model.instances_at(1).at(0), end = model.instances_at(2).at(0);
  EXPECT_THAT(corners(middle), near({0, 0, 0, 0.6, 0, 1, 0, 1, 5}));
  EXPECT_NE(middle.mesh, end.mesh);
  EXPECT_EQ(model.instances_at(7).at(0), end);
  EXPECT_THAT(corners(gltf.load(replaced(scene, R"(, "inverseBindMatrices": 6)", "")).instances_at(1).at(0)),
              near({0, 0, 0, 0.5, 0, 1, 0, 0.5, 5}));
}

TEST_F(Models, GltfMorphsMayBeSparseAndStill) {
  Gltf gltf;
  gltf.add("SCALAR", 1, "5125", packed<std::uint32_t>({2}));
  gltf.add("VEC3", {0, 0, 8});
  gltf.accessors += R"(, {"type": "VEC3", "count": 3, "componentType": 5126, "sparse": {"count": 1,
      "indices": {"bufferView": 2, "componentType": 5125}, "values": {"bufferView": 3}}})";
  const Model model = gltf.load(R"("nodes": [{"mesh": 0, "children": [1]}, {"mesh": 0, "weights": [1]}],
    "meshes": [{"weights": [0.25], "primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 4}]}]}])");
  EXPECT_THAT(corners(model.instances_at(0).at(0)), near({0, 0, 0, 1, 0, 0, 0, 1, 2}));
  EXPECT_THAT(corners(model.instances_at(0).at(1)), near({0, 0, 0, 1, 0, 0, 0, 1, 8}));
}

TEST_F(Models, GltfAlphaModesDecideWhatIsSolid) {
  write_leaf("leaf.exr");
  const auto solid = [](const std::string& material) {
    const auto cutout = Gltf().load(with_material(material)).instances_at(0).at(0).mesh->cutout;
    return cutout ? cutout->solid : std::vector<std::uint8_t>();
  };
  EXPECT_THAT(solid(kMasked), ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(solid(kMasked + R"(, "alphaCutoff": 0.1)"), ElementsAre(1, 1, 1, 0));
  EXPECT_THAT(solid(replaced(kMasked, "MASK", "BLEND") + R"(, "alphaCutoff": 0.1)"), ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(solid(replaced(kMasked, "0}}", R"(0}, "baseColorFactor": [1, 1, 1, 0.7]})")), ElementsAre(0, 0, 1, 0));
  EXPECT_THAT(solid(kTextured), IsEmpty());
  EXPECT_THAT(Gltf().load(with_material(kTextured)).files(), ElementsAre("a.gltf"));
  EXPECT_THAT(Gltf().load(with_material(kMasked)).files(), ElementsAre("a.gltf", "leaf.exr"));

  for (
      const char* glass :
      {R"("alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.3]})",
       R"("extensions": {"KHR_materials_transmission": {"transmissionFactor": 0.9}})",
       R"("extensions": {"KHR_materials_transmission": {"transmissionFactor": 0.9, "transmissionTexture": {"index": 0}}})"}) {
    const Model model = Gltf().load(with_material(glass));
    EXPECT_FALSE(model.has_meshes());
    EXPECT_THAT(model.notes(), ElementsAre(AllOf(HasSubstr("door"), HasSubstr("transparent"))));
  }
}

TEST_F(Models, GltfCutoutsFollowTheirUvSetTransformAndWrapping) {
  write_leaf("leaf.exr");
  Gltf gltf;
  const auto mesh = [&](const std::string& scene) { return *gltf.load(scene).instances_at(0).at(0).mesh; };
  EXPECT_THAT(uvs(mesh(with_material(kMasked))), near({0, 1, 1, 1, 0, 0}));

  gltf.add("VEC2", 3, R"(5123, "normalized": true)", packed<std::uint16_t>({65535, 65535, 0, 65535, 65535, 0}));
  const std::string moved = replaced(kMasked, "0}}", R"(0, "extensions": {"KHR_texture_transform":
      {"texCoord": 1, "offset": [0, 1], "rotation": 1.57079633, "scale": [0.5, 0.25]}}}})");
  EXPECT_THAT(uvs(mesh(replaced(with_material(moved), R"("TEXCOORD_0": 1)", R"("TEXCOORD_0": 1, "TEXCOORD_1": 2)"))),
              near({0.25, 0.5, 0.25, 0, 0, 0.5}));

  const std::string doubled =
      replaced(kMasked, "0}}", R"(0, "extensions": {"KHR_texture_transform": {"scale": [2, 2]}}}})");
  const Mesh wrapped = mesh(with_material(doubled, R"("uri": "leaf.exr")", R"("wrapS": 33648, "wrapT": 33071)"));
  EXPECT_THAT(uvs(wrapped), near({0, 1, 1, 1, 0, 0}));
  EXPECT_THAT(wrapped.cutout->solid, ElementsAre(0, 1, 1, 0, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1));
}

TEST_F(Models, GltfImagesMayBeEmbedded) {
  write_leaf("leaf.exr");
  codec_for(Format::png).write("leaf.png", read_color("leaf.exr"), {Format::png, 8, false, {Curve::srgb}, true}, {});
  const std::string png = read_text("leaf.png");
  Gltf gltf;
  gltf.add("SCALAR", png.size(), "5121", png);
  for (const std::string& image : {R"("uri": ")" + data_uri(png) + "\"", std::string(R"("bufferView": 2)")}) {
    const Model model = open("a.glb", gltf.binary(with_material(kMasked, image)));
    EXPECT_THAT(model.instances_at(0).at(0).mesh->cutout->solid, ElementsAre(0, 1, 1, 0));
    EXPECT_THAT(model.files(), ElementsAre("a.glb"));
  }
}

TEST_F(Models, PathsMayBeEscapedOrFromWindows) {
  std::filesystem::create_directories("décor/my maps");
  write_leaf("décor/my maps/é.exr");
  write_text("décor/a b.bin", Gltf().buffer);
  for (const std::string uri : {"my%20maps/%C3%A9.exr", R"(my maps\\é.exr)", R"(C:\\work\\my maps\\é.exr)"}) {
    const Model model =
        open("décor/a.gltf", Gltf().text(with_material(kMasked, R"("uri": ")" + uri + "\""), "a%20b.bin"));
    EXPECT_THAT(model.files(), ElementsAre("décor/a.gltf", "décor/a b.bin", "décor/my maps/é.exr"));
  }
}

TEST_F(Models, GltfFaultsAreNamed) {
  Gltf gltf;
  const auto error = [&](const std::string& scene) { return error_from([&] { (void)gltf.load(scene); }); };
  EXPECT_THAT(error(with_material(kMasked)), AllOf(HasSubstr("a.gltf"), HasSubstr("leaf.exr"), HasSubstr("door")));
  EXPECT_THAT(gltf.load(with_material(kTextured)).notes(), ElementsAre(HasSubstr("\"leaf.exr\" is missing")));
  EXPECT_THAT(error_of("a.gltf", gltf.text(kOneMesh, "a.bin")), HasSubstr("\"a.bin\" does not exist"));
  write_text("a.bin", gltf.buffer.substr(0, 9));
  EXPECT_THAT(error_of("a.gltf", gltf.text(kOneMesh, "a.bin")), HasSubstr("a.bin is truncated"));
  EXPECT_THAT(error_of("a.gltf", gltf.text(kOneMesh, "").substr(0, 99)), HasSubstr("a.gltf is truncated"));
  EXPECT_THAT(error_of("a.glb", gltf.binary(kOneMesh).substr(0, 99)), HasSubstr("a.glb is truncated"));
  EXPECT_THAT(error_of("a.glb", ""), HasSubstr("a.glb is empty"));
  EXPECT_THAT(error(replaced(kOneMesh, "0}}", R"(0}, "mode": 3})")), HasSubstr("a.gltf has no faces"));
  EXPECT_THAT(gltf.load(replaced(replaced(kOneMesh, "]}],", R"(]}, {"name": "hollow", "primitives": []}],)"),
                                 R"("mesh": 0})", R"("mesh": 0, "children": [1]}, {"mesh": 1})"))
                  .notes(),
              ElementsAre(HasSubstr("\"hollow\" has no faces")));
  gltf.add("VEC3", {0, 0, 0, 1, NAN, 0, 0, 1, 0});
  EXPECT_THAT(error(replaced(kOneMesh, "0}}", "2}}")), HasSubstr(R"(mesh "wedge" of "door" has a vertex that is NaN)"));
}

const std::string kObj = R"(mtllib my leaves.mtl
v 0 0 0
v 1 0 0
v 0 1 0
v 1 1 0
vt 0 0
vt 1 0
vt 0 1
o leaf
usemtl leaf
f 1/1 2/2 3/3
o pane
usemtl glass
f 1 2 3
o wall
usemtl brick
f 1 2 4 3
l 1 4
)";
const std::string kMtl =
    "newmtl leaf\r\nmap_d -s 2 3 1 -o 0.5 0 0 maps\\a leaf.exr\r\n"
    "newmtl glass\r\nd 0.2\r\nnewmtl brick\r\nd 0.8\r\nmap_Kd brick.png\r\n";

TEST_F(Models, ObjHasCutoutsGlassAndPolygons) {
  std::filesystem::create_directory("maps");
  write_leaf("maps/a leaf.exr");
  write_text("my leaves.mtl", kMtl);
  const Model model = open("a.obj", kObj);
  const std::vector<Instance> instances = model.instances_at(0);
  ASSERT_EQ(instances.size(), 2U);
  EXPECT_THAT(corners(instances[0]), near({0, 0, 0, 1, 0, 0, 0, 1, 0}));
  EXPECT_THAT(instances[0].mesh->cutout->solid, ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(uvs(*instances[0].mesh), near({0.5, 0, 2.5, 0, 0.5, 3}));
  EXPECT_EQ(instances[1].mesh->triangles.size(), 2U);
  EXPECT_EQ(model.up(), UpAxis::none);
  EXPECT_THAT(model.files(), ElementsAre("a.obj", "my leaves.mtl", "maps/a leaf.exr"));
  EXPECT_THAT(model.notes(), ElementsAre(HasSubstr("brick.png"), HasSubstr("\"pane\" is transparent")));

  write_text("my leaves.mtl", replaced(kMtl, "-s 2 3 1", "-clamp on"));
  EXPECT_THAT(open("a.obj", kObj).instances_at(0).at(0).mesh->cutout->solid, ElementsAre(0, 1, 1, 1, 1, 0, 0, 0));
  write_text("my leaves.mtl", kMtl);

  const std::string bare_wall = replaced(kObj, "usemtl brick\n", "");
  EXPECT_EQ(open("a.obj", bare_wall).instances_at(0).size(), 1U);
  EXPECT_EQ(open("a.obj", "# Blender 3.4\n" + bare_wall).instances_at(0).size(), 2U);

  write_exr_parts("maps/a leaf.exr",
                  {{.planes = {{"Y", [](int x, int) { return 0.3F * x; }}}, .frame = plain_frame(3, 1)}});
  EXPECT_THAT(open("a.obj", kObj).instances_at(0).at(0).mesh->cutout->solid, ElementsAre(0, 0, 1));
}

TEST_F(Models, ObjFaultsAreNamed) {
  const Model model = open("a.obj", kObj);
  EXPECT_EQ(model.instances_at(0).size(), 3U);
  EXPECT_THAT(model.notes(), ElementsAre(HasSubstr("\"my leaves.mtl\" is missing")));
  EXPECT_THAT(error_of("a.obj", replaced(kObj, "v 1 1 0", "v 1 nan 0")),
              HasSubstr("\"wall\" has a vertex that is NaN"));
  EXPECT_THAT(error_of("a.obj", "# nothing was selected\n"), HasSubstr("a.obj has no faces"));
  EXPECT_THAT(open("a.obj", kObj.substr(0, kObj.find(" 4 3"))).notes(), testing::Contains(HasSubstr("truncated")));
  write_text("my leaves.mtl", kMtl);
  EXPECT_THAT(error_of("a.obj", kObj), AllOf(HasSubstr("a leaf.exr"), HasSubstr("does not exist")));
}

TEST_F(Models, PlyIsTextOrBinary) {
  const std::string header =
      "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
      "property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n";
  const std::string text = header + "0 0 0\n1 0 0\n0 1 2\n3 0 1 2\n";
  // Its data starts with the byte of a line break.
  const std::string binary = replaced(header, "ascii", "binary_little_endian") + "\n" +
                             packed<float>({0, 0, 0, 1, 0, 0, 0, 1, 2}).substr(1) + "\3" + packed<int>({0, 1, 2});
  for (const std::string& bytes : {text, text.substr(0, text.size() - 1), binary}) {
    EXPECT_THAT(corners(open("a.ply", bytes).instances_at(0).at(0)), near({0, 0, 0, 1, 0, 0, 0, 1, 2}));
    for (const std::size_t size : {std::size_t{40}, bytes.size() - 12, bytes.size() - 3})
      EXPECT_THAT(error_of("a.ply", bytes.substr(0, size)), HasSubstr("a.ply is truncated")) << size;
  }
  EXPECT_THAT(error_of("a.ply", replaced(text, "3 0 1 2", "3 0 1 7")), HasSubstr("vertex that does not exist"));
}

// Z is up and a unit is 10 cm. The take runs from 1 s to 3 s.
const std::string kFbx = R"(; FBX 7.4.0 project file
FBXHeaderExtension: { FBXVersion: 7400
  Creator: "FBX SDK"
}
GlobalSettings: { Properties70: {
  P: "UpAxis", "int", "", "",2
  P: "FrontAxis", "int", "", "",1
  P: "FrontAxisSign", "int", "", "",-1
  P: "UnitScaleFactor", "double", "", "",10
} }
Objects: {
  Geometry: 1, "Geometry::", "Mesh" {
    Vertices: *9 { a: 0,0,0,10,0,0,0,10,0 }
    PolygonVertexIndex: *3 { a: 0,1,-3 }
    LayerElementUV: 0 {
      MappingInformationType: "ByPolygonVertex"
      ReferenceInformationType: "Direct"
      UV: *6 { a: 0,0,1,0,0,1 }
    }
    LayerElementMaterial: 0 {
      MappingInformationType: "AllSame"
      ReferenceInformationType: "IndexToDirect"
      Materials: *1 { a: 0 }
    }
    Layer: 0 {
      LayerElement: { Type: "LayerElementUV"
        TypedIndex: 0
      }
      LayerElement: { Type: "LayerElementMaterial"
        TypedIndex: 0
      }
    }
  }
  Model: 2, "Model::leaf", "Mesh" { Properties70: {
    P: "Lcl Translation", "Lcl Translation", "", "A",0,0,30
  } }
  Material: 3, "Material::green", "" { ShadingModel: "phong"
  }
  Texture: 4, "Texture::mask", "" { RelativeFilename: "..\old\leaf.exr"
    Properties70: { P: "Scaling", "Vector", "", "A",2,3,1
  } }
  Model: 5, "Model::shot cam", "Camera" { Properties70: {
    P: "Lcl Translation", "Lcl Translation", "", "A",0,-50,0
    P: "PreRotation", "Vector3D", "", "",90,0,0
    P: "PostRotation", "Vector3D", "", "",0,-90,0
  } }
  NodeAttribute: 6, "NodeAttribute::", "Camera" { Properties70: {
    P: "FilmWidth", "double", "", "",2
    P: "FilmHeight", "double", "", "",1
    P: "GateFit", "enum", "", "",2
  } }
  Model: 7, "Model::key", "Light" { Version: 232
  }
  NodeAttribute: 8, "NodeAttribute::", "Light" { Properties70: {
    P: "LightType", "enum", "", "",2
    P: "Color", "Color", "", "A",0.25,0.5,0
    P: "Intensity", "Number", "", "A",600
    P: "InnerAngle", "Number", "", "A",60
    P: "OuterAngle", "Number", "", "A",90
  } }
  AnimationStack: 9, "AnimStack::Take 001", "" { Properties70: {
    P: "LocalStart", "KTime", "Time", "",46186158000
    P: "LocalStop", "KTime", "Time", "",138558474000
  } }
  AnimationLayer: 10, "AnimLayer::Base", "" { Version: 1
  }
  AnimationCurveNode: 11, "AnimCurveNode::T", "" { Version: 1
  }
  AnimationCurveNode: 12, "AnimCurveNode::FocalLength", "" { Version: 1
  }
  AnimationCurve: 13, "AnimCurve::", "" {
    KeyTime: *2 { a: 46186158000,138558474000 }
    KeyValueFloat: *2 { a: 20,60 }
  }
  Deformer: 14, "Deformer::shapes", "BlendShape" { Version: 100
  }
  Deformer: 15, "SubDeformer::curl", "BlendShapeChannel" { DeformPercent: 25
  }
  Geometry: 16, "Geometry::curl", "Shape" {
    Indexes: *1 { a: 2 }
    Vertices: *3 { a: 0,0,40 }
    Normals: *3 { a: 0,0,0 }
  }
}
Connections: {
  C: "OO",2,0
  C: "OO",1,2
  C: "OO",3,2
  C: "OP",4,3, "TransparentColor"
  C: "OO",5,0
  C: "OO",6,5
  C: "OO",7,0
  C: "OO",8,7
  C: "OO",10,9
  C: "OO",11,10
  C: "OO",12,10
  C: "OP",11,5, "Lcl Translation"
  C: "OP",12,6, "FocalLength"
  C: "OP",13,11, "d|X"
  C: "OP",13,12, "d|FocalLength"
  C: "OO",14,1
  C: "OO",15,14
  C: "OO",16,15
}
)";

TEST_F(Models, FbxIsInMetresWithYUp) {
  write_leaf("leaf.exr");
  const Model model = open("a.fbx", kFbx);
  EXPECT_EQ(model.up(), UpAxis::y);
  EXPECT_THAT(model.notes(), IsEmpty());
  const Instance leaf = model.instances_at(0).at(0);
  EXPECT_THAT(corners(leaf), near({0, 3, 0, 1, 3, 0, 0, 4, -1}));
  EXPECT_THAT(leaf.mesh->cutout->solid, ElementsAre(0, 1, 1, 0));
  EXPECT_THAT(uvs(*leaf.mesh), near({0, 0, 2, 0, 0, 3}));

  const ModelLight light = model.lights_at(0).at(0);
  EXPECT_EQ(std::tuple(light.name, light.type), std::tuple("key", LightType::spot));
  EXPECT_THAT(rows(light.matrix), near({1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1, 0}));
  EXPECT_THAT(light.color, ElementsAre(0.5, 1, 0));
  EXPECT_THAT((Numbers{light.intensity, light.fov, light.edge_fade}), near({3, 90, 1 - std::tan(kPi / 6)}));

  const Model blender = open("a.fbx", replaced(kFbx, "FBX SDK", "Blender"));
  EXPECT_NEAR(blender.lights_at(0).at(0).intensity, 3 / (4 * kPi), kTolerance);
  EXPECT_THAT(uvs(*blender.instances_at(0).at(0).mesh), near({0, 0, 0.5, 0, 0, 1 / 3.0}));
  EXPECT_THAT(error_of("a.fbx", kFbx.substr(0, kFbx.size() / 2)), HasSubstr("a.fbx is truncated"));
}

TEST_F(Models, FbxCamerasMoveAndZoomOnTheScenesTimeline) {
  write_leaf("leaf.exr");
  const Model model = open("a.fbx", kFbx);
  const ModelCamera camera = model.cameras_at(1.5).at(0);
  EXPECT_EQ(camera.name, "shot cam");
  EXPECT_THAT(rows(camera.matrix), near({1, 0, 0, 3, 0, 1, 0, 0, 0, 0, 1, 5}));
  EXPECT_NEAR(camera.width.value_or(0), 50.8 / 30, kTolerance);
  EXPECT_EQ(camera.height, std::nullopt);
  EXPECT_NEAR(model.duration(), 3, kTolerance);

  const Model namesakes = open("a.fbx", replaced(kFbx, "Model::shot cam", "Model::leaf"));
  EXPECT_EQ(namesakes.cameras_at(1.5).at(0).matrix, camera.matrix);
  EXPECT_EQ(namesakes.instances_at(1.5).at(0).matrix, model.instances_at(1.5).at(0).matrix);

  const auto extent = [](const std::string& properties) {
    const ModelCamera one =
        open("a.fbx", replaced(kFbx, R"(P: "GateFit", "enum", "", "",2)", properties)).cameras_at(0).at(0);
    return Numbers{one.width.value_or(0), one.height.value_or(0), one.orthographic ? 1.0 : 0.0};
  };
  const std::string right_angle = "P: \"FieldOfView\", \"FieldOfView\", \"\", \"A\",90\n";
  EXPECT_THAT(extent(R"(P: "GateFit", "enum", "", "",1)"), near({0, 25.4 / 20, 0}));
  EXPECT_THAT(extent(right_angle + R"(P: "GateFit", "enum", "", "",2)"), near({4, 0, 0}));
  EXPECT_THAT(extent(right_angle + R"(P: "ApertureMode", "enum", "", "",1)"), near({2, 0, 0}));
  EXPECT_THAT(extent(R"(P: "CameraProjectionType", "enum", "", "",1)"), near({0, 3, 1}));
}

TEST_F(Models, FbxKeysTurnAboutPivotsAndDriveSkinsAndShapes) {
  write_leaf("leaf.exr");
  const auto with = [](const std::string& objects, const std::string& links) {
    return open("a.fbx", replaced(replaced(kFbx, "  Material: 3", objects + "\n  Material: 3"), "Connections: {",
                                  "Connections: {" + links));
  };
  // At 1.5 s the bone has turned 30 degrees about (10, 0, 0). It was bound 10 above the mesh.
  const Model skinned = with(R"(Model: 20, "Model::bone", "LimbNode" { Properties70: {
        P: "RotationPivot", "Vector3D", "", "",10,0,0
      } }
      AnimationCurveNode: 21, "AnimCurveNode::R", "" { Version: 1
      }
      Deformer: 22, "Deformer::skin", "Skin" { Version: 101
      }
      Deformer: 23, "SubDeformer::bone", "Cluster" {
        Indexes: *2 { a: 0,1 }
        Weights: *2 { a: 1,0.5 }
        Transform: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,-10,1 }
        TransformLink: *16 { a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,10,1 }
      })",
                             R"(
      C: "OO",20,0
      C: "OO",21,10
      C: "OP",21,20, "Lcl Rotation"
      C: "OP",13,21, "d|Z"
      C: "OO",22,1
      C: "OO",23,22
      C: "OO",20,23)");
  EXPECT_THAT(corners(skinned.instances_at(1.5).at(0)), near({1 - std::sqrt(0.75), -1, 0.5, 1, -1, 0, 0, 4, -1}));

  const Model morphed = with(R"(AnimationCurveNode: 20, "AnimCurveNode::DeformPercent", "" { Version: 1
      })",
                             R"(
      C: "OO",20,10
      C: "OP",20,15, "DeformPercent"
      C: "OP",13,20, "d|DeformPercent")");
  EXPECT_THAT(corners(morphed.instances_at(2.5).at(0)), near({0, 3, 0, 1, 3, 0, 0, 5, -1}));
}

}  // namespace
}  // namespace tyndall::io
