// Assimp's part: nodes and meshes. The formats' readers add what it leaves out or gets wrong.
#pragma once

#include <assimp/scene.h>

#include <assimp/Importer.hpp>
#include <cstring>
#include <map>
#include <string_view>

#include "io/model/contents.h"

namespace tyndall::io::model {

// A material, as far as shadows go: it is solid where gain * texel >= threshold, and with no image the texel is 1.
struct Surface {
  enum class Channel { alpha, alpha_or_grey, red };

  double gain = 1;
  double threshold = 0.5;
  std::string image{};          // a path as the model gives it, or a name for the embedded image
  std::string_view embedded{};  // an image file's bytes
  Channel channel = Channel::alpha_or_grey;
  int uv_set = 0;
  aiMatrix3x3 uv_transform{};  // v runs up, before and after
  std::array<aiTextureMapMode, 2> wrap = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
};

class Importer {
 public:
  // The bytes of a further file that Assimp asks for.
  using Supply = std::function<std::string_view(const std::string& name)>;

  Importer(Contents& contents, const std::string& extension, std::string_view bytes, const Supply& supply = {});

  [[nodiscard]] const aiScene& scene() const { return *importer_.GetScene(); }
  // The indices of those of that name.
  [[nodiscard]] std::vector<std::size_t> nodes(const std::string& name) const;
  [[nodiscard]] const aiNode& source(std::size_t node) const { return *sources_[node]; }

  // As OBJ and FBX describe it. The transform and wrapping are left to the caller.
  [[nodiscard]] Surface surface_of(const aiMaterial& material) const;
  void add_meshes(const std::function<Surface(const aiMaterial&)>& describe);

 private:
  [[nodiscard]] Shape deformable(const aiMesh& source, Mesh mesh, const std::string& label) const;

  Contents& contents_;
  Assimp::Importer importer_;
  std::vector<const aiNode*> sources_;  // of the contents' nodes
  std::map<std::string, std::vector<std::size_t>> by_name_;
};

// Scales, turns anticlockwise by radians, and then shifts.
aiMatrix3x3 uv_transform(const Pair& scale, double turn, const Pair& shift);

// A file that the model names, perhaps as a URI or as a path on another machine.
std::optional<std::filesystem::path> find_file(const Contents& contents, const std::string& written);
void note_if_missing(Contents& contents, const std::string& texture);
std::string read_bytes(const std::filesystem::path& path);

inline constexpr std::string_view kFewerTriangles = "export a lighter model, or instances";

// Throws if a file claims more elements than its bytes could hold.
void check_claim(std::size_t count, std::size_t most);

// Both throw if the bytes end too soon.
std::string_view slice(std::string_view bytes, std::size_t offset, std::size_t size);
template <class T>
T load(std::string_view bytes, std::size_t offset) {
  T value{};
  slice(bytes, offset, sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
  return value;
}

}  // namespace tyndall::io::model
