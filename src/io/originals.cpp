#include "io/originals.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "io/files.h"
#include "io/frames.h"
#include "tyndall/error.h"

namespace tyndall::io {
namespace {

namespace fs = std::filesystem;

std::optional<std::pair<dev_t, ino_t>> inode_of(const fs::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(std::pair(status.st_dev, status.st_ino)) : std::nullopt;
}

}  // namespace

void Originals::add(std::span<const fs::path> paths) {
  for (const fs::path& path : paths) {
    if (!names_.insert(path).second) continue;
    unseen_.push_back(path);
    if (is_pattern(path)) patterns_.push_back(path);
  }
}

void Originals::protect_from(const fs::path& target) {
  const auto note = [&](const fs::path& path) {
    if (const auto inode = inode_of(path)) files_.insert(*inode);
  };
  const auto replaced = inode_of(target);
  for (const fs::path& path : replaced ? std::exchange(unseen_, {}) : std::vector<fs::path>()) {
    note(path);
    for (const int frame : frames_on_disk(path)) note(at_frame(path, frame));
  }
  const auto joins = [&](const fs::path& pattern) {
    return is_frame_of(pattern, target) || (fs::is_symlink(target) && is_frame_of(pattern, destination_of(target)));
  };
  if ((replaced && files_.contains(*replaced)) || std::ranges::any_of(patterns_, joins)) {
    throw Error(fmt::format("cannot write {}: it is an input of this shot; choose another name", target.string()));
  }
}

}  // namespace tyndall::io
