// The file system's part in reading and writing.
#pragma once

#include <filesystem>

namespace tyndall::io {

// Each throws an Error that names the file and the remedy.
void check_readable(const std::filesystem::path& path);
void check_writable(const std::filesystem::path& path);

// A temporary name beside a target, so that the target is only ever whole. What is not committed is removed.
class StagedFile {
 public:
  explicit StagedFile(const std::filesystem::path& target);
  StagedFile(const StagedFile&) = delete;
  StagedFile(StagedFile&&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  StagedFile& operator=(StagedFile&&) = delete;
  ~StagedFile();

  [[nodiscard]] const std::filesystem::path& path() const { return temporary_; }
  void commit() const { std::filesystem::rename(temporary_, target_); }

 private:
  std::filesystem::path target_;
  std::filesystem::path temporary_;
};

}  // namespace tyndall::io
