#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tyndall::io {

struct NewShot {
  std::filesystem::path path;
  std::filesystem::path plate;  // a file or a sequence; or a model
  std::filesystem::path depth;  // an image or a model; empty for the plate's own
  std::string layer;
  std::string channel;
  bool overwrite = false;
};

// Writes a commented shot file with one shaft, placed and exposed to show in this plate. Returns what the user must
// still check, which the file also marks.
std::vector<std::string> init_shot(const NewShot& request);

}  // namespace tyndall::io
