// All that the program says on standard error.
#pragma once

#include <chrono>
#include <set>
#include <string>
#include <vector>

#include "io/tools/render_frames.h"

namespace tyndall::cli {

// Call it first. The image libraries' own chatter is silenced by closing standard error while they work, on any thread.
void open_console();

void print_error(const std::string& message);

// Says each warning once, however many frames or panels have it.
class Warnings {
 public:
  void print(const std::vector<std::string>& warnings);

 private:
  std::set<std::string> said_;
};

// A bar on a terminal, and otherwise a line for each frame. A single frame shows neither.
class Progress {
 public:
  explicit Progress(std::size_t frames) : total_(frames) {}

  void add(const io::FrameResult& result);
  // Returns whether every frame is there.
  bool finish();

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  std::size_t total_;
  std::size_t done_ = 0;
  std::size_t skipped_ = 0;
  std::vector<int> failed_;
  std::string last_error_;
  Warnings warnings_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace tyndall::cli
