#include "commands.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <iomanip>
#include <sstream>
#include <system_error>

#include "console.h"
#include "io/farm/process.h"
#include "io/tools/check.h"
#include "io/tools/check_picture.h"
#include "io/tools/check_placement.h"
#include "io/tools/meter.h"
#include "io/tools/wedge.h"

namespace tyndall::cli {
namespace {

std::vector<std::string> verdicts_on(const io::Shot& shot) {
  return io::judge(shot.scene(), io::judge_placement(shot));
}

std::vector<std::filesystem::path> wedge(const ShotOptions& options, bool with_verdicts) {
  Warnings warnings;
  return io::render_wedge(options.path, options.overrides, options.wedges, options.batch.job, options.batch.outputs,
                          [&](const std::string& label, const io::Shot& shot, const Report& report) {
                            warnings.print(shot.warnings(report));
                            if (with_verdicts) fmt::print("{}\n  {}\n", label, fmt::join(verdicts_on(shot), "\n  "));
                          });
}

bool render_source(const io::ShotSource& source, const io::Batch& batch) {
  Progress progress(source.frames().size());
  io::render_frames(source, batch, [&](const io::FrameResult& result) { progress.add(result); });
  return progress.finish();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

bool render(const ShotOptions& options) {
  if (!options.wedges.empty()) {
    wedge(options, false);
    return true;
  }
  return render_source(io::ShotSource(options.path, options.overrides), options.batch);
}

bool rays(ShotOptions options) {
  std::ostringstream plate;
  plate << "plate.image=" << std::quoted(options.path.string());
  options.overrides.insert(options.overrides.begin(), {plate.str(), "rays"});
  const auto source = [&] { return io::ShotSource("rays", "render.method = 'radial'", options.overrides); };
  std::ranges::copy(io::meter_rays(source(), options.batch.job), std::back_inserter(options.overrides));
  return render_source(source(), options.batch);
}

void check(ShotOptions options) {
  std::vector<std::filesystem::path>& outputs = options.batch.outputs;
  if (outputs.empty()) outputs.emplace_back(options.path.stem().string() + ".check.png");
  // A blurred light is many, and its shadow map fits none of them.
  options.overrides.push_back({"sequence.shutter=0", "check"});
  // What is checked is the depth pass and the camera, which the radial method may leave unread.
  options.overrides.push_back({"render.method=epipolar", "check"});
  if (options.wedges.empty()) {
    const io::ShotSource source(options.path, options.overrides);
    const io::Shot shot(source, Pass::light);
    outputs = io::outputs_at(outputs, source.first_frame());
    io::Originals originals;
    originals.add(source.named_files());
    originals.add(shot.inputs());
    io::check_outputs(outputs, originals);
    Warnings().print(shot.warnings({}));
    fmt::print("{}\n", fmt::join(verdicts_on(shot), "\n"));
    io::write_outputs(outputs, io::check_picture(shot));
  } else {
    outputs = wedge(options, true);
  }
  fmt::print("picture: {}\n", outputs.front().string());
}

void bench(const ShotOptions& options, int runs) {
  Job job = options.batch.job;
  job.pass = Pass::light;
  job.renders = runs + 1;
  const io::ShotSource source(options.path, options.overrides);
  io::ShotCache cache;
  io::Shot shot(source, job.pass, source.first_frame(), cache);
  Renderer renderer;
  io::Image output = shot.make_output();
  const Report warm_up = renderer.render(shot.scene(), shot.settings(), output.mutable_view(), job);
  Warnings().print(shot.warnings(warm_up));
  job.device = warm_up.device;
  fmt::print("size {}x{}\nlights {}\n", output.width(), output.height(), shot.scene().lights.size());
  // On a card, the inputs stay there and so does the light.
  const GpuImage on_card = job.device == Device::cuda ? GpuImage(output.width(), output.height(), 3) : GpuImage();
  const MutableImageView target = job.device == Device::cuda ? on_card.view() : output.mutable_view();
  if (job.device == Device::cuda) {
    fmt::print("device cuda\n");
  } else {
    fmt::print("device cpu\nvector-target {}\n",
               job.vector_target.empty() ? vector_targets().front() : job.vector_target);
  }

  std::vector<double> seconds;
  std::vector<double> casting;
  for (int run = 1; run <= runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    const auto elapsed = [&] {
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    if (shot.has_made_maps()) {
      cache.shadows = {};
      shot = {source, job.pass, source.first_frame(), cache};
      casting.push_back(elapsed());
    }
    renderer.render(shot.scene(), shot.settings(), target, job);
    seconds.push_back(elapsed());
    fmt::print("run {} {:.6f}\n", run, seconds.back());
  }
  if (!casting.empty()) fmt::print("making-maps {:.6f}\n", median(casting));
  fmt::print("seconds {:.6f}\n", median(seconds));
}

void view(char** arguments) {
  std::string viewer = io::own_program().replace_filename("tyndall-view").string();
  arguments[0] = viewer.data();
  execv(viewer.c_str(), arguments);
  if (errno != ENOENT) throw std::system_error(errno, std::generic_category(), "cannot start " + viewer);
  throw Error(fmt::format("the viewer is not installed: there is no {}; build with -DTYNDALL_VIEWER=ON", viewer));
}

}  // namespace tyndall::cli
