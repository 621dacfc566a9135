#include "farm.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>
#include <set>

#include "console.h"
#include "io/farm/openjd.h"
#include "io/farm/plan.h"
#include "io/frames.h"
#include "io/threads.h"

namespace tyndall::cli {
namespace {

std::string counted(std::size_t count, const char* thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

void warn_of_outdated(const io::FarmPlan& plan, const std::vector<io::SlurmTask>& queued) {
  for (const io::FarmJob& job : plan.earlier()) {
    std::vector<int> frames;
    std::string id;
    for (const io::SlurmTask& task : queued) {
      if (task.folder != job.folder) continue;
      frames.append_range(task.frames);
      id = task.cluster.empty() ? task.array : fmt::format("--clusters={} {}", task.cluster, task.array);
    }
    const std::string changed = plan.changes_since(job);
    if (frames.empty() || changed.empty()) continue;
    Warnings().print({fmt::format("frames {} are queued from before a change to {}; run `scancel {}` and submit again",
                                  io::describe_frames(frames), changed, id)});
  }
}

// Returns the tasks that have frames of the plan in hand.
std::vector<io::SlurmTask> leave_out_queued(io::FarmPlan& plan) {
  std::vector<io::SlurmTask> tasks = io::queued_tasks(plan.earlier(), plan.missing());
  std::set<int> frames;
  std::set<std::string> arrays;
  for (const io::SlurmTask& task : tasks) {
    frames.insert_range(task.frames);
    arrays.insert(task.array);
  }
  warn_of_outdated(plan, tasks);
  plan.leave_out(frames);
  if (!frames.empty()) {
    fmt::print("still queued: {}, in Slurm job {}\n", io::describe_frames(std::vector(frames.begin(), frames.end())),
               fmt::join(arrays, " and "));
  }
  return tasks;
}

bool wait(const std::vector<io::SlurmTask>& tasks, const io::Batch& batch) {
  std::size_t frames = 0;
  for (const io::SlurmTask& task : tasks) frames += task.frames.size();
  Progress progress(frames);
  Warnings warnings;
  io::wait_for_tasks(
      tasks, batch, [&](const io::FrameResult& result) { progress.add(result); },
      [&](const std::string& reason) { warnings.print({reason}); });
  return progress.finish();
}

}  // namespace

bool farm(const ShotOptions& shot, const FarmOptions& options) {
  const bool slurm = options.openjd.empty();
  if (!slurm) io::check_template_path(options.openjd);
  io::FarmPlan plan(shot.path, shot.overrides, shot.batch, options.jobs);
  if (!slurm) plan.protect_from(options.openjd);
  Warnings().print(plan.warnings());
  if (const std::size_t done = plan.frames().size() - plan.missing().size(); done > 0) {
    fmt::print("there already: {}\n", counted(done, "frame"));
  }
  std::vector<io::SlurmTask> tasks = slurm ? leave_out_queued(plan) : std::vector<io::SlurmTask>();
  if (plan.missing().empty()) {
    fmt::print("nothing to submit\n");
  } else {
    fmt::print("to render: {}, in {}\n", io::describe_frames(plan.missing()),
               counted(plan.tasks(options.chunk).size(), "task"));
  }
  if (!plan.missing().empty() && !options.dry_run) {
    plan.freeze(options.chunk, [&](const io::FarmJob& job) {
      if (slurm) {
        const io::Submission submission = io::submit_to_slurm(job, options.slurm);
        Warnings().print(submission.warnings);
        tasks.append_range(submission.tasks);
        fmt::print("folder: {}\nSlurm job: {}\n", job.folder.string(), submission.array);
      } else {
        io::write_template(job, options.openjd);
        fmt::print("folder: {}\ntemplate: {}\n", job.folder.string(), options.openjd);
      }
    });
  }
  std::fflush(stdout);
  return !options.wait || wait(tasks, shot.batch);
}

bool farm_task(const std::filesystem::path& folder, const std::string& frames, int threads,
               const std::filesystem::path& rules) {
  io::FarmJob job = rules.empty() ? io::read_job(folder) : io::read_mapped_job(folder, rules);
  const io::ShotSource source = io::open_job(job, frames);
  if (threads > 0) job.batch.job.threads = threads;
  io::set_threads(job.batch.job.threads);
  Progress progress(source.frames().size());
  std::size_t done = 0;
  io::render_frames(source, job.batch, [&](const io::FrameResult& result) {
    progress.add(result);
    if (rules.empty()) return;
    fmt::print("openjd_progress: {}\n", 100 * ++done / source.frames().size());
    std::fflush(stdout);
  });
  return progress.finish();
}

}  // namespace tyndall::cli
