#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "io/files.h"
#include "io/frames.h"
#include "io/threads.h"
#include "ui/app.h"

namespace tyndall::viewer {
namespace {

constexpr int kFailure = 1;
constexpr int kUsageError = 2;

int report(const std::string& message, int status) {
  fmt::print(stderr, "tyndall: error: {}\n", message);
  return status;
}

int start(int argc, char** argv) {
  Options options;
  int threads = 0;
  std::string device = "auto";
  CLI::App app("Opens a shot in a window, to find its look.", "tyndall view");
  app.set_version_flag("--version", "tyndall " TYNDALL_VERSION);
  app.add_option("FILE", options.file,
                 "A shot file; or a picture, a sequence or a model, for which a first shot is made");
  app.add_option("--frame", options.frame, "The frame to show first");
  app.add_option("--device", device, "What renders")->check(CLI::IsMember({"auto", "cpu", "cuda"}));
  app.add_option("--threads", threads, "At most this many; 0 is one for each core")->check(CLI::NonNegativeNumber);
  app.add_option("--scale", options.scale, "Of the controls, in place of the desktop's")->check(CLI::Range(0.5, 4.));
  app.add_option("--size", options.size, "The window's, in pixels, such as 1600x900")
      ->delimiter('x')
      ->check(CLI::Range(320, 16384));
  app.add_option("--state", options.state,
                 "Keeps this TOML file up to date with the window, for programs that drive it");
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    return report(std::string(error.what()) + "; see `tyndall view --help`", kUsageError);
  }
  if (device != "auto") options.device = device == "cpu" ? Device::cpu : Device::cuda;
  if (!options.file.empty() && !io::is_pattern(options.file)) io::check_readable(options.file);
  if (!options.state.empty()) io::check_writable(options.state);
  io::set_threads(threads);
  run(options);
  return 0;
}

}  // namespace
}  // namespace tyndall::viewer

int main(int argc, char** argv) {
  // A limit on a file's size must fail a save, and not end the program with its work unsaved.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return tyndall::viewer::start(argc, argv);
  } catch (const std::exception& fault) {
    return tyndall::viewer::report(fault.what(), tyndall::viewer::kFailure);
  }
}
