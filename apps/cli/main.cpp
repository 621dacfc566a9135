// The command line: options in, one message out for any failure.
#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <cstdio>
#include <iostream>
#include <new>
#include <string>
#include <vector>

#include "commands.h"
#include "io/layers.h"
#include "io/reference_page.h"

namespace tyndall::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kUsageError = 2;
constexpr int kMaxThreads = 1024;

struct Arguments {
  std::string shot;
  std::vector<std::string> outputs;
  std::vector<std::string> assignments;
  std::vector<std::string> layers;
  std::string pass = "composite";
  std::string quality;
  std::string method;
  std::string device = "auto";
  std::string frames;
  int runs = 7;
  Job job;
};

void add_shot_options(CLI::App& command, Arguments& arguments) {
  command.add_option("shot", arguments.shot, "The shot file")->required()->type_name("FILE");
  command.add_option("--set", arguments.assignments, "Change a key of the shot file; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command.add_option("--quality", arguments.quality, "preview, final (the default), or the slow and exact reference");
  command.add_option("--method", arguments.method, "epipolar (the default) or march");
  command.add_option("--device", arguments.device, "auto (the default: whichever finishes sooner), cpu or cuda")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}).description(""));
  command.add_option("--threads", arguments.job.threads, "How many threads; 0 (the default) is one for each core")
      ->check(CLI::Range(0, kMaxThreads).description(""));
  command.add_option("--vector-target", arguments.job.vector_target, "The instruction set; the first by default")
      ->check(CLI::IsMember(vector_targets()));
}

ShotOptions shot_options(const Arguments& arguments) {
  if (!arguments.frames.empty()) throw Error("--frames is not available in this version; render one frame at a time");

  ShotOptions options{arguments.shot, {}, arguments.job};
  options.job.pass = arguments.pass == "light" ? Pass::light : Pass::composite;
  if (arguments.device != "auto") options.job.device = arguments.device == "cpu" ? Device::cpu : Device::cuda;
  for (const std::string& assignment : arguments.assignments) {
    options.overrides.push_back({assignment, "--set " + assignment});
  }
  const auto add_shorthand = [&](const std::string& name, const std::string& value) {
    if (value.empty()) return;
    options.overrides.push_back({fmt::format("render.{}={}", name, value), fmt::format("--{} {}", name, value)});
  };
  add_shorthand("quality", arguments.quality);
  add_shorthand("method", arguments.method);
  return options;
}

int run(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("Tyndall adds volumetric light to rendered pictures.", "tyndall");
  app.set_version_flag("--version", "tyndall " TYNDALL_VERSION);
  app.require_subcommand(0, 1);

  CLI::App& render_command = *app.add_subcommand("render", "Add a shot's light to its plate");
  render_command.add_option("-o,--output", arguments.outputs, "An EXR, PNG, JPEG, TIFF or DPX file; may be repeated")
      ->required()
      ->type_name("FILE")
      ->allow_extra_args(false);
  render_command.add_option("--pass", arguments.pass, "composite (the default), or the light alone")
      ->check(CLI::IsMember({"composite", "light"}));
  render_command.add_option("--layers", arguments.layers, "Layers to add to an EXR, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(io::kLayerChoices));
  render_command.add_option("--frames", arguments.frames)->group("");
  add_shot_options(render_command, arguments);

  CLI::App& bench_command = *app.add_subcommand("bench", "Time a shot's light pass, in memory");
  bench_command.add_option("--runs", arguments.runs, "How many timed runs follow the warm-up")
      ->capture_default_str()
      ->check(CLI::Range(1, 100000).description(""));
  add_shot_options(bench_command, arguments);

  const CLI::App& parameters_command = *app.add_subcommand("parameters", "List the shot file's keys, as Markdown");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    const std::string command = app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + " ";
    fmt::print(stderr, "tyndall: error: {}; see `tyndall {}--help`\n", error.what(), command);
    return kUsageError;
  }

  if (render_command.parsed()) {
    render(shot_options(arguments), {arguments.outputs.begin(), arguments.outputs.end()}, arguments.layers);
  } else if (bench_command.parsed()) {
    bench(shot_options(arguments), arguments.runs);
  } else if (parameters_command.parsed()) {
    fmt::print("{}", io::reference_page());
  } else {
    fmt::print(stderr, "{}", app.help());
    return kUsageError;
  }
  return 0;
}

int report(const char* message) {
  std::cerr << "tyndall: error: " << message << '\n';
  return kFailure;
}

}  // namespace
}  // namespace tyndall::cli

int main(int argc, char** argv) {
  try {
    return tyndall::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    return tyndall::cli::report("out of memory; use smaller images or fewer threads");
  } catch (const std::exception& error) {
    return tyndall::cli::report(error.what());
  }
}
