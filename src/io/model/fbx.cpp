// Assimp gives an FBX's nodes, meshes, skins and their keys. It drops a camera's projection and film, keys on lenses
// and lights, the weights of still shapes and the start of a take, so those come from the file's own records.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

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
  return std::string(contains(text, "::") ? text.substr(text.find("::") + 2) : text);
}

std::optional<double> own_property(const FbxRecord& object, std::string_view name, std::size_t component = 0) {
  for (const FbxRecord& property : object["Properties70"].children) {
    if (property.values.at(0).text == name) return property.values.at(4 + component).number;
  }
  return std::nullopt;
}

// Blender exports every action on every object as "object|action". The object's own is likely named after it.
bool is_own_action(const aiAnimation* take) {
  const std::vector<std::string> names = split(take->mName.C_Str(), '|');
  return names.size() == 2 && names[1].starts_with(names[0] + "Action");
}

// The time in seconds of a key's tick.
using Clock = std::function<double(double)>;

template <class Key>
Keys keys_of(std::span<Key> keys, const Clock& clock, const Keys& rest) {
  Keys result{{}, {}};
  for (const Key& key : keys) {
    result.times.push_back(clock(key.mTime));
    result.values.insert(result.values.end(), {key.mValue.x, key.mValue.y, key.mValue.z});
    if constexpr (std::is_same_v<Key, aiQuatKey>) result.values.push_back(key.mValue.w);
  }
  return keys.empty() ? rest : result;
}

class Fbx {
 public:
  Fbx(Contents& contents, std::string_view bytes)
      : contents_(contents), importer_(contents, ".fbx", bytes), file_(FbxParser::parse(bytes)) {
    const std::vector<FbxValue>& creator = file_["FBXHeaderExtension"]["Creator"].values;
    blender_ = !creator.empty() && creator[0].text.starts_with("Blender");
    std::map<std::int64_t, const FbxRecord*> objects;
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
    for (const FbxRecord& model : file_["Objects"].children) {
      if (model.name != "Model") continue;
      if (const auto node = importer_.node(name_of(model))) read_model(model, *node);
    }
    std::vector takes(importer_.scene().mAnimations, importer_.scene().mAnimations + importer_.scene().mNumAnimations);
    std::ranges::stable_partition(takes, is_own_action);
    for (const aiAnimation* take : takes) play(*take);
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

  // Of a camera or a light. What it does not set is in its class's template.
  [[nodiscard]] double property(const FbxRecord& object, std::string_view name, double fallback,
                                std::size_t component = 0) const {
    for (const FbxRecord& type : file_["Definitions"].children) {
      const FbxRecord& defaults = type["PropertyTemplate"];
      if (!defaults.values.empty() && defaults.values[0].text.ends_with(object.values.at(2).text)) {
        fallback = own_property(defaults, name, component).value_or(fallback);
      }
    }
    return own_property(object, name, component).value_or(fallback);
  }

  // The first curve on the property that changes it, or else its still value.
  Keys animated(const FbxRecord& object, const std::string& name, double fallback,
                std::optional<std::size_t> component = {}) {
    const std::string channel = "d|" + (component ? std::string(1, "XYZ"[*component]) : name);
    for (const FbxRecord* curves : linked(object, "AnimationCurveNode", name)) {
      for (const FbxRecord* curve : linked(*curves, "AnimationCurve", channel)) {
        Keys keys{{}, {}};
        for (const FbxValue& time : (*curve)["KeyTime"].values) keys.times.push_back(time.number / kTicksPerSecond);
        for (const FbxValue& value : (*curve)["KeyValueFloat"].values) keys.values.push_back(value.number);
        if (std::ranges::adjacent_find(keys.values, std::not_equal_to()) == keys.values.end()) continue;
        return contents_.play(std::move(keys), name_of(object));
      }
    }
    return {{property(object, name, fallback, component.value_or(0))}};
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

  void read_model(const FbxRecord& model, std::size_t node) {
    const std::string name = name_of(model);
    for (const FbxRecord* attribute : linked(model, "NodeAttribute")) {
      if (attribute->values.at(2).text == "Camera") read_camera(*attribute, name, node);
      if (attribute->values.at(2).text == "Light") read_light(*attribute, name, node);
    }
    if (!linked(model, "Model", "LookAtProperty").empty()) {
      contents_.note(fmt::format("\"{}\" aims at a target, which is not followed; bake its rotation", name));
    }

    const aiNode& source = importer_.source(node);
    if (source.mNumMeshes == 0) return;
    const aiMesh& mesh = *importer_.scene().mMeshes[source.mMeshes[0]];
    for (const aiAnimMesh* target : std::span(mesh.mAnimMeshes, mesh.mNumAnimMeshes))
      contents_.nodes[node].weights.push_back({{still_weight(model, target->mName.C_Str())}});
  }

  // Assimp names a target after its channel, its shape or both.
  [[nodiscard]] double still_weight(const FbxRecord& model, const std::string& target) const {
    for (const FbxRecord* geometry : linked(model, "Geometry")) {
      for (const FbxRecord* deformer : linked(*geometry, "Deformer")) {
        for (const FbxRecord* channel : linked(*deformer, "Deformer")) {
          const std::vector<FbxValue>& percent = (*channel)["DeformPercent"].values;
          for (const FbxRecord* shape : linked(*channel, "Geometry")) {
            const std::array names = {name_of(*channel), name_of(*shape), name_of(*channel) + "." + name_of(*shape)};
            if (!percent.empty() && std::ranges::count(names, target) > 0) return percent[0].number / 100;
          }
        }
      }
    }
    return 0;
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
    using enum ModelLight::Kind;
    const double type = property(light, "LightType", 0);
    if (type < 0 || type > 2) {
      contents_.note(fmt::format("\"{}\" is an area or volume light, and is left out; make it a spot", name));
      return;
    }
    const ModelLight::Kind kind = std::array{point, sun, spot}.at(static_cast<std::size_t>(type));
    // Intensity is a percentage. Blender's is of a lamp's watts, which its glTF spreads over the sphere.
    const double unit = blender_ && kind != sun ? 0.01 / (4 * std::numbers::pi) : 0.01;
    const std::array color = {animated(light, "Color", 1, 0), animated(light, "Color", 1, 1),
                              animated(light, "Color", 1, 2)};
    const Keys intensity = animated(light, "Intensity", 100);
    const Keys inner = animated(light, "InnerAngle", 0), outer = animated(light, "OuterAngle", 45);
    const auto at = [=](double t) {
      return make_light(name, kind, {color[0].number_at(t), color[1].number_at(t), color[2].number_at(t)},
                        intensity.number_at(t) * unit, inner.number_at(t) * kRadians / 2,
                        outer.number_at(t) * kRadians / 2);
    };
    contents_.lights.push_back({.node = node, .at = at, .forward = {0, -1, 0}, .up = {0, 0, -1}});
  }

  // The first take that drives something keeps it.
  void play(const aiAnimation& take) {
    const std::string name = take.mName.C_Str();
    if (blender_ && contains(name, "|")) {
      contents_.note(
          "it holds actions, each from time 0, in place of the scene's timeline; export it with "
          "NLA Strips and All Actions off");
    }
    double start = 0;
    for (const FbxRecord& stack : file_["Objects"].children) {
      if (stack.name == "AnimationStack" && name_of(stack) == name)
        start = own_property(stack, "LocalStart").value_or(0);
    }
    const Clock clock = [&](double tick) { return tick / take.mTicksPerSecond + start / kTicksPerSecond; };
    const auto claim = [&](const aiString& channel) {
      const bool first = driven_.insert(channel.C_Str()).second;
      if (!first)
        contents_.note("several takes drive one object, and only one is played; export just the one you want");
      return first;
    };
    for (const aiNodeAnim* channel : std::span(take.mChannels, take.mNumChannels)) {
      const auto node = importer_.node(channel->mNodeName.C_Str());
      if (node && claim(channel->mNodeName)) move(contents_.nodes[*node], *channel, clock);
    }
    for (const aiMeshMorphAnim* channel : std::span(take.mMorphMeshChannels, take.mNumMorphMeshChannels)) {
      const std::string target = channel->mName.C_Str();
      const auto node = importer_.node(target.substr(0, target.rfind('*')));
      if (node && claim(channel->mName)) morph(contents_.nodes[*node], *channel, clock);
    }
  }

  void move(Node& node, const aiNodeAnim& channel, const Clock& clock) {
    // Assimp 5.2 folds a pre- and a post-rotation into the keys, the second the wrong way round, and keeps their
    // nodes too.
    const std::span rotations(channel.mRotationKeys, channel.mNumRotationKeys);
    for (Node* helper = &contents_.nodes[node.parent]; helper->name.starts_with(node.name + std::string(kHelperTag));
         helper = &contents_.nodes[helper->parent]) {
      const aiQuaternion turn{aiMatrix3x3(aiMatrix4x4(std::exchange(helper->transform, {})))};
      if (!helper->name.ends_with("PostRotation")) continue;
      for (aiQuatKey& key : rotations) key.mValue = key.mValue * turn * turn;
    }
    aiVector3t<double> s, t;
    aiQuaterniont<double> r;
    node.transform.Decompose(s, r, t);
    node.motion = {
        contents_.play(keys_of(std::span(channel.mPositionKeys, channel.mNumPositionKeys), clock, {{t.x, t.y, t.z}}),
                       node.name),
        contents_.play(keys_of(rotations, clock, {{r.x, r.y, r.z, r.w}}), node.name),
        contents_.play(keys_of(std::span(channel.mScalingKeys, channel.mNumScalingKeys), clock, {{s.x, s.y, s.z}}),
                       node.name)};
  }

  void morph(Node& node, const aiMeshMorphAnim& channel, const Clock& clock) {
    std::map<unsigned, Keys> targets;
    for (const aiMeshMorphKey& key : std::span(channel.mKeys, channel.mNumKeys)) {
      for (unsigned i = 0; i < key.mNumValuesAndWeights; ++i) {
        Keys& keys = targets.try_emplace(key.mValues[i], Keys{{}, {}}).first->second;
        keys.times.push_back(clock(key.mTime));
        keys.values.push_back(key.mWeights[i]);
      }
    }
    for (auto& [target, keys] : targets) {
      if (target < node.weights.size()) node.weights[target] = contents_.play(std::move(keys), node.name);
    }
  }

  Contents& contents_;
  Importer importer_;
  FbxRecord file_;
  std::multimap<std::pair<const FbxRecord*, std::string_view>, const FbxRecord*> sources_;
  std::set<std::string> driven_;
  bool blender_ = false;
  double metres_ = 0;  // in a unit of the file
};

}  // namespace

void read_fbx(Contents& contents, std::string_view bytes) { Fbx(contents, bytes).read(); }

}  // namespace tyndall::io::model
