#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/shot/placement.h"
#include "io/shot/set.h"
#include "io/shot/shot_source.h"
#include "tyndall/renderer.h"

namespace tyndall::io {

// Where the shot file's own items stand, before blur and large sources turn a light into several.
struct Placed {
  std::vector<Light> lights;
  std::vector<Card> cards, openings;
  std::vector<std::size_t> origins;  // for each light of the scene, its place among these
};

// One frame of a shot, validated, with the pixels that its scene points to.
class Shot {
 public:
  // Each throws an Error that names the file, the line or key, and the remedy. The light pass does not decode the
  // plate.
  Shot(const ShotSource& source, Pass pass, std::optional<int> frame, ShotCache& cache);
  // The first frame.
  Shot(const ShotSource& source, Pass pass);
  Shot(const std::filesystem::path& path, Pass pass, std::span<const Override> overrides = {});

  [[nodiscard]] const Scene& scene() const { return file_.scene; }
  [[nodiscard]] const Settings& settings() const { return file_.settings; }
  [[nodiscard]] const OutputOptions& output_options() const { return file_.setup.output; }
  [[nodiscard]] const Frame& frame() const { return plate_->frame; }
  [[nodiscard]] const Image& plate() const { return *plate_; }
  [[nodiscard]] const ShotFile& file() const { return file_; }
  // Empty for screen-space rays that follow no light.
  [[nodiscard]] const Placed& placed() const { return placed_; }

  // Whether any shadow map or depth pass was made for it.
  [[nodiscard]] bool has_made_maps() const { return !made_.maps.empty(); }

  // The shot file and every file that it names, with the pattern of each sequence.
  [[nodiscard]] std::span<const std::filesystem::path> inputs() const { return inputs_; }

  // An image to render into, over the plate's windows. A composite's has the plate's alpha, encoding and passthrough.
  [[nodiscard]] Image make_output() const;

  // What the user should hear of a render that succeeded.
  [[nodiscard]] std::vector<std::string> warnings(const Report& report) const;

 private:
  class Builder;

  Pass pass_;
  ShotFile file_;
  std::vector<std::filesystem::path> inputs_;
  SharedImage plate_;  // with no pixels where it is not needed, and with the depth pass's frame where there is none
  std::vector<SharedImage> maps_;
  SetImages made_;
  Placed placed_;
  std::string depth_file_;
  std::vector<std::string> shadow_files_;  // of each light of the scene
  std::vector<std::string> notes_;
};

}  // namespace tyndall::io
