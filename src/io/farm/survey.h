// What can be known of a sequence before it is rendered.
#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "io/tools/render_frames.h"

namespace tyndall::io {

struct Survey {
  std::set<std::filesystem::path> stills;  // every file that is read, but for the frames of sequences
  std::vector<std::string> warnings;
};

// Loads the first frame, and each that names other files. Of the rest it checks the keys, and that the files are there.
// Adds what they read to `originals`. Throws an Error for the first fault.
Survey survey_frames(const ShotSource& source, const Batch& batch, std::span<const int> frames, Originals& originals);

}  // namespace tyndall::io
