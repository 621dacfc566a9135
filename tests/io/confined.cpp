#include "confined.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

namespace tyndall::io {
namespace {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool kCanCapMemory = false;  // A sanitizer maps terabytes.
#else
constexpr bool kCanCapMemory = true;
#endif

std::vector<sock_filter> filter_for(const Confinement& confinement) {
  std::vector<sock_filter> code = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  if (confinement.dies_at_commit) {
#ifdef SYS_rename
    constexpr unsigned kRename = SYS_rename;
#else
    constexpr unsigned kRename = SYS_renameat;
#endif
    code.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ, kRename, 0, 1));
    code.push_back(BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS));
  }
  if (confinement.like_nfs) {
    code.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_openat, 0, 3));
    code.push_back(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])));
    code.push_back(BPF_JUMP(BPF_JMP | BPF_JSET, O_TMPFILE & ~O_DIRECTORY, 0, 1));
    code.push_back(BPF_STMT(BPF_RET, SECCOMP_RET_ERRNO | EOPNOTSUPP));
  }
  code.push_back(BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW));
  return code;
}

// Between fork and exec, so it allocates nothing.
bool confine(const Confinement& confinement, const sock_fprog& filter) {
  const auto cap = [](auto resource, rlim_t most) {
    const rlimit limit = {most, most};
    return setrlimit(resource, &limit) == 0;
  };
  std::signal(SIGINT, SIG_DFL);  // which a shell's background jobs ignore
  return cap(RLIMIT_CORE, 0) && cap(RLIMIT_CPU, 60) &&
         (confinement.memory == 0 || !kCanCapMemory || cap(RLIMIT_DATA, confinement.memory << 20U)) &&
         (confinement.file_bytes == 0 || cap(RLIMIT_FSIZE, confinement.file_bytes)) &&
         (!confinement.obeys_permissions || geteuid() != 0 || prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE) == 0) &&
         prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

}  // namespace

Outcome run_confined(const std::string& arguments, const Confinement& confinement,
                     const std::function<void(pid_t)>& meanwhile) {
  const std::string command = "exec \"" TYNDALL_PROGRAM "\" " + arguments;
  std::vector<sock_filter> code = filter_for(confinement);
  const sock_fprog filter = {static_cast<unsigned short>(code.size()), code.data()};
  // A pipe, which no full disk affects.
  std::array<int, 2> ends{};
  EXPECT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("cannot fork");
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    if (confine(confinement, filter)) execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
    _exit(127);
  }
  close(ends[1]);
  if (meanwhile) meanwhile(child);
  Outcome outcome;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = read(ends[0], block.data(), block.size())) > 0;)
    outcome.err.append(block.data(), size);
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  outcome.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return outcome;
}

}  // namespace tyndall::io
