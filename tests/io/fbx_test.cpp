// Reading FBX.
#include "models.h"

// Assimp 5.2 leaks some of what it parses of an FBX.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): LeakSanitizer's name for it.
extern "C" const char* __lsan_default_suppressions() { return "leak:libassimp"; }

namespace tyndall::io {
namespace {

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
