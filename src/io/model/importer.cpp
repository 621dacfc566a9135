#include "io/model/importer.h"

#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <span>
#include <sstream>

#include "io/files.h"
#include "io/limits.h"
#include "io/model/cutouts.h"
#include "io/text.h"
#include "tyndall/error.h"

namespace tyndall::io::model {
namespace {

namespace fs = std::filesystem;

// Assimp never sees the disk, so that we know each file that is read and can name one that is missing.
class SuppliedFiles final : public Assimp::IOSystem {
 public:
  SuppliedFiles(std::string name, std::string_view bytes, Importer::Supply supply)
      : name_(std::move(name)), bytes_(bytes), supply_(std::move(supply)) {}

  bool Exists(const char* name) const override { return name == name_; }
  [[nodiscard]] char getOsSeparator() const override { return '/'; }
  Assimp::IOStream* Open(const char* name, const char* /*mode*/) override {
    if (name != name_ && !supply_) return nullptr;
    const std::string_view bytes = name == name_ ? bytes_ : supply_(name);
    return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  }
  void Close(Assimp::IOStream* file) override { delete file; }

 private:
  std::string name_;
  std::string_view bytes_;
  Importer::Supply supply_;
};

std::string unescape(const std::string& uri) {
  std::string text;
  for (std::size_t i = 0; i < uri.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = uri.data() + i + 1;
    const bool escaped =
        uri[i] == '%' && i + 2 < uri.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    text += escaped ? static_cast<char>(byte) : uri[i];
    if (escaped) i += 2;
  }
  return text;
}

// Triangulation trusts the indices. Returns whether the mesh needs it, and counts what it would make.
bool check_faces(const aiMesh& mesh, std::size_t& triangles) {
  bool polygons = false;
  for (const aiFace& face : std::span(mesh.mFaces, mesh.HasFaces() ? mesh.mNumFaces : 0)) {
    polygons |= face.mNumIndices > 3;
    triangles += std::max(face.mNumIndices, 2U) - 2;
    for (const unsigned index : std::span(face.mIndices, face.mNumIndices)) {
      if (index >= mesh.mNumVertices) throw std::runtime_error("a face has a vertex that does not exist");
    }
  }
  return polygons;
}

std::vector<Point> points_of(std::span<const aiVector3D> vertices, const std::string& label) {
  std::vector<Point> points;
  points.reserve(vertices.size());
  for (const aiVector3D& p : vertices) {
    if (!std::isfinite(p.x) || !std::isfinite(p.y) || !std::isfinite(p.z)) {
      throw Error(label + " has a vertex that is NaN or infinite; mend it and export again");
    }
    points.push_back({p.x, p.y, p.z});
  }
  return points;
}

Mesh triangles_of(const aiMesh& source) {
  Mesh mesh;
  for (const aiFace& face : std::span(source.mFaces, source.HasFaces() ? source.mNumFaces : 0)) {
    if (face.mNumIndices == 3) mesh.triangles.push_back({face.mIndices[0], face.mIndices[1], face.mIndices[2]});
  }
  return mesh;
}

std::string label_of(const aiMesh& mesh, const std::string& node) {
  const std::string name = mesh.mName.C_Str();
  if (name.empty()) return "the mesh";
  return name == node ? fmt::format("mesh \"{}\"", name) : fmt::format(R"(mesh "{}" of "{}")", name, node);
}

// Assimp loses the options -s, -o and -clamp of an MTL's map_d.
void read_map_options(const std::string& library, std::map<std::string, Surface>& options) {
  std::string material;
  for (const std::string& line : split(library, '\n')) {
    std::istringstream words(line);
    std::string word;
    words >> word;
    if (word == "newmtl") material = trim(trim(line).substr(word.size()));
    if (word != "map_d") continue;
    Pair scale = {1, 1}, shift = {};
    while (words >> word) {
      if (word == "-s") words >> scale[0] >> scale[1];
      if (word == "-o") words >> shift[0] >> shift[1];
      if (word == "-clamp" && words >> word && word == "on") options[material].wrap.fill(aiTextureMapMode_Clamp);
    }
    options[material].uv_transform = uv_transform(scale, 0, shift);
  }
}

// Blender names no material for an object that has none, which by the format's rules would inherit the last one.
std::string reset_materials(std::string_view obj) {
  std::string text;
  for (std::size_t start = obj.find("\no "); start != std::string_view::npos; start = obj.find("\no ")) {
    const std::size_t end = std::min(obj.find('\n', start + 1), obj.size());
    text.append(obj.substr(0, end)).append("\nusemtl (none)");
    obj.remove_prefix(end);
  }
  return text.append(obj);
}

// The name may be one with spaces or a list. Failing both, the library was likely renamed with its OBJ.
std::vector<fs::path> find_libraries(Contents& contents, const std::string& name) {
  if (const auto path = find_file(contents, name)) return {*path};
  std::vector<fs::path> paths;
  for (const std::string& word : split(name, ' ')) {
    const auto path = find_file(contents, word);
    if (!path) {
      const fs::path namesake = fs::path(contents.path()).replace_extension(".mtl");
      if (fs::is_regular_file(namesake)) return {namesake};
      contents.note(fmt::format("\"{}\" is missing, so its materials are all solid; put it beside the model", name));
      return {};
    }
    paths.push_back(*path);
  }
  return paths;
}

// Takes one number off a PLY's data. It is right only for the length of a list.
std::size_t take_ply_number(std::string_view& data, const std::string& format, std::size_t size) {
  std::size_t number = 0;
  if (format == "ascii") {
    data.remove_prefix(std::min(data.find_first_not_of(" \t\r\n"), data.size()));
    size = std::max<std::size_t>(1, std::min(data.find_first_of(" \t\r\n"), data.size()));
    std::from_chars(data.begin(), data.end(), number);
  }
  const std::string_view bytes = slice(data, 0, size);
  for (std::size_t i = 0; format != "ascii" && i < size; ++i)
    number = number << 8 | static_cast<std::uint8_t>(bytes[format == "binary_big_endian" ? i : size - 1 - i]);
  data.remove_prefix(size);
  return number;
}

// Assimp makes up what a truncated PLY lacks.
void check_ply_length(std::string_view header, std::string_view data) {
  const auto size_of = [](const std::string& type) -> std::size_t {
    if (type.contains("char") || type.ends_with('8')) return 1;
    if (type.contains("short") || type.ends_with("16")) return 2;
    return type == "double" || type.ends_with("64") ? 8 : 4;
  };
  struct Element {
    std::size_t count;
    std::vector<std::pair<std::size_t, std::size_t>> sizes{};  // of each list's length, or 0, and of its numbers
  };
  std::vector<Element> elements;
  std::string format;
  for (const std::string& line : split(header, '\n')) {
    std::string key, a, b, c;
    std::istringstream(line) >> key >> a >> b >> c;
    if (key == "format") format = a;
    if (key == "element") elements.push_back({std::stoul(b)});
    if (key != "property") continue;
    elements.at(elements.size() - 1).sizes.emplace_back(a == "list" ? size_of(b) : 0, size_of(a == "list" ? c : a));
  }
  for (const Element& element : elements) {
    check_count(element.count / 3, kMostTriangles, "triangles", kFewerTriangles);
    check_claim(element.count, data.size());
    for (std::size_t i = 0; i < element.count * element.sizes.size(); ++i) {
      const auto [length, size] = element.sizes[i % element.sizes.size()];
      for (auto left = length > 0 ? take_ply_number(data, format, length) : 1; left > 0; --left)
        take_ply_number(data, format, size);
    }
  }
}

}  // namespace

Importer::Importer(Contents& contents, const std::string& extension, std::string_view bytes, const Supply& supply)
    : contents_(contents) {
  const std::string name = "model" + extension;
  importer_.SetIOHandler(new SuppliedFiles(name, bytes, supply));
  importer_.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
  if (importer_.ReadFile(name, 0) == nullptr) throw std::runtime_error(importer_.GetErrorString());
  bool polygons = false;
  std::size_t triangles = 0;
  for (const aiMesh* mesh : std::span(scene().mMeshes, scene().mNumMeshes)) polygons |= check_faces(*mesh, triangles);
  check_count(triangles, kMostTriangles, "triangles", kFewerTriangles);
  if (polygons && importer_.ApplyPostProcessing(aiProcess_Triangulate) == nullptr) {
    throw std::runtime_error(importer_.GetErrorString());
  }

  sources_ = {scene().mRootNode};
  contents_.nodes = {{sources_[0]->mName.C_Str(), 0, sources_[0]->mTransformation}};
  for (std::size_t index = 0; index < sources_.size(); ++index) {
    by_name_[contents_.nodes[index].name].push_back(index);
    for (const aiNode* child : std::span(sources_[index]->mChildren, sources_[index]->mNumChildren)) {
      sources_.push_back(child);
      contents_.nodes.push_back({child->mName.C_Str(), index, child->mTransformation});
    }
  }
}

std::vector<std::size_t> Importer::nodes(const std::string& name) const {
  return by_name_.contains(name) ? by_name_.at(name) : std::vector<std::size_t>();
}

Surface Importer::surface_of(const aiMaterial& material) const {
  aiString path;
  for (const aiMaterialProperty* property : std::span(material.mProperties, material.mNumProperties)) {
    const auto type = static_cast<aiTextureType>(property->mSemantic);
    if (property->mKey == aiString(_AI_MATKEY_TEXTURE_BASE) &&
        material.Get(AI_MATKEY_TEXTURE(type, property->mIndex), path) == AI_SUCCESS &&
        scene().GetEmbeddedTexture(path.C_Str()) == nullptr) {
      note_if_missing(contents_, path.C_Str());
    }
  }

  Surface surface;
  float opacity = 1;
  material.Get(AI_MATKEY_OPACITY, opacity);
  surface.gain = opacity;
  if (material.Get(AI_MATKEY_TEXTURE_OPACITY(0), path) != AI_SUCCESS) return surface;
  surface.image = path.C_Str();
  if (const aiTexture* texture = scene().GetEmbeddedTexture(path.C_Str())) {
    surface.embedded = {reinterpret_cast<const char*>(texture->pcData), texture->mWidth};
  }
  material.Get(AI_MATKEY_UVWSRC_OPACITY(0), surface.uv_set);
  return surface;
}

void Importer::add_meshes(const std::function<Surface(const aiMaterial&)>& describe) {
  Cutouts cutouts(contents_);
  std::vector<std::string> transparent;
  const auto convert = [&](const aiMesh& source, const std::string& label) -> std::shared_ptr<Shape> {
    Mesh mesh = triangles_of(source);
    if (mesh.triangles.empty()) {
      contents_.note(label + " has no faces, and casts no shadow");
      return nullptr;
    }
    contents_.has_faces = true;
    mesh.points = points_of({source.mVertices, source.mNumVertices}, label);
    if (!cutouts.apply(describe(*scene().mMaterials[source.mMaterialIndex]), source, label, mesh)) {
      transparent.push_back(label);
      return nullptr;
    }
    return std::make_shared<Shape>(deformable(source, std::move(mesh), label));
  };

  std::map<unsigned, std::shared_ptr<Shape>> shapes;
  for (std::size_t index = 0; index < sources_.size(); ++index) {
    for (const unsigned mesh : std::span(sources_[index]->mMeshes, sources_[index]->mNumMeshes)) {
      const aiMesh& source = *scene().mMeshes[mesh];
      if (!shapes.contains(mesh)) shapes[mesh] = convert(source, label_of(source, contents_.nodes[index].name));
      if (shapes[mesh]) contents_.placements.push_back({index, shapes[mesh]});
    }
  }
  if (transparent.empty()) return;
  const std::string others = transparent.size() > 1 ? fmt::format(", like {} more,", transparent.size() - 1) : "";
  contents_.note(fmt::format("{}{} is transparent and casts no shadow", transparent.front(), others));
}

Shape Importer::deformable(const aiMesh& source, Mesh mesh, const std::string& label) const {
  Shape shape;
  for (const aiAnimMesh* target : std::span(source.mAnimMeshes, source.mNumAnimMeshes)) {
    std::vector<Point>& offsets = shape.targets.emplace_back();
    if (!target->HasPositions()) continue;
    offsets = points_of({target->mVertices, source.mNumVertices}, label);
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      for (int axis = 0; axis < 3; ++axis) offsets[i][axis] -= mesh.points[i][axis];
    }
  }
  for (const aiBone* bone : std::span(source.mBones, source.mNumBones)) {
    std::vector<aiVertexWeight> weights(bone->mWeights, bone->mWeights + bone->mNumWeights);
    std::erase_if(weights, [&](const auto& w) { return !(w.mWeight > 0) || w.mVertexId >= source.mNumVertices; });
    if (weights.empty()) continue;
    const std::vector<std::size_t> joints = nodes(bone->mName.C_Str());
    if (joints.size() > 1) contents_.note(label + " follows bones whose names are not distinct; rename them");
    if (joints.empty()) {
      throw Error(fmt::format("{} follows the bone \"{}\", which is not in the scene; export its skeleton too", label,
                              bone->mName.C_Str()));
    }
    shape.bones.push_back({joints[0], bone->mOffsetMatrix, std::move(weights)});
  }
  shape.mesh = std::make_shared<const Mesh>(std::move(mesh));
  return shape;
}

aiMatrix3x3 uv_transform(const Pair& scale, double turn, const Pair& shift) {
  const double c = std::cos(turn), s = std::sin(turn);
  return aiMatrix3x3t<double>(c * scale[0], -s * scale[1], shift[0], s * scale[0], c * scale[1], shift[1], 0, 0, 1);
}

std::optional<fs::path> find_file(const Contents& contents, const std::string& written) {
  for (std::string name : {unescape(written), written}) {
    std::ranges::replace(name, '\\', '/');
    // A path from another machine may still end as ours does, so its folders are dropped one by one.
    for (std::size_t start = 0; start != std::string::npos;) {
      fs::path path = contents.path().parent_path() / name.substr(start);
      if (std::error_code ignored; fs::is_regular_file(path, ignored)) return path;
      start = name.find_first_not_of('/', name.find('/', start));
    }
  }
  return std::nullopt;
}

void note_if_missing(Contents& contents, const std::string& texture) {
  if (texture.empty() || find_file(contents, texture)) return;
  contents.note(fmt::format("the texture \"{}\" is missing, but no shadow needs it", texture));
}

std::string read_bytes(const fs::path& path) {
  check_readable(path);
  std::string bytes(fs::file_size(path), '\0');
  std::ifstream file(path, std::ios::binary);
  if (!file.read(bytes.data(), std::ssize(bytes))) throw Error(path.string() + " could not be read; copy it again");
  return bytes;
}

void check_claim(std::size_t count, std::size_t most) {
  if (count > most) throw std::runtime_error(fmt::format("it claims {} elements, and does not hold them", count));
}

std::string_view slice(std::string_view bytes, std::size_t offset, std::size_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) throw std::runtime_error("its data ends too soon");
  return bytes.substr(offset, size);
}

void read_obj(Contents& contents, std::string_view bytes) {
  if (!bytes.ends_with('\n')) contents.note("its last line is unfinished; check that it is not truncated");
  const std::string text = bytes.starts_with("# Blender") ? reset_materials(bytes) : std::string(bytes);
  std::string library;
  std::map<std::string, Surface> options;
  Importer importer(contents, ".obj", text, [&](const std::string& name) -> std::string_view {
    library = "# Assimp refuses a short file\n";
    for (const fs::path& path : find_libraries(contents, std::string(trim(name)))) {
      contents.add_file(path);
      const std::string materials = read_text_file(path);
      if (trim(materials).empty()) contents.note(path.string() + " is empty, so its materials are all solid");
      library += materials + "\n";
    }
    read_map_options(library, options);
    return library;
  });
  importer.add_meshes([&](const aiMaterial& material) {
    Surface surface = importer.surface_of(material);
    const Surface& map = options[material.GetName().C_Str()];
    surface.uv_transform = map.uv_transform;
    surface.wrap = map.wrap;
    return surface;
  });
}

void read_ply(Contents& contents, std::string_view bytes) {
  const std::size_t end = bytes.find("end_header"), body = bytes.find('\n', end);
  if (body == std::string_view::npos) throw std::runtime_error("its header has no end");
  check_ply_length(bytes.substr(0, end), bytes.substr(body + 1));
  // Assimp 5 takes binary data that starts like a line break for part of the header, so a spare byte goes first.
  std::string padded;
  if (bytes.substr(0, end).contains("format binary") && bytes.substr(body + 1, 1).find_first_of("\r\n") == 0) {
    padded = std::string(bytes).insert(body + 1, "x");
    bytes = padded.insert(bytes.find("\nelement"), "\nelement material 1\nproperty uchar spare");
  }
  Importer(contents, ".ply", bytes).add_meshes([](const aiMaterial&) { return Surface{}; });
}

}  // namespace tyndall::io::model
