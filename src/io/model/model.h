// A glTF, FBX, OBJ or PLY file: its meshes, cameras and lights at any time.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "shadows/mesh.h"
#include "tyndall/scene.h"

namespace tyndall::io {

// Cameras and lights have their nodes' names, and matrices with no scale or shear.
struct ModelCamera {
  std::string name;
  Matrix matrix = kIdentity;
  bool orthographic = false;
  // The picture's extent at depth 1, or in scene units if it is orthographic. The file fixes one or both.
  std::optional<double> width{};
  std::optional<double> height{};
};

struct ModelLight {
  std::string name;
  LightType type = LightType::point;
  Matrix matrix = kIdentity;
  Color color = {1, 1, 1};  // its greatest part is 1
  double intensity = 1;     // a sun's irradiance, or a lamp's at distance 1
  double fov = 0;           // a spot's full outer angle, in degrees
  double edge_fade = 0;     // the share of a spot's half-width between its inner and outer cones
};

// Every Error names the file. Several threads may use one Model.
class Model {
 public:
  explicit Model(const std::filesystem::path& path);

  // By its extension, in any case.
  static bool is_model(const std::filesystem::path& path);

  // A mesh that is skinned or morphed is a new Mesh, unless its pose is that of the last call.
  [[nodiscard]] std::vector<Instance> instances_at(double seconds) const;
  [[nodiscard]] std::vector<ModelCamera> cameras_at(double seconds) const;
  [[nodiscard]] std::vector<ModelLight> lights_at(double seconds) const;

  [[nodiscard]] bool has_meshes() const;
  // The time of the last key, in seconds; 0 for a still.
  [[nodiscard]] double duration() const;
  // Of the world that the matrices are in. OBJ and PLY name none.
  [[nodiscard]] UpAxis up() const;
  // All that was read: the file itself, and its buffers, materials and textures.
  [[nodiscard]] const std::vector<std::filesystem::path>& files() const;
  // Warnings for the user.
  [[nodiscard]] const std::vector<std::string>& notes() const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace tyndall::io
