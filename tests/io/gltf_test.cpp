// Reading glTF.
#include "models.h"

namespace tyndall::io {
namespace {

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

TEST_F(Models, GltfTakesIndicesWithPointsAndAnyName) {
  for (const std::string& name : {std::string("door\\u0000"), std::string(2000, 'a')}) {
    const std::string nodes = R"("nodes": [{"name": ")" + name + R"(", "mesh": 0.0, "translation": [0, 0, 2.0]}])";
    const Model model = Gltf().load(replaced(kMesh, ": 0", ": 0.0") + nodes);
    EXPECT_THAT(corners(model.instances_at(0).at(0)), near({0, 0, 2, 1, 0, 2, 0, 1, 2}));
  }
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

TEST_F(Models, AnAnimationThatEndsLongBeforeTheShotIsNamed) {
  Gltf gltf;
  gltf.add("SCALAR", {0, 2});
  gltf.add("VEC3", {0, 0, 0, 1, 0, 0});
  write_text("a.glb", gltf.binary(kOneMesh + R"(, "animations": [{"samplers": [{"input": 2, "output": 3}],
    "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]}])"));
  write_text("shot.toml", std::string(kShot) + "shadow.casters = false\n[[mesh]]\nfile = 'a.glb'");
  EXPECT_THAT(io::load({"sequence.frames=1001"}).warnings({}),
              ElementsAre(HasSubstr("ends at frame 48; set mesh[0].start")));
  EXPECT_THAT(io::load({"sequence.frames=1001", "mesh.start=1000"}).warnings({}), IsEmpty());
  EXPECT_THAT(io::load({"sequence.frames=100"}).warnings({}), IsEmpty());
}

}  // namespace
}  // namespace tyndall::io
