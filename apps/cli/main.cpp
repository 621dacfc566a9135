// The command line: options in, one message out for any failure.
#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <cstdio>
#include <map>
#include <new>
#include <string>
#include <string_view>
#include <vector>

#include "commands.h"
#include "console.h"
#include "io/image/layers.h"
#include "io/shot/reference_page.h"
#include "io/text.h"
#include "io/threads.h"
#include "io/tools/init.h"
#include "io/tools/inspect.h"

namespace tyndall::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kUsageError = 2;
constexpr int kMaxThreads = 1024;

struct Arguments {
  std::string shot;
  std::string image;
  std::string depth;
  std::string layer;
  std::string channel;
  std::vector<std::string> wedges;
  std::vector<std::string> outputs;
  std::vector<std::string> assignments;
  std::vector<std::string> layers;
  std::string pass = "composite";
  std::string quality;
  std::string method;
  std::string device = "auto";
  std::string frames;
  std::map<std::string, std::string> rays;  // by key
  int runs = 7;
  bool skip_existing = false;
  bool json = false;
  bool force = false;
  Job job;
};

void add_render_options(CLI::App& command, Arguments& arguments) {
  command.add_option("--set", arguments.assignments, "Change a key of the shot file; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command.add_option("--quality", arguments.quality, "preview, final (the default), or the slow and exact reference");
  command.add_option("--device", arguments.device, "auto (the default: whichever finishes sooner), cpu or cuda")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}).description(""));
  command.add_option("--threads", arguments.job.threads, "How many threads; 0 (the default) is one for each core")
      ->check(CLI::Range(0, kMaxThreads).description(""));
}

void add_shot_options(CLI::App& command, Arguments& arguments) {
  command.add_option("shot", arguments.shot, "The shot file")->required()->type_name("FILE");
  command.add_option("--frames", arguments.frames, "Such as 3, 1-10 or 1-10x2, with commas between")->type_name("LIST");
  command.add_option("--method", arguments.method, "epipolar (the default), march, shadow_volume, radial or billboard");
  add_render_options(command, arguments);
  command.add_option("--vector-target", arguments.job.vector_target, "The instruction set; the first by default")
      ->check(CLI::IsMember(vector_targets()));
}

CLI::Option* add_outputs(CLI::App& command, Arguments& arguments, const std::string& help) {
  return command.add_option("-o,--output", arguments.outputs, help)->type_name("FILE")->allow_extra_args(false);
}

CLI::Option* add_wedges(CLI::App& command, Arguments& arguments) {
  return command.add_option("--wedge", arguments.wedges, "Make a contact sheet of a key's values; may be repeated")
      ->type_name("KEY=A,B,C")
      ->allow_extra_args(false);
}

void add_pass(CLI::App& command, Arguments& arguments) {
  command.add_option("--pass", arguments.pass, "composite (the default), or the light alone")
      ->check(CLI::IsMember({"composite", "light"}));
}

void add_rays_options(CLI::App& command, Arguments& arguments) {
  command.add_option("image", arguments.shot, "The picture")->required()->type_name("FILE");
  add_outputs(command, arguments, "An EXR, PNG, JPEG, TIFF, DPX or TGA file; may be repeated")->required();
  command
      .add_option("--center", arguments.rays["center"],
                  "Shares of the frame from its top left; by default, the brightest source")
      ->type_name("X,Y");
  for (const std::string key : {"exposure", "decay", "density", "weight", "samples", "threshold"}) {
    command.add_option("--" + key, arguments.rays[key], std::string(io::find_key("rays." + key).info.help))
        ->type_name("NUMBER");
  }
  add_pass(command, arguments);
  add_render_options(command, arguments);
}

ShotOptions shot_options(const Arguments& arguments) {
  ShotOptions options{
      arguments.shot,
      {},
      arguments.wedges,
      {{arguments.outputs.begin(), arguments.outputs.end()}, arguments.layers, arguments.job, arguments.skip_existing}};
  Job& job = options.batch.job;
  job.pass = arguments.pass == "light" ? Pass::light : Pass::composite;
  if (arguments.device != "auto") job.device = arguments.device == "cpu" ? Device::cpu : Device::cuda;
  for (const std::string& assignment : arguments.assignments) {
    options.overrides.push_back({assignment, "--set " + assignment});
  }
  const auto add_shorthand = [&](const char* table, const char* name, const std::string& value) {
    if (value.empty()) return;
    options.overrides.push_back({fmt::format("{}.{}='{}'", table, name, value), fmt::format("--{} {}", name, value)});
  };
  add_shorthand("render", "quality", arguments.quality);
  add_shorthand("render", "method", arguments.method);
  add_shorthand("sequence", "frames", arguments.frames);
  for (const auto& [key, value] : arguments.rays) {
    if (value.empty()) continue;
    // TOML would refuse a number such as .5.
    std::vector<std::string> parts = io::split(value, ',');
    for (std::string& part : parts) {
      if (const auto number = io::to_number(part)) part = fmt::format("{}", *number);
    }
    const std::string numbers = io::join(parts);
    options.overrides.push_back({fmt::format("rays.{}={}", key, key == "center" ? "[" + numbers + "]" : numbers),
                                 fmt::format("--{} {}", key, value)});
  }
  return options;
}

int run(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("Tyndall adds volumetric light to rendered pictures.", "tyndall");
  app.set_version_flag("--version", "tyndall " TYNDALL_VERSION);
  app.require_subcommand(0, 1);

  CLI::App& render_command = *app.add_subcommand("render", "Add a shot's light to its plate");
  add_outputs(render_command, arguments,
              "An EXR, PNG, JPEG, TIFF, DPX or TGA file, or a sequence such as out.####.exr; may be repeated")
      ->required();
  add_pass(render_command, arguments);
  render_command.add_option("--layers", arguments.layers, "Layers to add to an EXR, with commas between")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(io::kLayerChoices));
  render_command.add_flag("--skip-existing", arguments.skip_existing, "Leave out frames whose outputs are there");
  add_wedges(render_command, arguments)->excludes("--layers", "--skip-existing");
  add_shot_options(render_command, arguments);

  CLI::App& rays_command = *app.add_subcommand("rays", "Add screen-space rays to one picture");
  add_rays_options(rays_command, arguments);

  CLI::App& inspect_command = *app.add_subcommand("inspect", "Show what is understood of an image or a model");
  inspect_command.add_option("image", arguments.image, "A file or a sequence")->required()->type_name("FILE");
  inspect_command.add_flag("--json", arguments.json, "As JSON");

  CLI::App& init_command = *app.add_subcommand("init", "Write a shot file that puts a first shaft in a plate");
  init_command.add_option("plate", arguments.image, "A file or a sequence; or a glTF, FBX, OBJ or PLY file")
      ->required()
      ->type_name("FILE");
  init_command.add_option("-o,--output", arguments.shot, "The shot file; by default, shot.toml")->type_name("FILE");
  init_command
      .add_option("--depth", arguments.depth, "The depth pass, if it is not in the plate; or the scene's model")
      ->type_name("FILE");
  init_command.add_option("--channel", arguments.channel, "The depth channel, where there is doubt");
  init_command.add_option("--layer", arguments.layer, "The colour layer, where there is doubt");
  init_command.add_flag("--force", arguments.force, "Replace the shot file if it exists");

  CLI::App& check_command = *app.add_subcommand("check", "Test whether a shot's depth, camera and shadow maps line up");
  add_outputs(check_command, arguments, "The diagnostic picture; SHOT.check.png by default");
  add_wedges(check_command, arguments);
  add_shot_options(check_command, arguments);

  CLI::App& bench_command = *app.add_subcommand("bench", "Time a shot's light pass, in memory");
  bench_command.add_option("--runs", arguments.runs, "How many timed runs follow the warm-up")
      ->capture_default_str()
      ->check(CLI::Range(1, 100000).description(""));
  add_shot_options(bench_command, arguments);

  // The viewer reads its own options, --help among them.
  app.add_subcommand("view", "Open a shot in the viewer");
  if (argc > 1 && std::string_view(argv[1]) == "view") view(argv + 1);

  const CLI::App& parameters_command = *app.add_subcommand("parameters", "List the shot file's keys, as Markdown");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    const std::string command = app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + " ";
    print_error(fmt::format("{}; see `tyndall {}--help`", error.what(), command));
    return kUsageError;
  }

  io::set_threads(arguments.job.threads);
  if (render_command.parsed()) return render(shot_options(arguments)) ? 0 : kFailure;
  if (rays_command.parsed()) return rays(shot_options(arguments)) ? 0 : kFailure;
  if (inspect_command.parsed()) {
    fmt::print("{}", io::inspect(arguments.image, arguments.json));
  } else if (init_command.parsed()) {
    Warnings().print(io::init_shot({arguments.shot.empty() ? "shot.toml" : arguments.shot, arguments.image,
                                    arguments.depth, arguments.layer, arguments.channel, arguments.force}));
  } else if (check_command.parsed()) {
    check(shot_options(arguments));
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
  print_error(message);
  return kFailure;
}

}  // namespace
}  // namespace tyndall::cli

int main(int argc, char** argv) {
  tyndall::cli::open_console();
  try {
    return tyndall::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    return tyndall::cli::report("out of memory; use smaller images or fewer threads");
  } catch (const std::exception& error) {
    return tyndall::cli::report(error.what());
  }
}
