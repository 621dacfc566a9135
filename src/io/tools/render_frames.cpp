#include "io/tools/render_frames.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <new>
#include <utility>

#include "io/frames.h"
#include "io/image/layers.h"
#include "io/threads.h"

namespace tyndall::io {
namespace {

namespace fs = std::filesystem;

// A frame on its way through.
struct Work {
  FrameResult result;
  std::vector<fs::path> outputs;
  std::optional<Shot> shot{};
  Image image{};
  std::vector<Layer> layers{};
  OutputOptions options{};

  // Does nothing once a step has failed.
  template <class Step>
  void attempt(Step step) {
    try {
      if (result.error.empty()) step();
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& cause) {
      result.error = cause.what();
    }
  }
};

// OpenEXR spreads one frame over every core. The other formats take one thread each, and would leave cores waiting.
std::size_t most_writers(const Batch& batch) {
  return std::ranges::all_of(batch.outputs, [](const fs::path& path) { return format_of(path) == Format::exr; }) ? 1
                                                                                                                 : 3;
}

bool exists_whole(const fs::path& path) {
  std::error_code absent;
  return fs::file_size(path, absent) > 0 && !absent;
}

void skip_rendered(const ShotSource& source, const Batch& batch, std::vector<std::optional<int>>& frames,
                   const std::function<void(const FrameResult&)>& report) {
  const auto rest = std::ranges::stable_partition(frames, [&](auto frame) { return !is_rendered(batch, frame); });
  std::vector<int> kept;
  for (const std::optional<int> frame : rest) {
    if (frame) kept.push_back(*frame);
  }
  std::vector<std::string> warnings = find_outdated(batch, kept, source.named_files());
  for (const std::optional<int> frame : rest) report({frame, true, std::exchange(warnings, {})});
  frames.erase(rest.begin(), rest.end());
}

}  // namespace

std::vector<fs::path> outputs_at(std::span<const fs::path> outputs, std::optional<int> frame) {
  std::vector<fs::path> paths;
  paths.reserve(outputs.size());
  for (const fs::path& output : outputs) paths.push_back(output_at(output, frame));
  return paths;
}

Originals check_batch(const ShotSource& source, const Batch& batch) {
  if (!batch.layers.empty() && std::ranges::count(batch.outputs, Format::exr, format_of) == 0) {
    throw Error("--layers: only an EXR holds layers; add an output such as -o layers.exr");
  }
  Originals originals;
  originals.add(source.named_files());
  check_outputs(outputs_at(batch.outputs, source.first_frame()), originals);
  for (const fs::path& output : batch.outputs) {
    if (source.frames().size() < 2 || is_pattern(output)) continue;
    throw Error(fmt::format("cannot write {} frames to the one file {}; name a sequence, such as {}.####{}",
                            source.frames().size(), output.string(), output.stem().string(),
                            output.extension().string()));
  }
  return originals;
}

std::vector<std::string> find_outdated(const Batch& batch, std::span<const int> frames,
                                       std::span<const fs::path> files) {
  // The earliest time there is, for a file that is absent.
  const auto date = [](const fs::path& path, int frame) {
    std::error_code absent;
    return fs::last_write_time(at_frame(path, frame), absent);
  };
  std::map<fs::path, std::vector<int>> outdated;
  for (const int frame : frames) {
    const auto written = date(batch.outputs.front(), frame);
    const auto newer = std::ranges::find_if(files, [&](const fs::path& file) { return date(file, frame) > written; });
    if (newer != files.end()) outdated[*newer].push_back(frame);
  }
  std::vector<std::string> warnings;
  warnings.reserve(outdated.size());
  for (const auto& [file, own] : outdated) {
    warnings.push_back(fmt::format("frames {} are older than {}; delete them to have them rendered again",
                                   describe_frames(own), file.string()));
  }
  return warnings;
}

bool is_rendered(const Batch& batch, std::optional<int> frame) {
  return std::ranges::all_of(outputs_at(batch.outputs, frame), exists_whole);
}

void render_frames(const ShotSource& source, const Batch& batch,
                   const std::function<void(const FrameResult&)>& report) {
  Originals originals = check_batch(source, batch);
  std::vector<std::optional<int>> frames(source.frames().begin(), source.frames().end());
  if (frames.empty()) frames.emplace_back();
  if (batch.skip_existing) skip_rendered(source, batch, frames, report);
  if (frames.empty()) return;

  ShotCache cache;
  const auto read = [&](std::size_t index) {
    return start([&, index] {
      Work work{{frames[index]}, outputs_at(batch.outputs, frames[index])};
      work.attempt([&] {
        originals.add(work.shot.emplace(source, batch.job.pass, frames[index], cache).inputs());
        check_outputs(work.outputs, originals);
      });
      if (index + 1 == frames.size()) cache = {};
      return work;
    });
  };

  Renderer renderer;
  std::future<Work> reading = read(0);
  std::deque<std::future<FrameResult>> writing;
  // Waits only while more than `most` are being written.
  const auto collect = [&](std::size_t most) {
    while (!writing.empty() && (writing.size() > most ||
                                writing.front().wait_for(std::chrono::seconds(0)) != std::future_status::timeout)) {
      report(writing.front().get());
      writing.pop_front();
    }
  };
  for (std::size_t i = 0; i < frames.size(); ++i) {
    Work work = reading.get();
    if (i + 1 < frames.size()) reading = read(i + 1);
    work.attempt([&] {
      const Shot& shot = *work.shot;
      Job job = batch.job;
      job.renders = static_cast<int>(frames.size() - i);
      work.image = shot.make_output();
      work.layers = make_layers(batch.layers, shot.scene(), shot.frame(), job.layers);
      work.options = shot.output_options();
      work.result.warnings =
          shot.warnings(renderer.render(shot.scene(), shot.settings(), work.image.mutable_view(), job));
    });
    if (batch.job.cancel != nullptr && batch.job.cancel->load()) break;
    work.shot.reset();
    collect(most_writers(batch) - 1);
    writing.push_back(start([done = std::move(work)]() mutable {
      Work last = std::move(done);  // so that its memory goes when the writing ends
      last.attempt([&] { write_outputs(last.outputs, last.image, last.layers, last.options); });
      return last.result;
    }));
  }
  renderer = {};
  collect(0);
}

}  // namespace tyndall::io
