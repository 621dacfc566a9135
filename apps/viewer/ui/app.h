#pragma once

#include <filesystem>
#include <optional>

#include "tyndall/renderer.h"

namespace tyndall::viewer {

struct Options {
  std::filesystem::path file;  // empty for none
  std::optional<int> frame;
  std::array<int, 2> size = {};
  float scale = 0;
  Device device = Device::automatic;
  std::filesystem::path state;  // where to keep a description of the window, if anywhere
};

// Until the window is closed. Throws Error if it cannot open.
void run(const Options& options);

}  // namespace tyndall::viewer
