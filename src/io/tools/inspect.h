#pragma once

#include <filesystem>
#include <string>

namespace tyndall::io {

// What is understood of an image, or of a sequence's first frame: as lines of text, or as JSON.
std::string inspect(const std::filesystem::path& path, bool as_json);

}  // namespace tyndall::io
