#pragma once

#include <sys/types.h>

#include <filesystem>
#include <set>
#include <span>
#include <utility>
#include <vector>

namespace tyndall::io {

// The files that no output may replace, under any name or link. A pattern stands for all its frames.
class Originals {
 public:
  void add(std::span<const std::filesystem::path> paths);

  // Throws Error if writing the target would replace one, or add a frame to one of the sequences.
  void protect_from(const std::filesystem::path& target);

 private:
  std::set<std::filesystem::path> names_;
  std::vector<std::filesystem::path> patterns_;
  std::vector<std::filesystem::path> unseen_;  // sequences are long, so they are looked at only once a target exists
  std::set<std::pair<dev_t, ino_t>> files_;
};

}  // namespace tyndall::io
