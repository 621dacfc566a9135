#include "io/edit/text_file.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <fstream>

#include "io/files.h"

namespace tyndall::io {

namespace fs = std::filesystem;

void save_text_file(const fs::path& path, const std::string& text) {
  check_writable(path);
  std::string mark(3, ' ');
  std::ifstream(path, std::ios::binary).read(mark.data(), 3);
  write_text_file(path, mark == "\xEF\xBB\xBF" ? mark + text : text);
}

std::string stamp_of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

}  // namespace tyndall::io
