#include "io/edit/text_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "io/files.h"
#include "tyndall/error.h"

namespace tyndall::io {

namespace fs = std::filesystem;

void save_text_file(const fs::path& path, const std::string& text) {
  check_writable(path);
  const bool exists = fs::exists(path);
  if (exists && access(path.c_str(), W_OK) != 0)
    throw Error(fmt::format("cannot write {}: it is read-only; save under another name", path.string()));
  std::string mark(3, ' ');
  std::ifstream(path, std::ios::binary).read(mark.data(), 3);

  const StagedFile file(path);
  std::ofstream stream(file.path(), std::ios::binary);
  bool whole = (stream << (mark == "\xEF\xBB\xBF" ? mark : "") << text).flush().good();
  // Without this a power cut can leave the new name on no data.
  const int descriptor = open(file.path().c_str(), O_WRONLY | O_CLOEXEC);
  whole = descriptor >= 0 && fsync(descriptor) == 0 && whole;
  if (descriptor >= 0) close(descriptor);
  if (!whole) throw Error("cannot write " + path.string() + "; check the folder's free space");
  if (exists) fs::permissions(file.path(), fs::status(path).permissions());
  file.commit();
}

std::string stamp_of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return {};
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

}  // namespace tyndall::io
