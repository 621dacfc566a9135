#pragma once

#include <filesystem>
#include <string>

namespace tyndall::io {

// Replaces the file in one step, so that a crash or a full disk leaves the old one. It keeps its byte-order mark and
// its permissions, and a link to it stays a link. Throws Error.
void save_text_file(const std::filesystem::path& path, const std::string& text);

// Text that changes when the file does, or comes or goes.
std::string stamp_of(const std::filesystem::path& path);

}  // namespace tyndall::io
