// Times a shot's light by the baseline and by each method, on the CPU and the GPU, and scores each against the
// reference.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <exception>
#include <map>

#include "baseline.h"
#include "io/shot.h"
#include "support/shot.h"
#include "timing.h"

namespace tyndall::test {
namespace {

constexpr int kStride = 5;

struct Options {
  std::vector<std::string> shots;
  std::vector<std::string> devices = {"cpu", "cuda"};
  std::vector<std::string> methods = {"baseline", "march", "epipolar"};
  bool noise = false;
  int enlarge = 1;
  int steps = 0;
  int runs = 7;
  Job job;
};

// By repeating pixels.
Picture enlarged(const ImageView& depth, int factor) {
  Picture larger(depth.width * factor, depth.height * factor, 1);
  for (int y = 0; y < larger.height; ++y) {
    for (int x = 0; x < larger.width; ++x) larger.at(x, y) = *depth.at(x / factor, y / factor);
  }
  return larger;
}

double time_method(const Scene& scene, const std::string& method, const Job& job, const Options& options,
                   Picture& light) {
  const bool cuda = job.device == Device::cuda;
  if (method == "epipolar") return time_render(scene, {}, job, light, options.runs);
  if (method == "march")
    return time_render(scene, {.method = Method::march, .steps = options.steps}, job, light, cuda ? options.runs : 1);
  return time_in_place(scene, job, light, [&](const Scene& placed, const MutableImageView& target) {
    const baseline::Shot shot = baseline::plain_shot(placed);
    if (cuda) return milliseconds(options.runs, [&] { baseline::march_on_gpu(shot, target); });
    return milliseconds_once([&] { baseline::march_on_cpu(shot, target, job.threads); });
  });
}

void compare(const std::string& path, const Options& options) {
  const io::Shot shot(path, Pass::light);
  Scene scene = shot.scene();
  const Picture depth = enlarged(scene.plate.depth.image, options.enlarge);
  if (depth.width % kStride != 0 || depth.height % kStride != 0)
    throw Error("both sides of the frame must be multiples of 5");
  const DepthKind kind = scene.plate.depth.kind;
  scene.plate = {};
  scene.plate.depth = {depth.view(), kind};
  if (options.noise) scene.medium.noise = {{0.5, 1}, {0.05, 0.5}};
  const Picture reference = render_reference(scene, kStride);

  fmt::print("{}, {}x{}\n{:<6} {:<9} {:>10} {:>8} {:>7} {:>8} {:>13}\n", path, depth.width, depth.height, "device",
             "method", "ms", "ratio", "rms %", "p99.9 %", "rms to cpu %");
  std::map<std::string, Picture> on_cpu;
  for (const std::string& device : options.devices) {
    Job job = options.job;
    job.device = device == "cpu" ? Device::cpu : Device::cuda;
    double first = 0;
    for (const std::string& method : options.methods) {
      Picture light(depth.width, depth.height, 3);
      try {
        const double time = time_method(scene, method, job, options, light);
        if (first == 0) first = time;
        fmt::print("{:<6} {:<9} {:>10.3f} {:>8.1f}", device, method, time, first / time);
      } catch (const GpuError& error) {
        fmt::print("{:<6} skipped: {}\n", device, error.what());
        break;
      }
      const Score error = score(thinned(light.view(), kStride), reference.view());
      if (!options.noise || method != "baseline") fmt::print(" {:>7.3f} {:>8.2f}", error.rms, error.tail);
      if (on_cpu.contains(method) && method != "baseline")
        fmt::print(" {:>13.4f}", score(light.view(), on_cpu[method].view()).rms);
      if (device == "cpu") on_cpu[method] = std::move(light);
      fmt::print("\n");
    }
  }
}

}  // namespace
}  // namespace tyndall::test

int main(int argc, char** argv) try {
  tyndall::test::Options options;
  options.job.pass = tyndall::Pass::light;
  CLI::App app("Times a shot's light by the baseline and by each method. Ratios are to a device's first method.");
  app.option_defaults()->always_capture_default();
  app.add_option("shots", options.shots, "Shot files")->required();
  app.add_option("--devices", options.devices)->delimiter(',')->check(CLI::IsMember(options.devices));
  app.add_option("--methods", options.methods)->delimiter(',')->check(CLI::IsMember(options.methods));
  app.add_flag("--noise", options.noise, "At scales 0.5 and 0.05, and strengths 1 and 0.5");
  app.add_option("--enlarge", options.enlarge, "Multiply the frame's sides")->check(CLI::Range(1, 8));
  app.add_option("--steps", options.steps, "Of the march; 0 is as many as each ray needs");
  app.add_option("--runs", options.runs, "Timed renders, of which the median is given")->check(CLI::PositiveNumber);
  app.add_option("--threads", options.job.threads, "0 is one for each core");
  app.add_option("--vector-target", options.job.vector_target)->check(CLI::IsMember(tyndall::vector_targets()));
  CLI11_PARSE(app, argc, argv);
  for (const std::string& shot : options.shots) tyndall::test::compare(shot, options);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
