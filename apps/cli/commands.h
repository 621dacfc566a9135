#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/overrides.h"
#include "tyndall/renderer.h"

namespace tyndall::cli {

// What `render` and `bench` share.
struct ShotOptions {
  std::filesystem::path path;
  std::vector<io::Override> overrides;
  Job job;
};

void render(const ShotOptions& options, const std::vector<std::filesystem::path>& outputs,
            const std::vector<std::string>& layer_names);

// Times the light pass alone, from pixels in memory to pixels in memory.
void bench(ShotOptions options, int runs);

}  // namespace tyndall::cli
