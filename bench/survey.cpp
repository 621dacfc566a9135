// Times the default render on generated shots, and scores it against the reference.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <exception>

#include "support/generator.h"
#include "timing.h"

namespace tyndall::test {
namespace {

struct Options {
  unsigned first = 0;
  unsigned count = 4 * kSituations;
  int size = 1920;
  int stride = 5;
  bool march = false;
  bool cuda = false;
};

int survey(const Options& options) {
  Job job;
  job.pass = Pass::light;
  job.device = options.cuda ? Device::cuda : Device::cpu;
  Score worst;
  double slowest = 0;
  double log_time = 0;
  int misses = 0;
  fmt::print("{:>5} {:<19} {:>9} {:>9} {:>5} {:>8} {:>7} {:>8}\n", "seed", "situation", "frame", "map", "soft", "ms",
             "rms %", "p99.9 %");
  for (unsigned seed = options.first; seed < options.first + options.count; ++seed) {
    const Shot shot = generate_shot(seed, options.size, options.stride);
    const ImageView& depth = shot.scene.plate.depth.image;
    const Light& key = shot.scene.lights.front();
    Picture light(depth.width, depth.height, 3);
    const double time =
        time_render(shot.scene, {.method = options.march ? Method::march : Method::epipolar}, job, light, 1);
    const Score error =
        score(thinned(light.view(), options.stride), render_reference(shot.scene, options.stride).view());
    fmt::print("{:>5} {:<19} {:>4}x{:<4} {:>4}x{:<4} {:>5} {:>8.1f} {:>7.3f} {:>8.2f}{}\n", seed, shot.name,
               depth.width, depth.height, key.shadow.image.width, key.shadow.image.height, key.softness, time,
               error.rms, error.tail, error.meets_bar() ? "" : "  misses the bar");
    worst = {std::max(worst.rms, error.rms), std::max(worst.tail, error.tail)};
    slowest = std::max(slowest, time);
    log_time += std::log(time);
    misses += error.meets_bar() ? 0 : 1;
  }
  fmt::print(
      "worst rms {:.3f} %, worst p99.9 {:.2f} %, {} of {} miss the bar; {:.1f} ms geometric mean, {:.1f} ms slowest\n",
      worst.rms, worst.tail, misses, options.count, std::exp(log_time / options.count), slowest);
  return misses == 0 ? 0 : 1;
}

}  // namespace
}  // namespace tyndall::test

int main(int argc, char** argv) try {
  tyndall::test::Options options;
  CLI::App app("Times the default render on generated shots, and scores it against the reference.");
  app.option_defaults()->always_capture_default();
  app.add_option("--first", options.first, "The first seed");
  app.add_option("--count", options.count, "How many shots")->check(CLI::PositiveNumber);
  app.add_option("--size", options.size, "Pixels along a frame's longer side")->check(CLI::Range(1, 16384));
  app.add_option("--stride", options.stride, "Score one pixel in this many, each way")
      ->check(CLI::IsMember({1, 3, 5, 7, 9}));
  app.add_flag("--march", options.march, "Survey the march in place of the default");
  app.add_flag("--cuda", options.cuda, "Render on the GPU");
  CLI11_PARSE(app, argc, argv);
  return tyndall::test::survey(options);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
