#include "io/farm/plan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <ranges>

#include "io/farm/survey.h"
#include "io/files.h"
#include "io/frames.h"

namespace tyndall::io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kUsualChunk = 10;
// Slurm's arrays end at 1,001 tasks unless a site allows more, and Open Job Description's lists at 1,024.
constexpr std::size_t kMostTasks = 1000;

// With the links among its folders followed, so that one such as `latest` may move on.
fs::path pinned(const fs::path& path) {
  return fs::weakly_canonical(fs::absolute(path).parent_path()) / path.filename();
}

// With no link followed, so that a model's copy finds its buffers and textures where it looks for them.
fs::path as_named(const fs::path& path) { return fs::absolute(path).lexically_normal(); }

fs::path common_folder(const std::set<fs::path>& files) {
  fs::path folder = as_named(*files.begin()).parent_path();
  for (const fs::path& file : files) {
    while (*as_named(file).lexically_relative(folder).begin() == "..") folder = folder.parent_path();
  }
  return folder;
}

std::string fingerprint_of_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string block(1 << 20, 0);
  std::size_t hash = 0;
  while (file.read(block.data(), std::ssize(block)).gcount() > 0) {
    hash = 31 * hash + std::hash<std::string_view>()({block.data(), static_cast<std::size_t>(file.gcount())});
  }
  return fmt::format("{:016x}", hash);
}

std::string fingerprint_of_options(const FarmJob& job) {
  std::vector<std::string> changes;
  for (const Override& change : job.overrides) {
    if (!change.assignment.starts_with("sequence.frames=")) changes.push_back(change.assignment);
  }
  const Job& render = job.batch.job;
  const std::string text = fmt::format("{} {} {} {} {} {}", job.version, changes, job.batch.layers,
                                       static_cast<int>(render.pass), static_cast<int>(render.device), job.environment);
  return fmt::format("{:016x}", std::hash<std::string>()(text));
}

fs::path numbered(const fs::path& jobs, int number) { return jobs / fmt::format("{:04}", number); }

// In order.
std::vector<int> job_numbers(const fs::path& jobs) { return frames_on_disk(jobs / "####"); }

}  // namespace

FarmPlan::FarmPlan(const fs::path& shot, std::span<const Override> overrides, const Batch& batch,
                   const fs::path& jobs) {
  const ShotSource source(shot, read_text_file(shot), overrides,
                          [&](const std::string& name) { return draft_.files[name] = shot.parent_path() / name; });
  frames_ = source.frames();
  if (frames_.empty()) throw Error(shot.string() + " is a still; choose the frames with --frames");
  originals_ = check_batch(source, batch);

  draft_.version = TYNDALL_VERSION;
  draft_.shot = shot;
  draft_.overrides.assign(overrides.begin(), overrides.end());
  draft_.batch = batch;
  std::ranges::transform(batch.outputs, draft_.batch.outputs.begin(), pinned);
  // Left to choose, one node might take its card and the next its processor.
  if (batch.job.device == Device::automatic) draft_.batch.job.device = Device::cpu;
  draft_.environment = color_environment();
  missing_ = frames_;
  leave_out({});

  // An output that is there already may be an input, so one frame is always looked at.
  Survey survey =
      survey_frames(source, batch, missing_.empty() ? std::span{frames_}.first(1) : std::span{missing_}, originals_);
  stills_ = std::move(survey.stills);
  warnings_ = std::move(survey.warnings);
  take_fingerprints();

  jobs_ = jobs.empty() ? draft_.batch.outputs.front().parent_path() / "tyndall-farm"
                       : fs::weakly_canonical(fs::absolute(jobs));
  find_earlier();
  note_changes();
}

// By the shot's own names, which stay the same wherever it is submitted from and wherever its links lead.
void FarmPlan::take_fingerprints() {
  draft_.fingerprints["the options or the version"] = fingerprint_of_options(draft_);
  std::map<fs::path, std::string> names = {{draft_.shot, "the shot file"}};
  for (const auto& [name, file] : draft_.files) {
    names.emplace(file, name);
    if (is_pattern(file)) draft_.fingerprints[name] = pinned(file).string();
  }
  for (const fs::path& still : stills_) {
    // Only a model names its buffers and textures.
    names.emplace(still, as_named(still).lexically_relative(as_named(draft_.shot).parent_path()).string());
    draft_.fingerprints[names.at(still)] = fingerprint_of_file(still);
  }
}

std::string FarmPlan::changes_since(const FarmJob& job) const {
  std::vector<std::string> changed;
  for (const auto& [name, print] : draft_.fingerprints) {
    if (job.fingerprints.contains(name) && job.fingerprints.at(name) != print) changed.push_back(name);
  }
  return fmt::format("{}", fmt::join(changed, " and "));
}

void FarmPlan::find_earlier() {
  const auto outputs = [](const FarmJob& job) { return std::set(job.batch.outputs.begin(), job.batch.outputs.end()); };
  for (const int number : job_numbers(jobs_)) {
    if (!is_job(numbered(jobs_, number))) continue;
    FarmJob job = read_job(numbered(jobs_, number));
    if (outputs(job) == outputs(draft_)) earlier_.push_back(std::move(job));
  }
}

// Frames that are kept may not match those to come.
void FarmPlan::note_changes() {
  std::set<int> kept(frames_.begin(), frames_.end());
  for (const int frame : missing_) kept.erase(frame);
  // Sequences are read in place, so only their dates tell of a change.
  std::vector<fs::path> sequences;
  std::ranges::copy_if(draft_.files | std::views::values, std::back_inserter(sequences), is_pattern);
  warnings_.append_range(find_outdated(draft_.batch, std::vector(kept.begin(), kept.end()), sequences));
  for (const FarmJob& job : std::views::reverse(earlier_)) {
    std::vector<int> own;
    for (const std::vector<int>& task : job.tasks) {
      std::ranges::copy_if(task, std::back_inserter(own), [&](int frame) { return kept.erase(frame) > 0; });
    }
    const std::string changed = changes_since(job);
    if (own.empty() || changed.empty()) continue;
    warnings_.push_back(fmt::format("frames {} are from before a change to {}; delete them to have them rendered again",
                                    describe_frames(own), changed));
  }
}

void FarmPlan::leave_out(const std::set<int>& frames) {
  std::erase_if(missing_, [&](int frame) { return frames.contains(frame) || is_rendered(draft_.batch, frame); });
}

std::vector<std::vector<int>> FarmPlan::tasks(int chunk) const {
  const std::size_t size = chunk > 0 ? chunk : std::max(kUsualChunk, (missing_.size() + kMostTasks - 1) / kMostTasks);
  return missing_ | std::views::chunk(size) | std::ranges::to<std::vector<std::vector<int>>>();
}

void FarmPlan::copy_files(FarmJob& job) const {
  const fs::path root = common_folder(stills_);
  const auto copy_of = [&](const fs::path& still) { return "files" / as_named(still).lexically_relative(root); };
  for (const fs::path& still : stills_) {
    const fs::path copy = job.folder / copy_of(still);
    std::error_code fault;
    fs::create_directories(copy.parent_path(), fault);
    if (!fault) fs::copy_file(still, copy, fs::copy_options::skip_existing, fault);
    if (fault) fail_to_write(copy, fault.message());
  }
  job.shot = copy_of(job.shot);
  std::set<fs::path> copied;
  for (const fs::path& still : stills_) copied.insert(as_named(still));
  for (auto& [name, file] : job.files) file = copied.contains(as_named(file)) ? copy_of(file) : pinned(file);
}

FarmJob FarmPlan::freeze(int chunk, const std::function<void(const FarmJob&)>& hand_over) const {
  FarmJob job = draft_;
  job.tasks = tasks(chunk);
  std::error_code fault;
  const bool is_first = fs::create_directories(jobs_, fault);
  const std::vector<int> taken = job_numbers(jobs_);
  int number = taken.empty() ? 1 : taken.back() + 1;
  // Another submission may get there first.
  while (!fault && !fs::create_directory(numbered(jobs_, number), fault)) ++number;
  if (fault) {
    throw Error(
        fmt::format("cannot make a job in {} ({}); choose another --job-folder", jobs_.string(), fault.message()));
  }
  job.folder = numbered(jobs_, number);
  try {
    copy_files(job);
    write_job(job);
    hand_over(job);
  } catch (...) {
    fs::remove_all(job.folder, fault);
    if (is_first) fs::remove(jobs_, fault);
    throw;
  }
  return job;
}

}  // namespace tyndall::io
