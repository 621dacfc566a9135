// The commands that send a sequence to a farm, and render it there.
#pragma once

#include <filesystem>
#include <string>

#include "commands.h"
#include "io/farm/slurm.h"

namespace tyndall::cli {

struct FarmOptions {
  int chunk = 0;
  std::string jobs;
  std::string openjd;  // the template to write, in place of submitting to Slurm
  io::SlurmOptions slurm;
  bool wait = false;
  bool dry_run = false;
};

// Returns false if it waited for a frame in vain.
bool farm(const ShotOptions& shot, const FarmOptions& options);

// `rules` is an Open Job Description session's path mapping, or empty. Returns whether every frame is there.
bool farm_task(const std::filesystem::path& folder, const std::string& frames, int threads,
               const std::filesystem::path& rules);

}  // namespace tyndall::cli
