// Telling models apart, and reading OBJ and PLY.
#include "models.h"

namespace tyndall::io {
namespace {

TEST_F(Models, AreKnownByExtension) {
  for (const char* name : {"a.gltf", "a.GLB", "a.Fbx", "a.obj", "a.ply"}) EXPECT_TRUE(Model::is_model(name));
  EXPECT_FALSE(Model::is_model("obj.exr"));
  EXPECT_THAT(error_of("a.usd", "x"), AllOf(HasSubstr("a.usd"), HasSubstr(".glb")));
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

TEST_F(Models, AnEmptyMaterialLibraryIsNamed) {
  write_text("a.mtl", "");
  EXPECT_THAT(open("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").notes(),
              ElementsAre(HasSubstr("a.mtl is empty")));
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

}  // namespace
}  // namespace tyndall::io
