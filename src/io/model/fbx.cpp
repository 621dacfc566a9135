// Assimp gives an FBX's nodes, meshes and materials. It drops a camera's projection and film, and the keys of lenses
// and lights. By its version it also misreads bind matrices, and keys on a node with pivots. Those come from the
// records.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "io/camera/pose.h"
#include "io/model/fbx_records.h"
#include "io/model/importer.h"
#include "io/text.h"

namespace tyndall::io::model {
namespace {

constexpr double kTicksPerSecond = 46186158000;
constexpr double kMillimetresPerInch = 25.4;
// Assimp gives each pivot and offset of a node its own node above it, named with this.
constexpr std::string_view kHelperTag = "_$AssimpFbx$_";

// "Class::name" in text, and the name, two bytes and the class in binary.
std::string name_of(const FbxRecord& object) {
  const std::string_view text = object.values.at(1).text;
  if (const std::size_t end = text.find('\0'); end != std::string_view::npos) return std::string(text.substr(0, end));
  return std::string(text.contains("::") ? text.substr(text.find("::") + 2) : text);
}

std::optional<double> own_property(const FbxRecord& object, std::string_view name, std::size_t component = 0) {
  for (const FbxRecord& property : object["Properties70"].children) {
    if (property.values.at(0).text == name) return property.values.at(4 + component).number;
  }
  return std::nullopt;
}

// Blender exports every action on every object as "object|action". The object's own is likely named after it.
bool is_own_action(const FbxRecord* take) {
  const std::vector<std::string> names = split(name_of(*take), '|');
  return names.size() == 2 && names[1].starts_with(names[0] + "Action");
}

using Keys3 = std::array<Keys, 3>;

Vector vector_at(const Keys3& keys, double seconds) {
  return {keys[0].number_at(seconds), keys[1].number_at(seconds), keys[2].number_at(seconds)};
}

Transform euler(const Vector& degrees, RotationOrder order = RotationOrder::xyz) {
  const Matrix m = matrix_from_rotation({}, degrees, order);
  return Transform(
      aiMatrix3x3t<double>(m[0][0], m[0][1], m[0][2], m[1][0], m[1][1], m[1][2], m[2][0], m[2][1], m[2][2]));
}

// Assimp trusts the records, and recurses through the models.
FbxRecord checked_records(std::string_view bytes) {
  FbxRecord file = FbxParser::parse(bytes);
  std::map<std::int64_t, std::size_t> models = {{0, 0}};
  for (const FbxRecord& object : file["Objects"].children) {
    if (object.name == "Model") models.emplace(object.values.at(0).id, models.size());
  }
  std::vector<std::vector<std::size_t>> children(models.size());
  for (const FbxRecord& link : file["Connections"].children) {
    const auto child = models.find(link.values.at(1).id), parent = models.find(link.values.at(2).id);
    if (link.values[0].text != "OO" || child == models.end() || parent == models.end()) continue;
    children[parent->second].push_back(child->second);
  }
  check_tree(children);
  return file;
}

class Fbx {
 public:
  Fbx(Contents& contents, std::string_view bytes)
      : contents_(contents), file_(checked_records(bytes)), importer_(contents, ".fbx", bytes) {
    const std::vector<FbxValue>& creator = file_["FBXHeaderExtension"]["Creator"].values;
    blender_ = !creator.empty() && creator[0].text.starts_with("Blender");
    std::map<std::int64_t, const FbxRecord*> objects = {{0, &file_}};
    for (const FbxRecord& object : file_["Objects"].children) objects[object.values.at(0).id] = &object;
    for (const FbxRecord& link : file_["Connections"].children) {
      const FbxRecord* source = objects[link.values.at(1).id];
      if (source == nullptr) continue;
      sources_.emplace(std::pair(objects[link.values.at(2).id], link.values.size() > 3 ? link.values[3].text : ""),
                       source);
    }
  }

  void read() {
    set_world();
    importer_.add_meshes([&](const aiMaterial& material) { return surface_of(material); });
    rank_takes();
    read_children(file_, 0);
  }

 private:
  // The objects of one kind that are linked to this one, or to one of its properties.
  [[nodiscard]] std::vector<const FbxRecord*> linked(const FbxRecord& object, std::string_view kind,
                                                     std::string_view property = "") const {
    std::vector<const FbxRecord*> found;
    for (auto [link, end] = sources_.equal_range({&object, property}); link != end; ++link) {
      if (link->second->name == kind) found.push_back(link->second);
    }
    return found;
  }

  // What an object does not set is in its class's template.
  [[nodiscard]] double property(const FbxRecord& object, std::string_view name, double fallback,
                                std::size_t component = 0) const {
    const std::string_view kind = object.name == "Model" ? "FbxNode" : object.values.at(2).text;
    for (const FbxRecord& type : file_["Definitions"].children) {
      const FbxRecord& defaults = type["PropertyTemplate"];
      if (!defaults.values.empty() && defaults.values[0].text.ends_with(kind)) {
        fallback = own_property(defaults, name, component).value_or(fallback);
      }
    }
    return own_property(object, name, component).value_or(fallback);
  }

  void rank_takes() {
    std::vector<const FbxRecord*> takes;
    for (const FbxRecord& object : file_["Objects"].children) {
      if (object.name == "AnimationStack") takes.push_back(&object);
    }
    std::ranges::stable_partition(takes, is_own_action);
    for (const FbxRecord* take : takes) {
      if (blender_ && name_of(*take).contains('|')) {
        contents_.note(
            "it holds actions, each from time 0, in place of the scene's timeline; export it with "
            "NLA Strips and All Actions off");
      }
      for (const FbxRecord* layer : linked(*take, "AnimationLayer")) {
        for (const FbxRecord* curves : linked(*layer, "AnimationCurveNode")) ranks_.emplace(curves, ranks_.size());
      }
    }
  }

  // A property as the first take and layer that drive it have it, or else its still value.
  Keys animated(const FbxRecord& object, const std::string& name, double fallback,
                std::optional<std::size_t> component = {}) {
    Keys still{{property(object, name, fallback, component.value_or(0))}};
    const std::vector<const FbxRecord*> drivers = linked(object, "AnimationCurveNode", name);
    if (drivers.empty()) return still;
    if (drivers.size() > 1) {
      contents_.note("several takes or layers drive one object, and only one is played; export just the one you want");
    }
    const FbxRecord* driver = std::ranges::min(drivers, {}, [&](const FbxRecord* one) { return ranks_[one]; });
    const std::string channel = "d|" + (component ? std::string(1, "XYZ"[*component]) : name);
    const std::vector<const FbxRecord*> curves = linked(*driver, "AnimationCurve", channel);
    if (curves.empty() || (*curves[0])["KeyTime"].values.empty()) return still;

    Keys keys{{}, {}};
    for (const FbxValue& time : (*curves[0])["KeyTime"].values) keys.times.push_back(time.number / kTicksPerSecond);
    for (const FbxValue& value : (*curves[0])["KeyValueFloat"].values) keys.values.push_back(value.number);
    // Exporters bake curves for what never moves, and a still has no duration.
    if (std::ranges::adjacent_find(keys.values, std::not_equal_to()) == keys.values.end()) keys = {{keys.values.at(0)}};
    return contents_.play(std::move(keys), name_of(object));
  }

  Keys3 animated3(const FbxRecord& object, const std::string& name, double fallback) {
    return {animated(object, name, fallback, 0), animated(object, name, fallback, 1),
            animated(object, name, fallback, 2)};
  }

  // To metres and Y up, as glTF has. This replaces what newer versions of Assimp put in the root.
  void set_world() {
    const FbxRecord& settings = file_["GlobalSettings"];
    metres_ = own_property(settings, "UnitScaleFactor").value_or(1) / 100;
    Transform& root = contents_.nodes.front().transform = {};
    unsigned row = 0;
    for (const std::string axis : {"CoordAxis", "UpAxis", "FrontAxis"}) {
      const double from = own_property(settings, axis).value_or(row);
      const double sign = own_property(settings, axis + "Sign").value_or(1);
      for (unsigned column = 0; column < 3; ++column) root[row][column] = column == from ? sign * metres_ : 0;
      ++row;
    }
    contents_.up = UpAxis::y;
  }

  [[nodiscard]] Surface surface_of(const aiMaterial& material) const {
    Surface surface = importer_.surface_of(material);
    if (surface.image.empty()) return surface;
    surface.gain = 1;  // a texture replaces the value
    aiUVTransform move;
    material.Get(AI_MATKEY_UVTRANSFORM_OPACITY(0), move);
    // Blender writes the inverse of its scale and of its turn, and the turn in radians.
    const Pair scale = {move.mScaling.x, move.mScaling.y}, shift = {move.mTranslation.x, move.mTranslation.y};
    surface.uv_transform = blender_ ? uv_transform({1 / scale[0], 1 / scale[1]}, -move.mRotation, shift)
                                    : uv_transform(scale, move.mRotation * kRadians, shift);
    return surface;
  }

  // Names need not be distinct, so a model's node is the next of its name under its parent's.
  void read_children(const FbxRecord& parent, std::size_t above) {
    std::set<std::size_t> taken;
    for (const FbxRecord* model : linked(parent, "Model")) {
      for (const std::size_t node : importer_.nodes(name_of(*model))) {
        std::size_t up = contents_.nodes[node].parent;
        while (contents_.nodes[up].name.contains(kHelperTag)) up = contents_.nodes[up].parent;
        if (node == 0 || up != above || !taken.insert(node).second) continue;
        read_model(*model, node);
        read_children(*model, node);
        break;
      }
    }
  }

  void read_model(const FbxRecord& model, std::size_t node) {
    const std::string name = name_of(model);
    for (const FbxRecord* attribute : linked(model, "NodeAttribute")) {
      if (attribute->values.at(2).text == "Camera") read_camera(*attribute, name, node);
      if (attribute->values.at(2).text == "Light") read_light(*attribute, name, node);
    }
    if (!linked(model, "Model", "LookAtProperty").empty()) {
      contents_.note(fmt::format("\"{}\" aims at a target, which is not followed; bake its rotation", name));
    }

    const auto driven = [&](const char* part) { return !linked(model, "AnimationCurveNode", part).empty(); };
    if (driven("Lcl Translation") || driven("Lcl Rotation") || driven("Lcl Scaling")) read_motion(model, node);
    for (const FbxRecord* geometry : linked(model, "Geometry")) {
      for (const FbxRecord* deformer : linked(*geometry, "Deformer")) {
        for (const FbxRecord* part : linked(*deformer, "Deformer")) {
          if (part->values.at(2).text == "Cluster") read_bone(*part, node);
          if (part->values.at(2).text == "BlendShapeChannel") read_weight(*part, node);
        }
      }
    }
  }

  // The node and its helpers, from the top.
  [[nodiscard]] std::vector<Node*> chain_of(std::size_t node) const {
    std::vector<Node*> chain = {&contents_.nodes[node]};
    const std::string prefix = chain[0]->name + std::string(kHelperTag);
    while (contents_.nodes[chain[0]->parent].name.starts_with(prefix))
      chain.insert(chain.begin(), &contents_.nodes[chain[0]->parent]);
    return chain;
  }

  // It moves the node's mesh and not its children.
  static bool is_geometric(const Node* node) { return node->name.contains(std::string(kHelperTag) + "Geometric"); }

  // The formula is that of the FBX SDK's "Computing Transformation Matrices".
  void read_motion(const FbxRecord& model, std::size_t node) {
    const auto still = [&](const char* name) {
      return Vector{property(model, name, 0, 0), property(model, name, 0, 1), property(model, name, 0, 2)};
    };
    const auto shift = [&](const char* name) { return std::apply(translation, still(name)); };
    const Transform before = shift("RotationOffset") * shift("RotationPivot") * euler(still("PreRotation"));
    const Transform between = (shift("RotationPivot") * euler(still("PostRotation"))).Inverse() *
                              shift("ScalingOffset") * shift("ScalingPivot");
    Transform after = shift("ScalingPivot").Inverse();
    using enum RotationOrder;
    const RotationOrder order =
        std::array{xyz, xzy, yzx, yxz, zxy, zyx, xyz}.at(static_cast<std::size_t>(property(model, "RotationOrder", 0)));

    const std::vector<Node*> chain = chain_of(node);
    for (Node* link : chain) {
      if (!is_geometric(link)) link->transform = {};
    }
    after *= chain[0]->transform;
    chain[0]->motion = [=, t = animated3(model, "Lcl Translation", 0), r = animated3(model, "Lcl Rotation", 0),
                        s = animated3(model, "Lcl Scaling", 1)](double seconds) {
      return std::apply(translation, vector_at(t, seconds)) * before * euler(vector_at(r, seconds), order) * between *
             std::apply(scaling, vector_at(s, seconds)) * after;
    };
  }

  void read_bone(const FbxRecord& cluster, std::size_t node) {
    const std::vector<FbxValue>& numbers = cluster["Transform"].values;
    const std::vector<const FbxRecord*> joints = linked(cluster, "Model");
    if (numbers.size() != 16 || joints.empty()) return;
    Transform offset;
    for (unsigned i = 0; i < 16; ++i) offset[i % 4][i / 4] = numbers[i].number;
    for (const Node* link : chain_of(node)) {
      if (is_geometric(link)) offset *= link->transform;
    }
    const std::string joint = name_of(*joints[0]);
    for (auto placed = std::ranges::lower_bound(contents_.placements, node, {}, &Placement::node);
         placed != contents_.placements.end() && placed->node == node; ++placed) {
      for (Bone& bone : placed->shape->bones) {
        if (contents_.nodes[bone.node].name == joint) bone.offset = offset;
      }
    }
  }

  void read_weight(const FbxRecord& channel, std::size_t node) {
    const aiNode& source = importer_.source(node);
    const std::vector<const FbxRecord*> shapes = linked(channel, "Geometry");
    if (source.mNumMeshes == 0 || shapes.empty()) return;
    const std::vector<FbxValue>& percent = channel["DeformPercent"].values;
    Keys weight = animated(channel, "DeformPercent", percent.empty() ? 0 : percent[0].number);
    for (double& value : weight.values) value /= 100;

    // Assimp names a target after its channel, its shape or both. Any shapes before the last are in-betweens.
    const std::array names = {name_of(channel), name_of(*shapes.back()),
                              name_of(channel) + "." + name_of(*shapes.back())};
    const aiMesh& mesh = *importer_.scene().mMeshes[source.mMeshes[0]];
    contents_.nodes[node].weights.resize(mesh.mNumAnimMeshes, {{0}});
    for (unsigned target = mesh.mNumAnimMeshes; target-- > 0;) {
      if (std::ranges::count(names, mesh.mAnimMeshes[target]->mName.C_Str()) == 0) continue;
      contents_.nodes[node].weights[target] = weight;
      return;
    }
  }

  void read_camera(const FbxRecord& camera, const std::string& name, std::size_t node) {
    constexpr double kBothAngles = 0, kVerticalAngle = 2, kFocalLength = 3;  // aperture modes
    constexpr double kNoFit = 0, kVerticalFit = 1;
    const double mode = property(camera, "ApertureMode", kVerticalAngle), fit = property(camera, "GateFit", kNoFit);
    const double film_width = property(camera, "FilmWidth", 0.816), film_height = property(camera, "FilmHeight", 0.612);
    const char* angle = mode == kBothAngles ? "FieldOfViewX" : "FieldOfView";
    const bool orthographic = property(camera, "CameraProjectionType", 0) == 1;
    // Maya names the vertical angle as its mode, and then gives only the focal length.
    const bool by_angle = mode != kFocalLength && own_property(camera, angle);
    if (property(camera, "FilmOffsetX", 0) != 0 || property(camera, "FilmOffsetY", 0) != 0) {
      contents_.note(fmt::format("the film offset of \"{}\" is not read; set it in the shot file", name));
    }

    // Blender's own default is to lay the sensor's width along the picture's longer side.
    const bool upright = blender_ && property(camera, "AspectHeight", 0) > property(camera, "AspectWidth", 0);
    const bool vertical = fit == kVerticalFit || (fit == kNoFit && mode == kVerticalAngle);
    const double film = vertical ? film_height : film_width;
    const double share = film / (mode == kVerticalAngle ? film_height : film_width);
    // Blender's zoom is in its own units, and Autodesk's in thirties of the file's.
    const double zoom_unit = blender_ ? 1 : 30 * metres_;
    const Keys lens =
        orthographic ? animated(camera, "OrthoZoom", 1) : animated(camera, by_angle ? angle : "FocalLength", 34.89327);
    const auto at = [=](double t) {
      const double x = lens.number_at(t);
      const double at_depth_one = by_angle ? width_of(x) * share : film * kMillimetresPerInch / x;
      ModelCamera result{.name = name, .orthographic = orthographic};
      (vertical || upright ? result.height : result.width) = orthographic ? x * zoom_unit : at_depth_one;
      return result;
    };
    contents_.cameras.push_back({.node = node, .at = at, .forward = {1, 0, 0}, .up = {0, 1, 0}});
  }

  void read_light(const FbxRecord& light, const std::string& name, std::size_t node) {
    using enum LightType;
    const double type = property(light, "LightType", 0);
    if (type < 0 || type > 2) {
      contents_.note(fmt::format("\"{}\" is an area or volume light, and is left out; make it a spot", name));
      return;
    }
    const LightType kind = std::array{point, sun, spot}.at(static_cast<std::size_t>(type));
    // Intensity is a percentage. Blender's is of a lamp's watts, which its glTF spreads over the sphere.
    const double unit = blender_ && kind != sun ? 0.01 / (4 * std::numbers::pi) : 0.01;
    const Keys3 color = animated3(light, "Color", 1);
    const Keys intensity = animated(light, "Intensity", 100);
    const Keys inner = animated(light, "InnerAngle", 0), outer = animated(light, "OuterAngle", 45);
    const auto at = [=](double t) {
      return make_light(name, kind, vector_at(color, t), intensity.number_at(t) * unit,
                        inner.number_at(t) * kRadians / 2, outer.number_at(t) * kRadians / 2);
    };
    contents_.lights.push_back({.node = node, .at = at, .forward = {0, -1, 0}, .up = {0, 0, -1}});
  }

  Contents& contents_;
  FbxRecord file_;
  Importer importer_;
  std::multimap<std::pair<const FbxRecord*, std::string_view>, const FbxRecord*> sources_;
  std::map<const FbxRecord*, std::size_t> ranks_;  // of curve nodes, by take and layer
  bool blender_ = false;
  double metres_ = 0;  // in a unit of the file
};

}  // namespace

void read_fbx(Contents& contents, std::string_view bytes) { Fbx(contents, bytes).read(); }

}  // namespace tyndall::io::model
