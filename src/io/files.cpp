#include "io/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <fstream>
#include <system_error>

#include "io/limits.h"
#include "tyndall/error.h"

namespace tyndall::io {
namespace {

namespace fs = std::filesystem;

// Machines that share a folder must not share a file.
fs::path hidden_name(const fs::path& target) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const std::size_t hash = std::hash<std::string>()(host.data() + target.filename().string());
  return target.parent_path() / fmt::format(".tyndall-{:016x}.tmp", hash);
}

}  // namespace

fs::path destination_of(const fs::path& path) {
  const fs::path known = fs::weakly_canonical(fs::absolute(path));
  return fs::is_symlink(known) ? destination_of(known.parent_path() / fs::read_symlink(known)) : known;
}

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
  const fs::path folder = destination_of(path).parent_path();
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
  const auto check_length = [&](std::uintmax_t bytes) {
    if (bytes <= kMostTextBytes) return;
    throw Error(fmt::format("{} is over {} MiB, the most for text; check the path, or divide the shot", path.string(),
                            kMostTextBytes >> 20U));
  };
  if (fs::is_regular_file(path)) check_length(fs::file_size(path));
  // In blocks, as a pipe or a device may have no end.
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::string block(1 << 16, 0); file.read(block.data(), std::ssize(block)).gcount() > 0;) {
    const std::string_view read(block.data(), file.gcount());
    if (read.contains('\0')) {
      throw Error(fmt::format("{} is UTF-16, or not text at all; save it as UTF-8", path.string()));
    }
    check_length(text.append(read).size());
  }
  if (file.bad()) throw Error(path.string() + " could not be read; copy it again");
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
}

void write_text_file(const fs::path& path, const std::string& text) {
  const StagedFile staged(path);
  std::FILE* const file = std::fopen(staged.path().c_str(), "wbe");
  // Without the sync, a power cut can leave the name on no data, and a full network disk may not show.
  const bool whole = file != nullptr && std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
                     std::fflush(file) == 0 && fsync(fileno(file)) == 0;
  const std::error_code cause(errno, std::generic_category());
  if (file != nullptr) std::fclose(file);
  if (!whole) fail_to_write(path, cause.message());
  staged.commit();
}

void fail_to_write(const fs::path& path, std::string_view cause) {
  throw Error(fmt::format("cannot write {}: {}; check the folder's free space and permissions", path.string(), cause));
}

StagedFile::StagedFile(const fs::path& target) : target_(destination_of(target)), hidden_(hidden_name(target_)) {
  if (access(target_.c_str(), W_OK) != 0 && errno == EACCES) {
    throw Error(fmt::format("cannot write {}: it is read-only; choose another name", target.string()));
  }
  // What a killed run left may be another user's, and so not ours to write.
  unlink(hidden_.c_str());
  nameless_ = open(target_.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
}

StagedFile::~StagedFile() {
  if (nameless_ >= 0) close(nameless_);
  unlink(hidden_.c_str());
}

fs::path StagedFile::path() const {
  return nameless_ < 0 ? hidden_ : fs::path(fmt::format("/proc/self/fd/{}", nameless_));
}

void StagedFile::commit() const {
  std::error_code fault;
  // Some file systems have no permissions to keep.
  if (fs::exists(target_)) fs::permissions(path(), fs::status(target_).permissions(), fault);
  if (nameless_ >= 0) {
    const auto link_as = [&](const fs::path& name) {
      return linkat(AT_FDCWD, path().c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
    };
    if (link_as(target_)) return;
    // Only a rename can replace a file in one step.
    if (!link_as(hidden_)) fail_to_write(target_, std::generic_category().message(errno));
  }
  fs::rename(hidden_, target_, fault);
  if (fault) fail_to_write(target_, fault.message());
}

}  // namespace tyndall::io
