// The command line: options in, one message out for any failure.
#include <fmt/format.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <new>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "commands.h"
#include "console.h"
#include "io/files.h"
#include "io/shot/reference_page.h"
#include "io/text.h"
#include "io/threads.h"
#include "io/tools/init.h"
#include "io/tools/inspect.h"
#include "options.h"

namespace tyndall::cli {
namespace {

constexpr int kFailure = 1;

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

// Returns whether it succeeded, unless it throws.
bool dispatch(const Arguments& arguments) {
  const std::string& command = arguments.command;
  if (command == "farm-task") {
    return farm_task(arguments.shot, arguments.frames, arguments.job.threads, arguments.farm.openjd);
  }
  io::set_threads(arguments.job.threads);
  if (command == "render") return render(shot_options(arguments));
  if (command == "rays") return rays(shot_options(arguments));
  if (command == "farm") return farm(shot_options(arguments), arguments.farm);
  if (command == "inspect") {
    fmt::print("{}", io::inspect(arguments.image, arguments.json));
  } else if (command == "init") {
    Warnings().print(io::init_shot({arguments.shot.empty() ? "shot.toml" : arguments.shot, arguments.image,
                                    arguments.depth, arguments.layer, arguments.channel, arguments.force}));
  } else if (command == "check") {
    check(shot_options(arguments));
  } else if (command == "bench") {
    bench(shot_options(arguments), arguments.runs);
  } else if (command == "parameters") {
    fmt::print("{}", io::reference_page());
  } else if (command == "manual") {
    fmt::print("{}", manual_page(outline()));
  } else if (command == "completion") {
    fmt::print("{}", completion_script(outline(), arguments.shell));
  }
  return true;
}

int run(int argc, char** argv) {
  // The viewer reads its own options, --help among them.
  if (argc > 1 && std::string_view(argv[1]) == "view") view(argv + 1);
  Arguments arguments;
  if (const std::optional<int> code = parse(argc, argv, arguments)) return *code;
  // A limit on a file's size is then an error to report, as a full disk is.
  std::signal(SIGXFSZ, SIG_IGN);
  const bool succeeded = dispatch(arguments);
  if (std::fflush(stdout) != 0) io::fail_to_write("the standard output", std::generic_category().message(errno));
  return succeeded ? 0 : kFailure;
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
