// Assimp gets only a glTF's nodes, meshes and skins. By its version it drops the kind of interpolation, mixes up nodes
// of one name, and misreads cameras, integer attributes and KHR_animation_pointer, so the rest comes from the JSON.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "io/camera/pose.h"
#include "io/limits.h"
#include "io/model/gltf_file.h"
#include "io/text.h"
#include "tyndall/error.h"

namespace tyndall::io::model {
namespace {

constexpr double kLumensPerWatt = 683;
constexpr int kTriangles = 4;  // the modes below it are points and lines

class Gltf {
 public:
  Gltf(Contents& contents, std::string_view bytes) : contents_(contents), file_(contents, bytes) {}

  void read() {
    contents_.up = UpAxis::y;
    if (part(json_, fmt::format("/scenes/{}/nodes", size_at(json_, "scene"))).empty()) return;
    file_.check_accessors();
    expand_instances();
    check_nodes();
    read_animations();
    const Json geometry = for_assimp();
    const std::string text = geometry.dump();
    Importer importer(contents_, ".gltf", text,
                      [&](const std::string& name) { return file_.buffers().at(std::stoul(name)); });
    importer.add_meshes([&](const aiMaterial& material) { return surface_of(material.GetName().C_Str()); });
    for (std::size_t index = 0; index < geometry.at("nodes").size(); ++index) {
      for (const std::size_t node : importer.nodes(geometry["nodes"][index]["name"])) read_node(index, node);
    }
    for (const Json& image : part(json_, "/images")) {
      const std::string uri = image.value("uri", "");
      if (!uri.starts_with("data:")) note_if_missing(contents_, uri);
    }
  }

 private:
  // Assimp recurses through the nodes, once for each way to them.
  void check_nodes() const {
    std::vector<std::vector<std::size_t>> children;
    for (const Json& node : json_.at("nodes")) children.push_back(node.value("children", std::vector<std::size_t>()));
    for (const Json& scene : json_.at("scenes")) children.push_back(scene.value("nodes", std::vector<std::size_t>()));
    check_tree(children);
  }

  // Those that shadows need, as plain floats.
  Json plain_attributes(const Json& attributes) {
    Json kept = Json::object();
    for (const auto& [name, index] : attributes.items()) {
      if (name.starts_with("JOINTS_")) kept[name] = index;
      if (name != "POSITION" && !name.starts_with("TEXCOORD_") && !name.starts_with("WEIGHTS_")) continue;
      const Json accessor = file_.item("accessors", index);
      const bool packed = accessor.contains("sparse") || accessor.at("componentType") != kFloat;
      kept[name] =
          packed ? Json(file_.add_accessor(file_.numbers(index), accessor.at("type"), accessor.at("count"))) : index;
    }
    return kept;
  }

  // Null if it has no triangles.
  Json plain_mesh(const Json& mesh, const std::string& fallback_name) {
    const std::string name = mesh.value("name", fallback_name);
    Json primitives;
    for (Json primitive : part(mesh, "/primitives")) {
      const Json& position = part(primitive, "/attributes/POSITION");
      if (position.empty() || primitive.value("mode", kTriangles) < kTriangles) continue;
      if (file_.item("accessors", primitive.value("indices", position)).at("count") < 3) continue;
      // Assimp decodes Draco, and expects every attribute that it holds.
      if (part(primitive, "/extensions/KHR_draco_mesh_compression").empty()) {
        primitive["attributes"] = plain_attributes(primitive["attributes"]);
      }
      for (std::size_t i = 0; i < part(primitive, "/targets").size(); ++i)
        primitive["targets"][i] = plain_attributes(primitive["targets"][i]);
      primitives.push_back(std::move(primitive));
    }
    if (!primitives.empty()) return {{"name", name}, {"primitives", std::move(primitives)}};
    contents_.note(fmt::format("mesh \"{}\" has no faces, and casts no shadow", name));
    return nullptr;
  }

  Json plain_skin(const Json& skin) {
    const std::size_t count = skin.at("joints").size();
    if (skin.contains("inverseBindMatrices")) return skin;
    std::vector<double> identities(16 * count);
    for (std::size_t i = 0; i < identities.size(); ++i) identities[i] = i % 16 % 5 == 0 ? 1 : 0;
    return {{"joints", skin["joints"]}, {"inverseBindMatrices", file_.add_accessor(identities, "MAT4", count)}};
  }

  // Nodes have names of their own, materials and buffers are named by their indices, and no two skins share a mesh.
  Json for_assimp() {
    Json out = {{"asset", {{"version", "2.0"}}}};
    std::set<std::string> names = {"ROOT"};
    std::map<Json, std::optional<std::size_t>> meshes;
    for (const Json& node : json_.at("nodes")) {
      const std::size_t index = out["nodes"].size();
      std::string name = node.value("name", "");
      // Assimp cuts a name short, and the node would not be found again.
      if (name.empty() || name.size() > 255 || name.contains('\0')) name = fmt::format("node {}", index);
      while (!names.insert(name).second) name += fmt::format(" ({})", index);
      Json& plain = out["nodes"].emplace_back(Json{{"name", name}});
      for (const char* key : {"children", "matrix", "skin"}) {
        if (node.contains(key)) plain[key] = node[key];
      }
      if (!node.contains("mesh")) continue;
      const auto [known, added] = meshes.try_emplace(Json::array({node["mesh"], node.value("skin", -1)}));
      if (Json mesh = added ? plain_mesh(file_.item("meshes", node["mesh"]), name) : Json(); !mesh.is_null()) {
        known->second = out["meshes"].size();
        out["meshes"].push_back(std::move(mesh));
      }
      if (known->second) plain["mesh"] = *known->second;
    }
    for (const Json& skin : part(json_, "/skins")) out["skins"].push_back(plain_skin(skin));
    for (std::size_t i = 0; i < part(json_, "/materials").size(); ++i)
      out["materials"].push_back({{"name", fmt::format("/materials/{}", i)}});
    for (std::size_t i = 0; i < file_.buffers().size(); ++i)
      out["buffers"].push_back({{"uri", std::to_string(i)}, {"byteLength", file_.buffers()[i].size()}});
    for (const char* key : {"scene", "scenes", "accessors", "bufferViews", "extensionsUsed"}) {
      if (json_.contains(key)) out[key] = json_[key];
    }
    return out;
  }

  // EXT_mesh_gpu_instancing, as a child for each instance.
  void expand_instances() {
    Json& nodes = json_.at("nodes");
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      const Json attributes = part(nodes[index], "/extensions/EXT_mesh_gpu_instancing/attributes");
      if (attributes.empty()) continue;
      const std::size_t first = nodes.size(), count = file_.item("accessors", attributes.front()).at("count");
      check_count(first + count, kMostNodes, "nodes and instances", "join some of its objects");
      for (std::size_t i = 0; i < count; ++i) {
        nodes.push_back({{"mesh", nodes[index].at("mesh")}});
        nodes[index]["children"].push_back(first + i);
      }
      nodes[index].erase("mesh");
      for (const auto& [name, accessor] : attributes.items()) {
        const std::vector<double> values = file_.numbers(accessor);
        for (std::size_t i = 0; i < values.size(); ++i)
          nodes[first + i * count / values.size()][lower_case(name)].push_back(values[i]);
      }
    }
  }

  // An animation that drives what an earlier one does is another clip, such as a run beside a walk.
  void read_animations() {
    std::size_t index = 0;
    for (const Json& animation : part(json_, "/animations")) {
      const std::string name = animation.value("name", fmt::format("animation {}", index++));
      std::map<std::string, Json> samplers;
      for (const Json& channel : animation.at("channels")) {
        const Json& target = channel.at("target");
        const std::string pointer =
            target.contains("node")
                ? fmt::format("/nodes/{}/{}", size_at(target, "node"), target.at("path").get<std::string>())
                : part(target, "/extensions/KHR_animation_pointer").value("pointer", "");
        samplers[pointer] = animation.at("samplers").at(size_at(channel, "sampler"));
        if (pointer.starts_with("/materials/")) contents_.note("its materials are animated, but cut-outs stay still");
      }
      if (std::ranges::any_of(samplers, [&](const auto& one) { return samplers_.contains(one.first); })) {
        contents_.note(
            fmt::format("\"{}\" is not played, because an earlier animation drives the same objects; "
                        "export only the one that you want",
                        name));
      } else {
        samplers_.merge(samplers);
      }
    }
  }

  // The property at a pointer, animated or not. It has as many numbers as `fallback`, if that has any.
  Keys keys(const std::string& pointer, const std::vector<double>& fallback, const std::string& owner) {
    Keys result{fallback};
    if (const auto found = samplers_.find(pointer); found != samplers_.end()) {
      const Json& sampler = found->second;
      result = contents_.play({file_.numbers(sampler.at("output")), file_.numbers(sampler.at("input"))}, owner);
      if (sampler.value("interpolation", "") == "STEP") result.blend = Keys::Blend::step;
      if (sampler.value("interpolation", "") == "CUBICSPLINE") result.blend = Keys::Blend::cubic;
    } else if (const Json& value = part(json_, pointer); !value.empty()) {
      result.values.assign(value.begin(), value.end());
    }
    if (!fallback.empty() && result.at(0).size() != fallback.size()) {
      throw std::runtime_error(pointer + " has the wrong count of numbers");
    }
    return result;
  }

  void read_node(std::size_t index, std::size_t place) {
    const std::string at = fmt::format("/nodes/{}", index);
    const Json& source = part(json_, at);
    Node& node = contents_.nodes[place];
    const std::string name = source.value("name", "").empty() ? node.name : source.value("name", "");
    if (!source.contains("matrix")) {
      node.motion = [shift = keys(at + "/translation", {0, 0, 0}, name),
                     turn = keys(at + "/rotation", {0, 0, 0, 1}, name),
                     scale = keys(at + "/scale", {1, 1, 1}, name)](double seconds) {
        const std::vector<double> t = shift.at(seconds), s = scale.at(seconds);
        return translation(t[0], t[1], t[2]) * rotation(turn.at(seconds, true)) * scaling(s[0], s[1], s[2]);
      };
    }
    if (source.contains("mesh")) {
      const bool own = source.contains("weights") || samplers_.contains(at + "/weights");
      node.weights = {keys((own ? at : "/meshes/" + source["mesh"].dump()) + "/weights", {}, name)};
    }
    if (source.contains("camera")) read_camera("/cameras/" + source["camera"].dump(), name, place);
    if (const Json& light = part(source, "/extensions/KHR_lights_punctual/light"); !light.empty()) {
      read_light("/extensions/KHR_lights_punctual/lights/" + light.dump(), name, place);
    }
  }

  void read_camera(const std::string& at, const std::string& name, std::size_t node) {
    const bool orthographic = json_.at(Pointer(at + "/type")) == "orthographic";
    const Keys x = keys(at + (orthographic ? "/orthographic/xmag" : "/perspective/aspectRatio"), {0}, name);
    const Keys y = keys(at + (orthographic ? "/orthographic/ymag" : "/perspective/yfov"), {0}, name);
    contents_.cameras.push_back({node, [=](double t) {
                                   ModelCamera camera{.name = name, .orthographic = orthographic};
                                   const double height = orthographic ? 2 * std::abs(y.number_at(t))
                                                                      : width_of(y.number_at(t) / kRadians);
                                   camera.height = height;
                                   if (x.number_at(t) != 0)
                                     camera.width = std::abs(x.number_at(t)) * (orthographic ? 2 : height);
                                   return camera;
                                 }});
  }

  void read_light(const std::string& at, const std::string& name, std::size_t node) {
    using enum LightType;
    const Json& type = json_.at(Pointer(at + "/type"));
    const LightType lamp = type == "spot" ? spot : point, kind = type == "directional" ? sun : lamp;
    const Keys color = keys(at + "/color", {1, 1, 1}, name), intensity = keys(at + "/intensity", {1}, name);
    const Keys inner = keys(at + "/spot/innerConeAngle", {0}, name);
    const Keys outer = keys(at + "/spot/outerConeAngle", {std::numbers::pi / 4}, name);
    contents_.lights.push_back({node, [=](double t) {
                                  const std::vector<double> rgb = color.at(t);
                                  return make_light(name, kind, {rgb[0], rgb[1], rgb[2]},
                                                    intensity.number_at(t) / kLumensPerWatt, inner.number_at(t),
                                                    outer.number_at(t));
                                }});
  }

  Surface surface_of(const std::string& pointer) {
    if (!pointer.starts_with("/materials/")) return {};
    const Json& material = part(json_, pointer);
    const Json& glass = part(material, "/extensions/KHR_materials_transmission");
    const double transmission = glass.value("transmissionFactor", 0.0);
    if (transmission > 0.5 && !glass.contains("transmissionTexture")) return {.gain = 0};

    Surface surface;
    if (const std::string mode = material.value("alphaMode", "OPAQUE"); mode != "OPAQUE") {
      const Json& glossy = part(material, "/extensions/KHR_materials_pbrSpecularGlossiness");
      const Json& base = glossy.empty() ? part(material, "/pbrMetallicRoughness") : glossy;
      const std::string prefix = glossy.empty() ? "/baseColor" : "/diffuse";
      surface = {.gain = base.value(Pointer(prefix + "Factor/3"), 1.0),
                 .threshold = mode == "MASK" ? material.value("alphaCutoff", 0.5) : 0.5,
                 .channel = Surface::Channel::alpha};
      add_texture(surface, part(base, prefix + "Texture"));
    }
    if (transmission > 0.5 && surface.image.empty() && surface.gain >= surface.threshold) {
      surface = {.gain = -transmission, .threshold = -0.5, .channel = Surface::Channel::red};
      add_texture(surface, glass["transmissionTexture"]);
    }
    return surface;
  }

  void add_texture(Surface& surface, const Json& use) {
    if (use.empty()) return;
    const Json& texture = file_.item("textures", use.at("index"));
    // With only WebP or KTX2 the source is in an extension, and decoding it says what to do.
    const Json& source = (texture.contains("source") ? texture : texture.at("extensions").front()).at("source");
    const Json& image = file_.item("images", source);
    surface.image = image.value("uri", "");
    if (surface.image.empty() || surface.image.starts_with("data:")) {
      std::string_view& bytes = embedded_[source];
      if (bytes.empty()) {
        bytes = surface.image.empty() ? file_.bytes_of(file_.item("bufferViews", image.at("bufferView")))
                                      : file_.decode_data(surface.image);
      }
      surface.embedded = bytes;
      surface.image = fmt::format("{} (image {})", image.value("name", "embedded"), source.dump());
    }

    // glTF's v runs down.
    const aiMatrix3x3 flip = uv_transform({1, -1}, 0, {0, 1});
    const Json& move = part(use, "/extensions/KHR_texture_transform");
    surface.uv_set = move.value("texCoord", use.value("texCoord", 0));
    surface.uv_transform =
        flip *
        uv_transform(move.value("scale", Pair{1, 1}), -move.value("rotation", 0.0), move.value("offset", Pair{})) *
        flip;
    if (!texture.contains("sampler")) return;
    for (const int axis : {0, 1}) {
      const int wrap = file_.item("samplers", texture["sampler"]).value(axis == 0 ? "wrapS" : "wrapT", 0);
      if (wrap == 33071) surface.wrap[axis] = aiTextureMapMode_Clamp;
      if (wrap == 33648) surface.wrap[axis] = aiTextureMapMode_Mirror;
    }
  }

  Contents& contents_;
  GltfFile file_;
  Json& json_ = file_.json();
  std::map<std::size_t, std::string_view> embedded_;  // by image
  std::map<std::string, Json> samplers_;              // by the pointer to what they drive
};

}  // namespace

void read_gltf(Contents& contents, std::string_view bytes) { Gltf(contents, bytes).read(); }

}  // namespace tyndall::io::model
