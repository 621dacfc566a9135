// What writing a first shot file takes.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/tools/init.h"
#include "optics/geometry.h"
#include "render/viewpoint.h"

namespace tyndall::io {

struct Draft {
  std::string text;
  std::vector<std::string> doubts{};

  // Marks what the user must check.
  void doubt(const std::string& problem);
};

// Each as TOML. A path is made relative to the shot file, and a point is as precise as a scene of this size needs.
std::string toml_string(const std::string& text);
std::string toml_path(const std::filesystem::path& path, const NewShot& request);
std::string toml_point(Double3 point, double size);

// The value that a `share` of those above 0 lie under.
float brightness(const ImageView& image, double share, float otherwise);
float depth_quantile(const Viewpoint& view, const Rect& area, double share, float otherwise);

// The whole text that init_shot() would write.
Draft draft_shot(const NewShot& request);

// Of a glTF, FBX, OBJ or PLY file.
Draft draft_for_model(const NewShot& request);

}  // namespace tyndall::io
