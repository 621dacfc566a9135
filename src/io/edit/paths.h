// The files that a shot's text names.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/edit/shot_text.h"
#include "io/shot/document.h"

namespace tyndall::io {

// As they are written: relative to the shot, and perhaps patterns.
std::vector<std::string> named_files(const ShotText& text);

// Makes the text of the shot file `from` name the same files when it is saved as `to`.
void move_shot(ShotText& text, const std::filesystem::path& from, const std::filesystem::path& to);

// Throws Error if that would lose a file which a rig's table names, since the table is not rewritten.
void check_movable(Document shot, const std::filesystem::path& from, const std::filesystem::path& to);

}  // namespace tyndall::io
