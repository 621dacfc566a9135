// Times a shot with each control on its own, and scores its light against the reference.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <exception>
#include <functional>

#include "io/shot.h"
#include "support/set.h"
#include "support/shot.h"
#include "timing.h"

namespace tyndall::test {
namespace {

struct Control {
  std::string name;
  std::function<void(Scene&)> apply;
  Pass pass = Pass::light;
  Quality quality = Quality::final;
};

template <class Change>
Control of_lights(const char* name, Change change, Pass pass = Pass::light) {
  return {name, [=](Scene& scene) { std::ranges::for_each(scene.lights, change); }, pass};
}

void add_volume(Scene& scene, VolumeShape shape, double density, double clear) {
  const Point centre = column(scene.camera.matrix, 3) - unit(column(scene.camera.matrix, 2)) * 10;
  scene.volumes.push_back({"", shape, {centre.x, centre.y, centre.z}, {8, 8, 8}, {0, 0, 20}, 0.3, density, clear});
}

// Sizes suit a scene in metres, a few tens of them deep, with Z up.
std::vector<Control> controls() {
  return {
      {"none", [](Scene&) {}},
      {"preview", [](Scene&) {}, Pass::light, Quality::preview},
      {"noise", [](Scene& s) { s.medium.noise = {{0.5, 1}, {0.05, 0.5}}; }},
      {"height", [](Scene& s) { s.medium.height = {UpAxis::z, 0.5, 2}; }},
      {"box of air", [](Scene& s) { add_volume(s, VolumeShape::box, 3, 0); }},
      {"clear sphere", [](Scene& s) { add_volume(s, VolumeShape::sphere, 0, 1); }},
      {"soft holdout", [](Scene& s) { s.holdout.softness = 2; }},
      {"no holdout", [](Scene& s) { s.holdout.enabled = false; }},
      of_lights("soft source", [](Light& l) { l.radius = 0.3, l.angle = 1.5; }),
      of_lights("large source", [](Light& l) { l.radius = 3, l.angle = 10; }),
      of_lights("vast source", [](Light& l) { l.radius = 10, l.angle = 30; }),
      of_lights("soften", [](Light& l) { l.soften = 0.15; }),
      of_lights("soften 2", [](Light& l) { l.soften = 2; }),
      of_lights("softness 9", [](Light& l) { l.softness = 9; }),
      of_lights("softness 16", [](Light& l) { l.softness = 16; }),
      of_lights("softness 64", [](Light& l) { l.softness = 64; }),
      of_lights("lens", [](Light& l) { l.lens = 0.2; }),
      of_lights("area size", [](Light& l) { l.area_size = 0.3; }),
      of_lights("falloff", [](Light& l) { l.falloff = 0.5; }),
      of_lights("reach", [](Light& l) { l.reach = 80; }),
      of_lights("tint", [](Light& l) { l.tint = {{1, 0.5, 0.2}, {0.2, 0.5, 1}, 50}; }),
      of_lights("ambient", [](Light& l) { l.ambient = 0.1; }),
      of_lights("lit outside", [](Light& l) { l.outside = Outside::lit; }),
      {"composite", [](Scene&) {}, Pass::composite},
      {"haze, dimming", [](Scene& s) { s.haze.density = 0.02, s.look.dimming = 1; }, Pass::composite},
      of_lights(
          "splash", [](Light& l) { l.splash = 0.5; }, Pass::composite),
  };
}

void run(const io::Shot& shot, const std::vector<std::string>& only, int stride, int runs, Job job) {
  const ImageView& depth = shot.scene().plate.depth.image;
  if (depth.width % stride != 0 || depth.height % stride != 0)
    throw Error("--stride must divide both sides of the frame");
  Picture output(depth.width, depth.height, 3);
  double plain = 0;
  fmt::print("{:<14} {:>9} {:>7} {:>7} {:>8} {:>13}\n", "control", "ms", "ratio", "rms %", "p99.9 %",
             job.device == Device::cuda ? "rms to cpu %" : "");
  for (const Control& control : controls()) {
    if (plain > 0 && !only.empty() && std::ranges::count(only, control.name) == 0) continue;
    Scene scene = shot.scene();
    scene.plate.display_window = {};
    control.apply(scene);
    job.pass = control.pass;
    const double time = time_render(scene, {.quality = control.quality}, job, output, runs);
    if (plain == 0) plain = time;
    fmt::print("{:<14} {:>9.2f} {:>7.2f}", control.name, time, time / plain);
    if (control.pass == Pass::light) {
      scene.plate.image = {};
      const Score error = score(thinned(output.view(), stride), render_reference(scene, stride).view());
      fmt::print(" {:>7.3f} {:>8.2f}", error.rms, error.tail);
    } else {
      fmt::print("{:17}", "");
    }
    if (job.device == Device::cuda) {
      Job on_cpu = job;
      on_cpu.device = Device::cpu;
      Picture want = output;
      Renderer().render(scene, {.quality = control.quality}, want.mutable_view(), on_cpu);
      fmt::print(" {:>13.4f}", score(output.view(), want.view()).rms);
    }
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace tyndall::test

int main(int argc, char** argv) try {
  std::string path;
  std::vector<std::string> only;
  int stride = 15;
  int runs = 3;
  tyndall::Job job;
  CLI::App app("Times a shot with each control on its own, and scores its light against the reference.");
  app.option_defaults()->always_capture_default();
  app.add_option("shot", path, "The shot file")->required();
  app.add_option("--only", only, "The controls to try, with commas between")->delimiter(',');
  app.add_option("--stride", stride, "Score one pixel in this many, each way")->check(CLI::IsMember({1, 3, 5, 15}));
  app.add_option("--runs", runs, "Timed renders of each")->check(CLI::PositiveNumber);
  app.add_option("--threads", job.threads, "0 is one for each core");
  bool cuda = false;
  app.add_flag("--cuda", cuda, "Render on the GPU");
  CLI11_PARSE(app, argc, argv);
  job.device = cuda ? tyndall::Device::cuda : tyndall::Device::cpu;
  tyndall::test::run({path, tyndall::Pass::composite}, only, stride, runs, job);
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
