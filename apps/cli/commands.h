#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/tools/render_frames.h"

namespace tyndall::cli {

// What the commands that take a shot share.
struct ShotOptions {
  std::filesystem::path path;
  std::vector<io::Override> overrides;
  std::vector<std::string> wedges;
  io::Batch batch;
};

// Returns whether every frame was written.
bool render(const ShotOptions& options);

// The same for screen-space rays, with a picture as the path.
bool rays(ShotOptions options);

void check(ShotOptions options);

// Times the light pass alone, from pixels in memory to pixels in memory.
void bench(const ShotOptions& options, int runs);

// Becomes the viewer, which is a program apart so that the command needs no display libraries. Takes the null-ended
// arguments from the word `view` on.
[[noreturn]] void view(char** arguments);

}  // namespace tyndall::cli
