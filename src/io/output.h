#pragma once

#include <filesystem>
#include <span>

#include "io/image.h"

namespace tyndall::io {

// Throws Error for a target whose format or folder will not do, or that is one of the inputs.
void check_outputs(std::span<const std::filesystem::path> targets, std::span<const std::filesystem::path> inputs);

// Writes linear, premultiplied RGB or RGBA in each target's format, keeping what that can of the image's encoding.
// Each EXR gets the layers too. No target changes until all are whole.
void write_outputs(std::span<const std::filesystem::path> targets, const Image& image,
                   std::span<const Layer> layers = {});

}  // namespace tyndall::io
