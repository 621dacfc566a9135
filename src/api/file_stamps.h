#pragma once

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <span>

namespace tyndall {

// Tells whether files are still as they were read, for one system call each.
class FileStamps {
 public:
  using Clock = std::chrono::system_clock;

  FileStamps() = default;
  // Of files that were read since `start`. One that was written meanwhile counts as changed.
  FileStamps(std::span<const std::filesystem::path> files, Clock::time_point start) {
    for (const std::filesystem::path& file : files) {
      const Stamp stamp = stamp_of(file);
      stamps_[file] = stamp.written > start && stamp.written <= Clock::now() ? Stamp() : stamp;
    }
  }

  [[nodiscard]] bool is_current(const std::filesystem::path& file) const {
    return stamps_.contains(file) && stamps_.at(file) == stamp_of(file);
  }
  [[nodiscard]] bool are_current() const {
    return std::ranges::all_of(stamps_, [](const auto& one) { return one.second == stamp_of(one.first); });
  }

 private:
  struct Stamp {
    std::array<std::uint64_t, 3> file{};  // its device, inode and size
    Clock::time_point written{};

    bool operator==(const Stamp&) const = default;
  };

  static Stamp stamp_of(const std::filesystem::path& file) {
    struct stat status{};
    if (stat(file.c_str(), &status) != 0) return {};
    return {{status.st_dev, status.st_ino, static_cast<std::uint64_t>(status.st_size)},
            Clock::from_time_t(status.st_mtim.tv_sec) + std::chrono::nanoseconds(status.st_mtim.tv_nsec)};
  }

  std::map<std::filesystem::path, Stamp> stamps_;
};

}  // namespace tyndall
