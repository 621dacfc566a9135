#include "io/farm/process.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <sstream>
#include <system_error>

namespace tyndall::io {
namespace {

// A file in memory, which unlike a pipe never fills.
class Capture {
 public:
  Capture() = default;
  Capture(const Capture&) = delete;
  Capture(Capture&&) = delete;
  Capture& operator=(const Capture&) = delete;
  Capture& operator=(Capture&&) = delete;
  ~Capture() { close(descriptor); }

  [[nodiscard]] std::string text() const {
    std::ostringstream bytes;
    bytes << std::ifstream("/proc/self/fd/" + std::to_string(descriptor)).rdbuf();
    return bytes.str();
  }

  int descriptor = memfd_create("output", MFD_CLOEXEC);
};

}  // namespace

ProcessResult run_process(std::vector<std::string> command, std::string_view withheld) {
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) arguments[i] = command[i].data();
  std::vector<char*> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (withheld.empty() || !std::string_view(*entry).starts_with(withheld)) variables.push_back(*entry);
  }
  variables.push_back(nullptr);

  const Capture out;
  const Capture err;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, out.descriptor, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err.descriptor, STDERR_FILENO);
  // A parent may have left it ignored, and then no exit status is kept.
  std::signal(SIGCHLD, SIG_DFL);
  pid_t child = 0;
  const int fault = posix_spawnp(&child, arguments.front(), &actions, nullptr, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&actions);
  if (fault != 0) throw std::system_error(fault, std::generic_category(), "cannot run " + command.front());
  int status = 0;
  waitpid(child, &status, 0);
  return {status == 0, out.text(), err.text()};
}

}  // namespace tyndall::io
