// Where a shot's camera and lights are, and their lenses: as typed, or else from an image's header.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/camera/header_camera.h"
#include "io/model/model.h"
#include "io/shot/shot_file.h"

namespace tyndall::io {

// What the images say of one camera or light.
struct Evidence {
  std::string file{};                    // whose header was searched
  std::optional<HeaderCamera> header{};  // none where the shot places it itself
  Frame picture = plain_frame(1, 1);     // the plate or the shadow map
  bool has_map = false;
  const Model* model = nullptr;  // in place of a header
};

// Whether the keys under a prefix, such as "camera.", leave its pose to a header.
bool needs_header(const Document& document, const std::string& prefix);

// Whether a light is left to aim_light().
bool is_aimed_by_picture(const Document& document, const std::string& prefix);

// Each throws InvalidParameter for what cannot be known. The camera comes first. `frame` is for a model's animation.
void place_camera(const Document& document, Evidence evidence, double frame, ShotFile& shot);
void place_light(const Document& document, Evidence evidence, double frame, ShotFile& shot, std::size_t index);

}  // namespace tyndall::io
