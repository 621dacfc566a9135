// Assimp gets only a glTF's nodes, meshes and skins. By its version it drops the kind of interpolation, mixes up nodes
// of one name, and misreads cameras, integer attributes and KHR_animation_pointer, so the rest comes from the JSON.
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <nlohmann/json.hpp>
#include <set>

#include "io/camera/pose.h"
#include "io/limits.h"
#include "io/model/importer.h"
#include "io/text.h"
#include "tyndall/error.h"

namespace tyndall::io::model {
namespace {

// The library would cast any number to an integer, which is undefined for most.
template <class T, class Unused>
struct Serializer : nlohmann::adl_serializer<T, Unused> {};

template <std::integral T, class Unused>
struct Serializer<T, Unused> : nlohmann::adl_serializer<T, Unused> {
  static void from_json(const auto& json, T& number) {
    if (json.is_number_float()) throw Error("it has " + json.dump() + " for an index or a count; export it again");
    nlohmann::from_json(json, number);
  }
};

using Json = nlohmann::basic_json<std::map, std::vector, std::string, bool, std::int64_t, std::uint64_t, double,
                                  std::allocator, Serializer>;
using Pointer = Json::json_pointer;

constexpr double kLumensPerWatt = 683;
constexpr int kFloat = 5126;
constexpr int kTriangles = 4;  // the modes below it are points and lines

// The member at a JSON pointer, or an empty object.
const Json& part(const Json& json, std::string_view text) {
  static const Json none = Json::object();
  const Pointer pointer{std::string(text)};
  return json.contains(pointer) ? json.at(pointer) : none;
}

std::size_t size_at(const Json& json, const char* key) { return json.value(key, std::size_t{0}); }

// An index may be written as 1.0, which Assimp refuses.
void make_whole(Json& json) {
  if (json.is_structured()) {
    for (Json& member : json) make_whole(member);
  }
  if (!json.is_number_float()) return;
  const auto number = json.get<double>();
  if (number >= 0 && number < 1e15 && number == std::floor(number)) json = static_cast<std::uint64_t>(number);
}

std::string from_base64(std::string_view text) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  unsigned bits = 0, count = 0;
  for (const char letter : text) {
    const std::size_t digit = kDigits.find(letter);
    if (digit == std::string_view::npos) continue;
    bits = bits << 6 | digit;
    count += 6;
    if (count < 8) continue;
    count -= 8;
    bytes += static_cast<char>(bits >> count);
  }
  return bytes;
}

template <class T>
std::vector<double> unpack(std::string_view bytes, std::size_t count, std::size_t width, std::size_t stride,
                           bool normalized) {
  std::vector<double> numbers;
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < width; ++j) {
      const double x = load<T>(bytes, i * std::max(stride, width * sizeof(T)) + j * sizeof(T));
      numbers.push_back(normalized ? std::max(x / std::numeric_limits<T>::max(), -1.0) : x);
    }
  }
  return numbers;
}

class Gltf {
 public:
  Gltf(Contents& contents, std::string_view bytes) : contents_(contents) {
    std::string_view binary;
    if (bytes.starts_with("glTF")) {
      // A header of 12 bytes, then the JSON and the first buffer, each after its length and its type.
      const std::string_view whole = slice(bytes, 0, load<std::uint32_t>(bytes, 8));
      bytes = slice(whole, 20, load<std::uint32_t>(whole, 12));
      binary = whole.substr(std::min(whole.size(), 28 + bytes.size()));
    }
    check_nesting(bytes, "its JSON");
    json_ = Json::parse(bytes);
    make_whole(json_);
    if (!json_.at("asset").at("version").get<std::string>().starts_with("2.")) {
      throw Error("it is not glTF 2; export it as that");
    }
    for (const Json& extension : part(json_, "/extensionsRequired")) {
      if (extension.get<std::string>().contains("meshopt")) throw Error("it needs meshopt; export it uncompressed");
    }
    for (const Json& buffer : part(json_, "/buffers")) read_buffer(buffer, binary);
  }

  void read() {
    contents_.up = UpAxis::y;
    if (part(json_, fmt::format("/scenes/{}/nodes", size_at(json_, "scene"))).empty()) return;
    check_accessors();
    expand_instances();
    check_nodes();
    read_animations();
    const Json geometry = for_assimp();
    const std::string text = geometry.dump();
    Importer importer(contents_, ".gltf", text, [&](const std::string& name) { return buffers_.at(std::stoul(name)); });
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
  [[nodiscard]] const Json& item(const char* list, const Json& index) const {
    return json_.at(list).at(index.get<std::size_t>());
  }

  std::string_view decode_data(std::string_view uri) {
    return owned_.emplace_back(from_base64(uri.substr(uri.find(',') + 1)));
  }

  void read_buffer(const Json& buffer, std::string_view bytes) {
    std::string name = buffer.value("uri", "");
    if (name.empty() || name.starts_with("data:")) {
      if (!name.empty()) bytes = decode_data(name);
      name = fmt::format("buffer {}", buffers_.size());
    } else {
      const auto path = find_file(contents_, name);
      if (!path) throw Error(fmt::format("its buffer \"{}\" does not exist; put it beside the model", name));
      contents_.add_file(*path);
      bytes = owned_.emplace_back(read_bytes(*path));
    }
    const std::size_t size = size_at(buffer, "byteLength");
    if (bytes.size() < size) {
      throw Error(fmt::format("{} is truncated, at {} bytes of {}; export or copy it again", name, bytes.size(), size));
    }
    buffers_.push_back(bytes.substr(0, size));
  }

  // Memory is set aside by their counts.
  void check_accessors() const {
    std::size_t bytes = 0;
    for (const std::string_view buffer : buffers_) bytes += buffer.size();
    for (const Json& accessor : part(json_, "/accessors")) {
      const std::size_t count = std::max(size_at(accessor, "count"), size_at(part(accessor, "/sparse"), "count"));
      check_count(count / 3, kMostTriangles, "triangles", kFewerTriangles);
      // With no view, it is zeros or Draco's.
      check_claim(count, accessor.contains("bufferView") ? bytes : 64 * (bytes + 1024));
    }
  }

  // Assimp recurses through the nodes, once for each way to them.
  void check_nodes() const {
    std::vector<std::vector<std::size_t>> children;
    for (const Json& node : json_.at("nodes")) children.push_back(node.value("children", std::vector<std::size_t>()));
    for (const Json& scene : json_.at("scenes")) children.push_back(scene.value("nodes", std::vector<std::size_t>()));
    check_tree(children);
  }

  [[nodiscard]] std::string_view bytes_of(const Json& view) const {
    return slice(buffers_.at(view.at("buffer")), size_at(view, "byteOffset"), size_at(view, "byteLength"));
  }

  // `place` names the view and the offset, and `format` the type.
  [[nodiscard]] std::vector<double> elements(const Json& place, const Json& format, std::size_t count,
                                             std::size_t width) const {
    static const std::map<int, decltype(&unpack<float>)> types = {
        {5120, unpack<std::int8_t>},   {5121, unpack<std::uint8_t>},  {5122, unpack<std::int16_t>},
        {5123, unpack<std::uint16_t>}, {5125, unpack<std::uint32_t>}, {kFloat, unpack<float>}};
    if (!place.contains("bufferView")) return std::vector<double>(count * width);
    const Json& view = item("bufferViews", place["bufferView"]);
    return types.at(format.at("componentType"))(bytes_of(view).substr(size_at(place, "byteOffset")), count, width,
                                                size_at(view, "byteStride"), format.value("normalized", false));
  }

  [[nodiscard]] std::vector<double> numbers(const Json& index) const {
    const Json& accessor = item("accessors", index);
    const std::string type = accessor.at("type");
    const std::size_t width = type.starts_with("VEC") ? std::stoul(type.substr(3, 1)) : 1;
    std::vector<double> all = elements(accessor, accessor, accessor.at("count"), width);
    if (!accessor.contains("sparse")) return all;
    const Json& sparse = accessor["sparse"];
    const std::vector<double> places = elements(sparse.at("indices"), sparse.at("indices"), sparse.at("count"), 1);
    const std::vector<double> values = elements(sparse.at("values"), accessor, places.size(), width);
    for (std::size_t i = 0; i < values.size(); ++i)
      all.at(static_cast<std::size_t>(places[i / width]) * width + i % width) = values[i];
    return all;
  }

  // Returns the index of a new accessor of plain floats.
  std::size_t add_accessor(const std::vector<double>& values, Json type, std::size_t count) {
    const std::vector<float> floats(values.begin(), values.end());
    const std::size_t size = floats.size() * sizeof(float);
    json_["bufferViews"].push_back({{"buffer", buffers_.size()}, {"byteLength", size}});
    buffers_.emplace_back(owned_.emplace_back(reinterpret_cast<const char*>(floats.data()), size));
    json_["accessors"].push_back({{"bufferView", json_["bufferViews"].size() - 1},
                                  {"componentType", kFloat},
                                  {"type", std::move(type)},
                                  {"count", count}});
    return json_["accessors"].size() - 1;
  }

  // Those that shadows need, as plain floats.
  Json plain_attributes(const Json& attributes) {
    Json kept = Json::object();
    for (const auto& [name, index] : attributes.items()) {
      if (name.starts_with("JOINTS_")) kept[name] = index;
      if (name != "POSITION" && !name.starts_with("TEXCOORD_") && !name.starts_with("WEIGHTS_")) continue;
      const Json accessor = item("accessors", index);
      const bool packed = accessor.contains("sparse") || accessor.at("componentType") != kFloat;
      kept[name] = packed ? Json(add_accessor(numbers(index), accessor.at("type"), accessor.at("count"))) : index;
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
      if (item("accessors", primitive.value("indices", position)).at("count") < 3) continue;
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
    return {{"joints", skin["joints"]}, {"inverseBindMatrices", add_accessor(identities, "MAT4", count)}};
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
      if (Json mesh = added ? plain_mesh(item("meshes", node["mesh"]), name) : Json(); !mesh.is_null()) {
        known->second = out["meshes"].size();
        out["meshes"].push_back(std::move(mesh));
      }
      if (known->second) plain["mesh"] = *known->second;
    }
    for (const Json& skin : part(json_, "/skins")) out["skins"].push_back(plain_skin(skin));
    for (std::size_t i = 0; i < part(json_, "/materials").size(); ++i)
      out["materials"].push_back({{"name", fmt::format("/materials/{}", i)}});
    for (std::size_t i = 0; i < buffers_.size(); ++i)
      out["buffers"].push_back({{"uri", std::to_string(i)}, {"byteLength", buffers_[i].size()}});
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
      const std::size_t first = nodes.size(), count = item("accessors", attributes.front()).at("count");
      check_count(first + count, kMostNodes, "nodes and instances", "join some of its objects");
      for (std::size_t i = 0; i < count; ++i) {
        nodes.push_back({{"mesh", nodes[index].at("mesh")}});
        nodes[index]["children"].push_back(first + i);
      }
      nodes[index].erase("mesh");
      for (const auto& [name, accessor] : attributes.items()) {
        const std::vector<double> values = numbers(accessor);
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
      result = contents_.play({numbers(sampler.at("output")), numbers(sampler.at("input"))}, owner);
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
    const Json& texture = item("textures", use.at("index"));
    // With only WebP or KTX2 the source is in an extension, and decoding it says what to do.
    const Json& source = (texture.contains("source") ? texture : texture.at("extensions").front()).at("source");
    const Json& image = item("images", source);
    surface.image = image.value("uri", "");
    if (surface.image.empty() || surface.image.starts_with("data:")) {
      std::string_view& bytes = embedded_[source];
      if (bytes.empty()) {
        bytes =
            surface.image.empty() ? bytes_of(item("bufferViews", image.at("bufferView"))) : decode_data(surface.image);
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
      const int wrap = item("samplers", texture["sampler"]).value(axis == 0 ? "wrapS" : "wrapT", 0);
      if (wrap == 33071) surface.wrap[axis] = aiTextureMapMode_Clamp;
      if (wrap == 33648) surface.wrap[axis] = aiTextureMapMode_Mirror;
    }
  }

  Contents& contents_;
  Json json_;
  std::deque<std::string> owned_;  // a deque, so that views of them stay valid
  std::vector<std::string_view> buffers_;
  std::map<std::size_t, std::string_view> embedded_;  // by image
  std::map<std::string, Json> samplers_;              // by the pointer to what they drive
};

}  // namespace

void read_gltf(Contents& contents, std::string_view bytes) { Gltf(contents, bytes).read(); }

}  // namespace tyndall::io::model
