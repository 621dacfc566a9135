// A frozen shot: all that a node needs to render its frames, in a folder that nothing changes.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "io/tools/render_frames.h"

namespace tyndall::io {

// A copy's path is relative to the job's folder. Every other is absolute.
struct FarmJob {
  std::filesystem::path folder;
  std::string version;  // of the program that made it
  std::filesystem::path shot;
  std::map<std::string, std::filesystem::path> files;  // by the names that the shot gives them
  std::vector<Override> overrides;
  Batch batch;
  std::map<std::string, std::string> environment;   // OpenColorIO's variables
  std::map<std::string, std::string> fingerprints;  // of what the pixels depend on, by what a message calls it
  std::vector<std::vector<int>> tasks;              // the frames of each

  // For a scheduler's lists, in characters that none of them reads as syntax.
  [[nodiscard]] std::string name() const;
};

bool is_job(const std::filesystem::path& folder);
FarmJob read_job(const std::filesystem::path& folder);
void write_job(const FarmJob& job);

// The variables of this process that change colours.
std::map<std::string, std::string> color_environment();

// Takes on the job's environment, so call it before any thread starts. Throws if another version made the job.
ShotSource open_job(const FarmJob& job, const std::string& frames);

}  // namespace tyndall::io
