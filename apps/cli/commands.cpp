#include "commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "io/codec.h"
#include "io/exr.h"
#include "io/layers.h"
#include "io/output.h"
#include "io/shot.h"

namespace tyndall::cli {
namespace {

io::Shot load(const ShotOptions& options) {
  io::set_exr_threads(options.job.threads);
  return {options.path, options.job.pass, options.overrides};
}

Device render_and_warn(Renderer& renderer, const io::Shot& shot, const Job& job, io::Image& output) {
  output = shot.make_output();
  const Report report = renderer.render(shot.scene(), shot.settings(), output.mutable_view(), job);
  for (const std::string& warning : shot.warnings(report)) fmt::print(stderr, "tyndall: warning: {}\n", warning);
  return report.device;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

void render(const ShotOptions& options, const std::vector<std::filesystem::path>& outputs,
            const std::vector<std::string>& layer_names) {
  if (!layer_names.empty() && std::ranges::count(outputs, io::Format::exr, io::format_of) == 0) {
    throw Error("--layers: only an EXR holds layers; add an output such as -o layers.exr");
  }
  io::Image image;
  std::vector<io::Layer> layers;
  {
    // The inputs and the renderer's memory are freed before the encoders need theirs.
    const io::Shot shot = load(options);
    io::check_outputs(outputs, shot.inputs());
    Job job = options.job;
    layers = io::make_layers(layer_names, shot.scene(), shot.frame(), job.layers);
    Renderer renderer;
    render_and_warn(renderer, shot, job, image);
  }
  io::write_outputs(outputs, image, layers);
}

void bench(ShotOptions options, int runs) {
  options.job.pass = Pass::light;
  Job& job = options.job;
  job.renders = runs + 1;
  const io::Shot shot = load(options);
  Renderer renderer;
  io::Image output;
  job.device = render_and_warn(renderer, shot, job, output);  // the warm-up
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
  for (int run = 1; run <= runs; ++run) {
    const auto start = std::chrono::steady_clock::now();
    renderer.render(shot.scene(), shot.settings(), target, job);
    seconds.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    fmt::print("run {} {:.6f}\n", run, seconds.back());
  }
  fmt::print("seconds {:.6f}\n", median(seconds));
}

}  // namespace tyndall::cli
