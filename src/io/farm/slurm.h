// Jobs as Slurm arrays, through sbatch and squeue.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "io/farm/job.h"

namespace tyndall::io {

struct SlurmOptions {
  std::vector<std::string> sbatch;  // the user's own options
  int at_once = 0;                  // the most tasks that may run together; 0 for any number
};

struct SlurmTask {
  std::string array;  // Slurm's job id
  std::string cluster;
  std::size_t index = 0;
  std::filesystem::path folder;  // the job's
  std::vector<int> frames;
};

struct Submission {
  std::string array;
  std::vector<SlurmTask> tasks;
  std::vector<std::string> warnings;  // what sbatch said
};

Submission submit_to_slurm(const FarmJob& job, const SlurmOptions& options);

// The tasks of these jobs that this user has waiting or running, each with those of `frames` that are its own.
std::vector<SlurmTask> queued_tasks(std::span<const FarmJob> jobs, std::span<const int> frames);

// Returns once every frame is there or its task has ended. `report` hears once of each, and `stalled` of why a task
// does not start, if that is more than its place in the queue, or why Slurm gives no answer.
void wait_for_tasks(std::vector<SlurmTask> tasks, const Batch& batch,
                    const std::function<void(const FrameResult&)>& report,
                    const std::function<void(const std::string&)>& stalled);

}  // namespace tyndall::io
