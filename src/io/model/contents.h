// What a model file holds, in the one form that every format is brought to.
#pragma once

#include <assimp/mesh.h>
#include <assimp/types.h>

#include <cstddef>
#include <filesystem>
#include <functional>

#include <string>
#include <vector>

#include "io/model/model.h"
#include "optics/geometry.h"

namespace tyndall::io::model {

using Transform = aiMatrix4x4t<double>;
using Point = std::array<float, 3>;

// Some numbers over time, held before the first key and after the last.
struct Keys {
  enum class Blend { step, linear, cubic };

  std::vector<double> values;  // key by key; a cubic key is its slopes in, its values, and its slopes out
  std::vector<double> times = {0};
  Blend blend = Blend::linear;

  // Keys that are turning are quaternions, and take the shorter arc.
  [[nodiscard]] std::vector<double> at(double seconds, bool turning = false) const;
  [[nodiscard]] double number_at(double seconds) const { return at(seconds).front(); }
};

struct Node {
  std::string name;
  std::size_t parent = 0;  // an earlier node, except for the root
  Transform transform{};
  std::function<Transform(double seconds)> motion{};  // replaces the transform
  std::vector<Keys> weights{};                        // end to end, one number for each morph target
};

struct Bone {
  std::size_t node = 0;
  Transform offset;  // from the mesh's space to the node's
  std::vector<aiVertexWeight> weights;
};

struct Shape {
  std::shared_ptr<const Mesh> mesh;
  std::vector<std::vector<Point>> targets{};  // as offsets from the mesh's points
  std::vector<Bone> bones{};
};

struct Placement {
  std::size_t node = 0;
  std::shared_ptr<Shape> shape;
};

// A camera or a light.
template <class T>
struct Attached {
  std::size_t node = 0;
  std::function<T(double seconds)> at;  // all but its matrix
  Double3 forward = {0, 0, -1};         // in the node's space
  Double3 up = {0, 1, 0};
};

struct Contents {
  std::vector<Node> nodes;
  std::vector<Placement> placements;  // in the order of their nodes
  std::vector<Attached<ModelCamera>> cameras;
  std::vector<Attached<ModelLight>> lights;
  bool has_faces = false;  // even if they are all transparent
  double duration = 0;
  UpAxis up = UpAxis::none;
  std::vector<std::filesystem::path> files;  // the model first
  std::vector<std::string> notes;

  [[nodiscard]] const std::filesystem::path& path() const { return files.front(); }
  // These two drop repeats.
  void add_file(const std::filesystem::path& file);
  void note(const std::string& text);
  // Checks the keys, and makes the duration cover them.
  Keys play(Keys keys, const std::string& owner);
};

Transform translation(double x, double y, double z);
Transform scaling(double x, double y, double z);
// From x, y, z and w, of any length.
Transform rotation(const std::vector<double>& quaternion);

// The cones are half angles in radians.
ModelLight make_light(std::string name, LightType kind, Color color, double intensity, double inner, double outer);

// Each takes the file's bytes. An Error leaves the file's name to the caller, and any other exception means damage.
void read_gltf(Contents& contents, std::string_view bytes);
void read_fbx(Contents& contents, std::string_view bytes);
void read_obj(Contents& contents, std::string_view bytes);
void read_ply(Contents& contents, std::string_view bytes);

}  // namespace tyndall::io::model
