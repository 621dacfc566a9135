#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "io/image/image.h"
#include "io/originals.h"

namespace tyndall::io {

struct OutputOptions {
  std::string display;  // of the OpenColorIO config, for integer formats
  std::string view;
  bool passthrough = true;
};

// Throws Error for a target whose format or folder will not do, or that is one of the inputs.
void check_outputs(std::span<const std::filesystem::path> targets, Originals& inputs);

// Writes linear, premultiplied RGB or RGBA in each target's format, keeping what that can of the image's encoding.
// Each EXR gets the layers too. No target changes until all are whole.
void write_outputs(std::span<const std::filesystem::path> targets, const Image& image,
                   std::span<const Layer> layers = {}, const OutputOptions& options = {});

}  // namespace tyndall::io
