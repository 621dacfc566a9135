#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/shot.h"
#include "tyndall/shot.h"

namespace tyndall {

struct ShotFrame::Contents {
  io::Shot shot;
  Pass pass;
  std::optional<int> frame;
  std::vector<std::string> notes;  // beside the shot's own
  std::vector<LentPixels> lent;
  std::vector<std::filesystem::path> named_files;
};

}  // namespace tyndall
