#include "io/farm/slurm.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>
#include <map>
#include <set>
#include <thread>

#include "io/farm/process.h"
#include "io/files.h"
#include "io/frames.h"
#include "io/text.h"

namespace tyndall::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* kScript = "slurm.sh";
constexpr const char* kIdFile = "slurm.id";  // as `sbatch --parsable` prints it: ID, or ID;CLUSTER

constexpr auto kEndStates =
    std::to_array<std::string_view>({"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL",
                                     "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"});
constexpr auto kOrdinaryReasons =
    std::to_array<std::string_view>({"None", "Priority", "Resources", "JobArrayTaskLimit"});

std::string replaced(std::string_view text, char letter, std::string_view with) {
  return fmt::format("{}", fmt::join(split(text, letter), with));
}

std::string shell_word(const fs::path& path) { return "'" + replaced(path.string(), '\'', R"('\'')") + "'"; }

std::vector<std::string> lines_of(std::string_view text) {
  return trim(text).empty() ? std::vector<std::string>() : split(trim(text), '\n');
}

ProcessResult call(const std::vector<std::string>& command, std::string_view withheld = {}) {
  try {
    ProcessResult result = run_process(command, withheld);
    if (result.succeeded) return result;
    throw Error(fmt::format("{} failed: {}", command.front(), fmt::join(lines_of(result.err), "; ")));
  } catch (const std::system_error& cause) {
    throw Error(fmt::format("{}; submit from a machine with Slurm's commands, or write a template with --openjd",
                            cause.what()));
  }
}

// Resources are directives, which the user's options and SBATCH_ variables overrule.
std::string script_for(const FarmJob& job) {
  const Job& render = job.batch.job;
  std::string script = fmt::format("#!/bin/sh\n#SBATCH --job-name={}\n#SBATCH --ntasks=1\n", job.name());
  if (render.threads > 0) script += fmt::format("#SBATCH --cpus-per-task={}\n", render.threads);
  if (render.device == Device::cuda) script += "#SBATCH --gres=gpu:1\n";
  script += "case $SLURM_ARRAY_TASK_ID in\n";
  for (std::size_t i = 0; i < job.tasks.size(); ++i) {
    script += fmt::format("  {}) frames={} ;;\n", i, describe_frames(job.tasks[i]));
  }
  return script +
         fmt::format("esac\nexec {} farm-task {} --frames=\"$frames\" --threads=\"${{SLURM_CPUS_ON_NODE:-0}}\"\n",
                     shell_word(own_program()), shell_word(job.folder));
}

std::vector<SlurmTask> tasks_of(const FarmJob& job) {
  if (!fs::exists(job.folder / kIdFile)) return {};
  const std::vector<std::string> id = split(trim(read_text_file(job.folder / kIdFile)), ';');
  std::vector<SlurmTask> tasks(job.tasks.size());
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    tasks[i] = {id.front(), id.size() > 1 ? id[1] : "", i, job.folder, job.tasks[i]};
  }
  return tasks;
}

struct Status {
  std::string state;  // empty once Slurm has forgotten the task
  std::string reason;

  [[nodiscard]] bool has_ended() const { return state.empty() || std::ranges::contains(kEndStates, state); }
};

// One call for each cluster. Asking for the jobs by id would fail for those that Slurm has forgotten.
std::vector<Status> statuses_of(std::span<const SlurmTask> tasks) {
  std::set<std::string> clusters;
  for (const SlurmTask& task : tasks) clusters.insert(task.cluster);
  std::map<std::array<std::string, 3>, Status> known;
  for (const std::string& cluster : clusters) {
    std::vector<std::string> command = {
        "squeue", "--me", "--all", "--array", "--noheader", "--states=all", "--format=%T|%r|%F_%K|%o"};
    if (!cluster.empty()) command.push_back("--clusters=" + cluster);
    // The user's SQUEUE_ variables would hide jobs.
    for (const std::string& line : lines_of(call(command, "SQUEUE_").out)) {
      const std::vector<std::string> fields = split(line, '|');
      if (fields.size() >= 4) known[{cluster, fields[2], fields[3]}] = {fields[0], fields[1]};
    }
  }
  std::vector<Status> statuses;
  for (const SlurmTask& task : tasks) {
    // Ids come round again, so the script must be the job's too.
    const std::string script = (task.folder / kScript).string();
    const std::string id = fmt::format("{}_{}", task.array, task.index);
    statuses.push_back(known[{task.cluster, id, script.substr(0, script.find_first_of("|\n"))}]);
  }
  return statuses;
}

fs::path log_of(const SlurmTask& task) { return task.folder / "logs" / fmt::format("{}.log", task.index); }

std::string describe_end(const SlurmTask& task, const Status& status) {
  const std::string end = fmt::format("task {}_{} {}", task.array, task.index,
                                      status.state.empty() ? "has left the queue" : "ended as " + status.state);
  std::ifstream log(log_of(task));
  if (!log)
    return fmt::format("{}, with no log; if it started, check that its node sees {}", end, task.folder.string());
  constexpr std::string_view kOurs = "tyndall: error: ";
  for (std::string line; std::getline(log, line);) {
    if (line.starts_with(kOurs))
      return fmt::format("{} ({}); see {}", end, line.substr(kOurs.size()), log_of(task).string());
  }
  return fmt::format("{}; see {}", end, log_of(task).string());
}

}  // namespace

Submission submit_to_slurm(const FarmJob& job, const SlurmOptions& options) {
  // Slurm drops it from a log's path, and then cannot open the log.
  if (job.folder.string().contains('\\')) {
    throw Error(fmt::format("Slurm cannot log to {}, which holds a backslash; choose another --job-folder",
                            job.folder.parent_path().string()));
  }
  fs::create_directory(job.folder / "logs");
  write_text_file(job.folder / kScript, script_for(job));
  std::vector<std::string> command = {"sbatch", "--chdir=" + job.folder.string(), "--open-mode=append",
                                      "--output=" + replaced(job.folder.string(), '%', "%%") + "/logs/%a.log"};
  command.append_range(options.sbatch);
  command.push_back(fmt::format("--array=0-{}{}", job.tasks.size() - 1,
                                options.at_once > 0 ? fmt::format("%{}", options.at_once) : ""));
  command.emplace_back("--parsable");
  command.push_back((job.folder / kScript).string());
  const ProcessResult result = call(command);
  const std::vector<std::string> said = lines_of(result.out);
  if (said.empty() || !to_number(split(said.back(), ';').front())) {
    throw Error(fmt::format("sbatch gave no job id: {}", fmt::join(lines_of(result.out + result.err), "; ")));
  }
  write_text_file(job.folder / kIdFile, said.back() + "\n");
  const std::vector<SlurmTask> tasks = tasks_of(job);
  return {tasks.front().array, tasks, lines_of(result.err)};
}

std::vector<SlurmTask> queued_tasks(std::span<const FarmJob> jobs, std::span<const int> frames) {
  std::set<int> wanted(frames.begin(), frames.end());
  std::vector<SlurmTask> tasks;
  for (const FarmJob& job : jobs) tasks.append_range(tasks_of(job));
  std::erase_if(tasks, [&](const SlurmTask& task) {
    return std::ranges::none_of(task.frames, [&](int frame) { return wanted.contains(frame); });
  });
  const std::vector<Status> statuses = statuses_of(tasks);
  std::vector<SlurmTask> queued;
  for (std::size_t i = 0; i < tasks.size(); ++i) {
    // One that is completing has been cancelled, or has failed.
    if (statuses[i].has_ended() || statuses[i].state == "COMPLETING") continue;
    std::erase_if(tasks[i].frames, [&](int frame) { return wanted.erase(frame) == 0; });
    if (!tasks[i].frames.empty()) queued.push_back(tasks[i]);
  }
  return queued;
}

void wait_for_tasks(std::vector<SlurmTask> tasks, const Batch& batch,
                    const std::function<void(const FrameResult&)>& report,
                    const std::function<void(const std::string&)>& stalled) {
  using std::chrono::milliseconds;
  // Ever less often, as each question costs the controller.
  for (milliseconds pause(250); !tasks.empty(); pause = std::min(pause + pause / 8, milliseconds(10'000))) {
    std::this_thread::sleep_for(pause);
    std::vector<Status> statuses(tasks.size(), {.state = "RUNNING", .reason = {}});
    try {
      statuses = statuses_of(tasks);
    } catch (const Error& cause) {
      // A busy or restarting controller does not answer, while its jobs go on.
      stalled(fmt::format("{}; still waiting", cause.what()));
    }
    // Opening a folder has NFS ask again about the files that it had found missing.
    for (const fs::path& output : batch.outputs) fs::directory_iterator{fs::absolute(output).parent_path()};
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      const Status& status = statuses[i];
      if (status.state == "PENDING") {
        if (std::ranges::contains(kOrdinaryReasons, status.reason)) continue;
        stalled(fmt::format("Slurm job {} is waiting: {}", tasks[i].array, status.reason));
        continue;
      }
      std::erase_if(tasks[i].frames, [&](int frame) {
        const bool done = is_rendered(batch, frame);
        if (done || status.has_ended()) report({.frame = frame, .error = done ? "" : describe_end(tasks[i], status)});
        return done || status.has_ended();
      });
    }
    std::erase_if(tasks, [](const SlurmTask& task) { return task.frames.empty(); });
  }
}

}  // namespace tyndall::io
