// From a shot file to its outputs, frame by frame.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/shot.h"

namespace tyndall::io {

struct Batch {
  std::vector<std::filesystem::path> outputs;  // for several frames, each is a pattern
  std::vector<std::string> layers;             // among kLayerChoices
  Job job;
  bool skip_existing = false;
};

struct FrameResult {
  std::optional<int> frame;  // none for a still
  bool skipped = false;
  std::vector<std::string> warnings{};
  std::string error{};  // empty unless it failed
};

// Throws Error for a pattern with no frame.
std::vector<std::filesystem::path> outputs_at(std::span<const std::filesystem::path> outputs, std::optional<int> frame);

// Throws Error if the outputs cannot take the shot's frames. Returns the files that the shot names.
Originals check_batch(const ShotSource& source, const Batch& batch);

// Warnings of those rendered frames that are older than one of the files, or than their own frame of a sequence.
std::vector<std::string> find_outdated(const Batch& batch, std::span<const int> frames,
                                       std::span<const std::filesystem::path> files);

// Whether all of a frame's outputs are there.
bool is_rendered(const Batch& batch, std::optional<int> frame);

// Reads the next frame and writes earlier ones while it renders. `report` hears once of each, on the calling thread and
// of the skipped ones first. A frame's failure stops no other; only a fault of the whole batch is thrown.
// Once the job is cancelled, the frames that were already rendered are written, and no others.
void render_frames(const ShotSource& source, const Batch& batch, const std::function<void(const FrameResult&)>& report);

}  // namespace tyndall::io
