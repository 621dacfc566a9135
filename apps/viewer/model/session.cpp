#include "model/session.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "io/edit/paths.h"
#include "io/edit/text_file.h"
#include "io/edit/values.h"
#include "io/frames.h"

namespace tyndall::viewer {
namespace {

namespace fs = std::filesystem;

constexpr int kStillFrames = 96;  // over which a still's noise can be watched
constexpr double kMostFrames = 1e5;

int first_frame_of(const OpenShot& shot) {
  try {
    return io::ShotSource(shot.path(), shot.text(), {}).first_frame().value_or(0);
  } catch (const Error&) {
    return 0;  // Rendering it reports the fault.
  }
}

bool is_animated(const io::ShotText& text) {
  return std::ranges::any_of(io::keyed(text), [&](const std::string& key) { return text.count(key + ".keys") > 1; });
}

std::string folder_stamp(const fs::path& pattern) { return io::stamp_of(pattern.parent_path() / "."); }

std::string frames_stamp(const fs::path& pattern) {
  std::string stamps;
  for (const int frame : io::frames_on_disk(pattern))
    stamps += fmt::format("{} {}\n", frame, io::stamp_of(io::at_frame(pattern, frame)));
  return stamps;
}

}  // namespace

void Session::open(const fs::path& path, std::optional<int> frame) {
  if (is_opening()) return;
  std::packaged_task<std::pair<OpenShot, int>()> task([path, frame] {
    OpenShot opened(path);
    const int first = frame ? *frame : first_frame_of(opened);
    return std::pair(std::move(opened), first);
  });
  opening_ = task.get_future();
  opener_ = std::async(std::launch::async, [this, run = std::move(task)]() mutable {
    run();
    wake_();
  });
}

void Session::finish_opening() {
  if (!is_opening() || opening_.wait_for(Clock::duration()) != std::future_status::ready) return;
  attempt([&] {
    auto [opened, first] = opening_.get();
    shot = std::move(opened);
    request.load.frame = first;
    request.render = {};
    selected = shot->typed().count("light") > 0 ? "light[0]" : "";
    picture_.reset();
    stage_.reset();
    submitted_.reset();
    error_.clear();
    notice.reset();
    playing_ = false;
  });
}

void Session::take_outcome() {
  std::optional<Worker::Outcome> outcome = worker_.take();
  if (!outcome || !shot || outcome->request.load.path != shot->path()) return;
  const bool had_stage = stage_ != nullptr;
  error_ = outcome->error;
  // Showing the same render in another way says nothing of its speed.
  if (outcome->picture && picture_ && picture_->linear && outcome->picture->linear == picture_->linear)
    outcome->picture->seconds = picture_->seconds;
  if (outcome->picture) picture_ = std::move(outcome->picture);
  if (picture_ && picture_->stage) stage_ = picture_->stage;
  answered_ = outcome->request == submitted_;
  settled_ = answered_ && (!error_.empty() || (picture_ && picture_->is_final));
  if (!error_.empty()) playing_ = false;
  if (!had_stage && stage_) watch_files();
}

void Session::update(bool is_holding) {
  finish_opening();
  take_outcome();
  finish_export();
  ask(is_holding);
}

void Session::ask(bool is_holding) {
  if (!shot) return;
  if (!is_holding) shot->end_step();
  if (!selected.empty() && shot->typed().find(selected) == nullptr) selected.clear();
  if (seconds_to_wait() <= 0) {
    frame_seconds_ = std::lerp(frame_seconds_, seconds_since(stepped_), 0.2);
    // From when it was due, so that small delays do not add up.
    const std::chrono::duration<double> late(std::min(-seconds_to_wait(), 0.02));
    stepped_ = Clock::now() - std::chrono::duration_cast<Clock::duration>(late);
    step(1);
  }
  if (!submitted_ || request.load.text != shot->text()) request.moving = shot->moving();
  // Anything may move from frame to frame.
  if (playing_ || (submitted_ && frame() != submitted_->load.frame)) request.moving = "light";
  if (shot->typed().count("light") == 0) request.moving.clear();
  request.load.path = shot->path();
  request.load.text = shot->text();
  request.pace = is_holding ? Request::Pace::dragging : Request::Pace::settled;
  // A hand that has changed nothing leaves the final alone.
  if (is_holding && submitted_ && !playing_) {
    Request same = request;
    same.pace = submitted_->pace;
    if (same == submitted_) return;
  }
  if (playing_) request.pace = Request::Pace::playing;
  if (request == submitted_) return;
  if (!submitted_ || request.load != submitted_->load) watch_files();
  worker_.submit(submitted_.emplace(request));
  answered_ = settled_ = false;
}

double Session::seconds_to_wait() const {
  if (!playing_ || !answered_ || !stage_) return kInfinity;
  return 1 / stage_->shot.file().setup.sequence.fps - seconds_since(stepped_);
}

// Those that the text names may be missing, and those that the last load read may be named by a model or a rig.
void Session::watch_files() {
  std::vector<fs::path> paths;
  for (const std::string& name : io::named_files(shot->keys())) paths.push_back(shot->path().parent_path() / name);
  if (stage_) std::ranges::copy(stage_->shot.inputs(), std::back_inserter(paths));
  std::erase(paths, shot->path());
  watched_.clear();
  std::erase_if(sequences_, [&](const auto& known) { return !std::ranges::contains(paths, known.first); });
  for (const fs::path& path : paths) {
    if (io::is_pattern(path) && !sequences_.contains(path)) sequences_[path] = {folder_stamp(path), frames_stamp(path)};
    const fs::path file = io::at_frame(path, frame());
    watched_.try_emplace(file, io::stamp_of(file));
  }
}

bool Session::follow_disk() {
  if (!shot) return false;
  bool changed = false;
  if (!attempt([&] { changed = shot->follow_disk(); })) changed = true;
  const auto renew = [](std::string& stamp, const std::string& now) { return std::exchange(stamp, now) != now; };
  bool stale = false;
  for (auto& [path, stamp] : watched_) stale = renew(stamp, io::stamp_of(path)) || stale;
  for (auto& [pattern, stamps] : sequences_)
    stale = (renew(stamps.folder, folder_stamp(pattern)) && renew(stamps.frames, frames_stamp(pattern))) || stale;
  if (stale) ++request.load.disk_revision;
  return changed || stale;
}

bool Session::attempt(const std::function<void()>& action) {
  try {
    action();
    return true;
  } catch (const std::exception& fault) {
    notice = {fault.what(), true};
    return false;
  }
}

bool Session::edit(const std::string& label, const OpenShot::Change& change, const std::string& moving) {
  const auto with_frames = [&](io::ShotText& text) {
    change(text);
    // A still that starts to move needs frames, or the command line would ask for them.
    if (stage_ && stage_->frames.empty() && is_animated(text) && !is_animated(shot->keys()))
      io::assign(text, "sequence.frames", io::describe_frames(frames()), 0);
  };
  return shot && attempt([&] { shot->edit(label, with_frames, moving); });
}

bool Session::is_stage_current() const {
  if (!shot || !stage_ || !shot->is_toml() || stage_->frame != frame()) return false;
  return std::ranges::all_of(
      io::kLists, [&](std::string_view list) { return shot->typed().count(list) == stage_->typed.count(list); });
}

std::vector<int> Session::frames() const {
  std::vector<int> frames = stage_ ? stage_->frames : std::vector<int>();
  std::ranges::sort(frames);
  if (frames.size() > 1 || !shot) return frames;
  std::vector<double> marks = stage_ ? stage_->cues : std::vector<double>();
  const bool has_cues = marks.size() > 1;
  if (!has_cues) marks.clear();
  for (const std::string& key : io::keyed(shot->keys()))
    std::ranges::copy(io::key_frames(shot->keys(), key), std::back_inserter(marks));
  marks.push_back(frames.empty() ? frame() : frames.front());
  double first = std::ranges::min(marks);
  if (frames.empty() && !has_cues && first > 0 && first <= kStillFrames) first = 0;
  first = std::clamp(first, -1e9, 1e9);
  const double span = std::clamp(std::ranges::max(marks) - first, has_cues ? 1. : kStillFrames, kMostFrames);
  frames.resize(static_cast<std::size_t>(span) + 1);
  std::ranges::iota(frames, static_cast<int>(first));
  return frames;
}

void Session::step(int count) {
  const std::vector<int> all = frames();
  if (all.empty()) return;
  const std::ptrdiff_t place = std::ranges::lower_bound(all, frame()) - all.begin();
  go_to(all[((place + count) % std::ssize(all) + std::ssize(all)) % std::ssize(all)]);
}

void Session::play(bool playing) {
  playing_ = playing && stage_ && error_.empty();
  stepped_ = Clock::now();
  if (stage_) frame_seconds_ = 1 / stage_->shot.file().setup.sequence.fps;
}

void Session::start_export(std::vector<int> frames, const fs::path& output, bool with_layers) {
  if (!shot) return;
  exporting = std::make_unique<ExportJob>(
      ExportJob::Order{shot->path(), shot->text(), std::move(frames), output, with_layers, device_}, wake_);
}

void Session::finish_export() {
  if (!exporting || !exporting->is_finished()) return;
  const std::size_t written = exporting->written(), wanted = exporting->order().frames.size();
  const std::string name = exporting->order().output.filename().string();
  if (!exporting->error().empty()) {
    notice = {fmt::format("Wrote {} of {} frames: {}", written, wanted, exporting->error()), true};
  } else if (written < wanted) {
    notice = {fmt::format("Export cancelled after {} of {} frames", written, wanted)};
  } else {
    notice = {wanted == 1 ? "Wrote " + name : fmt::format("Wrote {} frames to {}", written, name)};
  }
  exporting.reset();
}

}  // namespace tyndall::viewer
