#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "io/image.h"
#include "io/overrides.h"
#include "io/shot_file.h"
#include "tyndall/renderer.h"

namespace tyndall::io {

// A shot file, read and validated, with the pixels that its scene points to.
class Shot {
 public:
  // Throws an Error that names the file, the line or key, and the remedy. The light pass does not decode the plate.
  Shot(const std::filesystem::path& path, Pass pass, std::span<const Override> overrides = {});
  Shot(const Shot&) = delete;
  Shot(Shot&&) = default;
  Shot& operator=(const Shot&) = delete;
  Shot& operator=(Shot&&) = default;
  ~Shot() = default;

  [[nodiscard]] const Scene& scene() const { return file_.scene; }
  [[nodiscard]] const Settings& settings() const { return file_.settings; }
  [[nodiscard]] const Frame& frame() const { return frame_; }

  // The shot file and every image that it names.
  [[nodiscard]] std::span<const std::filesystem::path> inputs() const { return inputs_; }

  // An image to render into, over the plate's windows. A composite's has the plate's alpha and encoding.
  [[nodiscard]] Image make_output() const;

  // What the user should hear of a render that succeeded.
  [[nodiscard]] std::vector<std::string> warnings(const Report& report) const;

 private:
  struct LightImages {
    Image shadow;
    Image cookie;
  };

  [[nodiscard]] std::filesystem::path locate(const std::string& file) const { return path_.parent_path() / file; }
  void read_images(Pass pass);
  void align_depth();
  void attach_images();

  std::filesystem::path path_;
  ShotFile file_;
  std::vector<std::filesystem::path> inputs_;
  Frame frame_;  // the plate's, or without one the depth pass's
  Image plate_;
  Image depth_;
  std::vector<LightImages> lights_;
};

}  // namespace tyndall::io
