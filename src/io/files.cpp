#include "io/files.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>

#include "tyndall/error.h"

namespace tyndall::io {
namespace {

namespace fs = std::filesystem;

// Links are followed, so that an output is written through one and does not replace it.
fs::path resolve(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }

// Random, as machines that share a folder may share a process id.
std::string temporary_name() {
  std::random_device random;
  return fmt::format(".tyndall-{:08x}{:08x}.tmp", random(), random());
}

}  // namespace

void check_readable(const fs::path& path) {
  if (access(path.c_str(), R_OK) != 0) {
    const int cause = errno;
    if (cause == ENOENT) throw Error(fmt::format("{} does not exist; check the path", path.string()));
    throw Error(fmt::format("cannot open {} ({}); check the path and its permissions", path.string(),
                            std::generic_category().message(cause)));
  }
  if (fs::is_directory(path)) throw Error(fmt::format("{} is a folder; name a file in it", path.string()));
}

void check_writable(const fs::path& path) {
  const fs::path folder = resolve(path).parent_path();
  if (!fs::is_directory(folder)) {
    throw Error(fmt::format("cannot write {}: there is no folder {}; create it first", path.string(), folder.string()));
  }
  if (access(folder.c_str(), W_OK | X_OK) != 0) {
    throw Error(fmt::format("cannot write {}: {} is read-only; choose another folder", path.string(), folder.string()));
  }
  if (fs::exists(path) && !fs::is_regular_file(path)) {
    throw Error(fmt::format("cannot write {}: it is a folder or a device; choose another name", path.string()));
  }
}

StagedFile::StagedFile(const fs::path& target)
    : target_(resolve(target)), temporary_(target_.parent_path() / temporary_name()) {}

StagedFile::~StagedFile() {
  std::error_code ignored;
  fs::remove(temporary_, ignored);
}

}  // namespace tyndall::io
