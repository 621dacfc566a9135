// The file system's part in reading and writing.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tyndall::io {

// Each throws an Error that names the file and the remedy.
void check_readable(const std::filesystem::path& path);
void check_writable(const std::filesystem::path& path);
[[noreturn]] void fail_to_write(const std::filesystem::path& path, std::string_view cause);

// Where writing lands: links are followed, even to a file that is not yet there.
std::filesystem::path destination_of(const std::filesystem::path& path);

std::string read_text_file(const std::filesystem::path& path);
// Whole or not at all.
void write_text_file(const std::filesystem::path& path, const std::string& text);
// Text that changes when the file does.
std::string identity_of(const std::filesystem::path& path);

// A file that takes its target's name only once it is whole. Until then it has none, so a killed run leaves nothing.
// Where the file system cannot do that, it has a hidden name, which the next attempt at the same target takes over.
// It keeps the permissions of a file that it replaces, and throws Error if that is read-only.
class StagedFile {
 public:
  explicit StagedFile(const std::filesystem::path& target);
  StagedFile(const StagedFile&) = delete;
  StagedFile(StagedFile&&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  StagedFile& operator=(StagedFile&&) = delete;
  ~StagedFile();

  // Where to write.
  [[nodiscard]] std::filesystem::path path() const;
  void commit() const;

 private:
  std::filesystem::path target_;
  std::filesystem::path hidden_;
  int nameless_ = -1;  // a descriptor, or -1
};

}  // namespace tyndall::io
