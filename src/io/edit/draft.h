#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tyndall::io {

struct UnsavedShot {
  std::filesystem::path path;  // beside its source, where no file is
  std::string text;
  std::vector<std::string> doubts;
};

// What `tyndall init` makes of a plate, a sequence or a model, with nothing written. A picture that has no depth gets
// the screen-space rays that `tyndall rays` would give it. Throws Error.
UnsavedShot draft_beside(const std::filesystem::path& source);

}  // namespace tyndall::io
