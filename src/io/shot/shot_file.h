#pragma once

#include <vector>

#include "io/shot/document.h"
#include "io/shot/schema.h"
#include "tyndall/scene.h"

namespace tyndall::io {

// All that a shot file says. The scene has no images yet, and only the matrices that were typed.
struct ShotFile {
  Scene scene;
  Settings settings;
  Setup setup;
  Placement camera;
  std::vector<LightSources> lights;
  std::vector<MeshSource> meshes;
  std::vector<SheetSource> cards, openings, mattes;
  std::vector<Anchor> anchors;
};

// Each throws InvalidParameter.

// Of keys that say one thing in different ways, keeps the one from the command line. In one place they are ambiguous.
void choose_among_rivals(Document& document);

// That all are known.
void check_keys(const Document& document);

// The document's values are plain. The ranges of the scene's are left to validate().
ShotFile interpret(const Document& document);

}  // namespace tyndall::io
