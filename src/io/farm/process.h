#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tyndall::io {

struct ProcessResult {
  bool succeeded = false;
  std::string out;
  std::string err;
};

// Runs a program of the PATH to its end, with no shell, and without the variables whose names start with `withheld`.
// Throws std::system_error if it cannot be started.
ProcessResult run_process(std::vector<std::string> command, std::string_view withheld = {});

// The program that is running.
inline std::filesystem::path own_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

}  // namespace tyndall::io
