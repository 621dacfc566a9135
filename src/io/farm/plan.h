// From a shot and its outputs to a job for the frames that are missing.
#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "io/farm/job.h"

namespace tyndall::io {

class FarmPlan {
 public:
  // Checks the shot, and writes nothing. Jobs are numbered folders in `jobs`, which is by default beside the outputs.
  FarmPlan(const std::filesystem::path& shot, std::span<const Override> overrides, const Batch& batch,
           const std::filesystem::path& jobs);

  [[nodiscard]] const std::vector<int>& frames() const { return frames_; }
  [[nodiscard]] const std::vector<int>& missing() const { return missing_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
  // Those for the same outputs, oldest first.
  [[nodiscard]] const std::vector<FarmJob>& earlier() const { return earlier_; }

  // Throws Error if the file is an input.
  void protect_from(const std::filesystem::path& target) { originals_.protect_from(target); }

  // What has changed since an earlier job, in words. Empty if nothing has.
  [[nodiscard]] std::string changes_since(const FarmJob& job) const;

  // Takes from the missing frames those that others will render, and those that have come since the check.
  void leave_out(const std::set<int>& frames);

  // The missing frames in chunks. A size of 0 chooses one.
  [[nodiscard]] std::vector<std::vector<int>> tasks(int chunk) const;

  // Makes the next job's folder and has `hand_over` give it to a scheduler. If either throws, no folder is left.
  FarmJob freeze(int chunk, const std::function<void(const FarmJob&)>& hand_over) const;

 private:
  void take_fingerprints();
  void find_earlier();
  void note_changes();
  void copy_files(FarmJob& job) const;

  FarmJob draft_;  // with the paths of the originals
  std::filesystem::path jobs_;
  std::set<std::filesystem::path> stills_;
  Originals originals_;
  std::vector<int> frames_;
  std::vector<int> missing_;
  std::vector<std::string> warnings_;
  std::vector<FarmJob> earlier_;
};

}  // namespace tyndall::io
