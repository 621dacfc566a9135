#include "console.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <utility>

#include "io/frames.h"

namespace tyndall::cli {
namespace {

constexpr std::size_t kBarWidth = 30;

int console() {
  static const int descriptor = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
  return descriptor;
}

bool is_terminal() { return isatty(console()) != 0; }

// Over the bar, if there is one.
void say(const std::string& text) { dprintf(console(), "%s%s", is_terminal() ? "\r\x1b[K" : "", text.c_str()); }

std::string as_clock(double seconds) {
  const long whole = std::lround(seconds);
  return whole < 3600 ? fmt::format("{}:{:02}", whole / 60, whole % 60)
                      : fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

void open_console() { console(); }

void print_error(const std::string& message) { say("tyndall: error: " + message + "\n"); }

void Warnings::print(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    if (said_.insert(warning).second) say("tyndall: warning: " + warning + "\n");
  }
}

void Progress::add(const io::FrameResult& result) {
  ++done_;
  skipped_ += result.skipped ? 1 : 0;
  warnings_.print(result.warnings);
  if (!result.error.empty()) {
    failed_.push_back(result.frame.value_or(0));
    // A fault of the shot itself is the same on every frame.
    if (std::exchange(last_error_, result.error) != result.error) {
      print_error(result.frame ? fmt::format("frame {}: {}", *result.frame, result.error) : result.error);
    }
  }
  if (total_ < 2 || result.skipped) return;

  const double left = seconds() / static_cast<double>(done_ - skipped_) * static_cast<double>(total_ - done_);
  const std::string status = fmt::format("{} of {}, {} left", done_, total_, as_clock(left));
  if (is_terminal()) {
    say(fmt::format("[{:<{}}] {}", std::string(kBarWidth * done_ / total_, '#'), kBarWidth, status));
  } else if (result.error.empty()) {
    say(fmt::format("frame {}: {}\n", result.frame.value_or(0), status));
  }
}

bool Progress::finish() {
  if (total_ > 1 || skipped_ > 0) {
    const std::string skipped = skipped_ == 0 ? "" : fmt::format(", {} there already", skipped_);
    say(fmt::format("{} written in {}{}\n", done_ - skipped_ - failed_.size(), as_clock(seconds()), skipped));
  }
  if (total_ > 1 && !failed_.empty()) {
    print_error(fmt::format("{} of {} frames failed; once mended, render them with --frames {}", failed_.size(), total_,
                            io::describe_frames(failed_)));
  }
  return failed_.empty();
}

}  // namespace tyndall::cli
