#pragma once

#include <vector>

#include "io/document.h"
#include "io/schema.h"
#include "tyndall/scene.h"

namespace tyndall::io {

// All that a shot file says. The scene has no images yet.
struct ShotFile {
  Scene scene;
  Settings settings;
  PlateSources plate;
  std::vector<LightSources> lights;
};

// Throws InvalidParameter for a key that is unknown, missing or of the wrong type. Ranges are left to validate().
ShotFile interpret(const Document& document);

}  // namespace tyndall::io
