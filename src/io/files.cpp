#include "io/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <fstream>
#include <sstream>
#include <system_error>

#include "tyndall/error.h"

namespace tyndall::io {
namespace {

namespace fs = std::filesystem;

// Links are followed, so that an output is written through one and does not replace it.
fs::path resolve(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }

// Machines that share a folder must not share a file.
fs::path hidden_name(const fs::path& target) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const std::size_t hash = std::hash<std::string>()(host.data() + target.filename().string());
  return target.parent_path() / fmt::format(".tyndall-{:016x}.tmp", hash);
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

std::string identity_of(const fs::path& path) {
  check_readable(path);
  return fmt::format("{} {} {}", fs::canonical(path).string(), fs::file_size(path),
                     fs::last_write_time(path).time_since_epoch().count());
}

std::string read_text_file(const fs::path& path) {
  check_readable(path);
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  std::string text = bytes.str();
  if (text.contains('\0')) {
    throw Error(fmt::format("{} is UTF-16, or not text at all; save it as UTF-8", path.string()));
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
}

StagedFile::StagedFile(const fs::path& target)
    : target_(resolve(target)),
      hidden_(hidden_name(target_)),
      nameless_(open(target_.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666)) {}

StagedFile::~StagedFile() {
  if (nameless_ >= 0) close(nameless_);
  unlink(hidden_.c_str());
}

fs::path StagedFile::path() const {
  return nameless_ < 0 ? hidden_ : fs::path(fmt::format("/proc/self/fd/{}", nameless_));
}

void StagedFile::commit() const {
  if (nameless_ >= 0) {
    const auto link_as = [&](const fs::path& name) {
      return linkat(AT_FDCWD, path().c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
    };
    if (link_as(target_)) return;
    // Only a rename can replace a file in one step.
    unlink(hidden_.c_str());
    if (!link_as(hidden_)) throw std::system_error(errno, std::generic_category(), target_.string());
  }
  fs::rename(hidden_, target_);
}

}  // namespace tyndall::io
