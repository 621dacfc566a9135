#include "io/shot/image_loader.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/files.h"
#include "io/shot/document.h"
#include "io/threads.h"
#include "shadows/bitmap.h"

namespace tyndall::io {

namespace fs = std::filesystem;

ImageFile& ImageLoader::open(const std::string& key, const fs::path& path) {
  return on_behalf_of(key, [&]() -> ImageFile& {
    const std::string identity = identity_of(path);
    const auto found = std::ranges::find(files_, identity, &Open::identity);
    // In an arm of ?:, GCC would destroy the half-made Open after its scope, if the file is refused.
    if (found != files_.end()) return found->file;
    return files_.emplace_back(Open{key, identity, ImageFile(path)}).file;
  });
}

ImageFile& ImageLoader::open(const std::string& key, const std::string& name, const LentImage& lent) {
  return files_.emplace_back(Open{key, fmt::format("lent {}", next_version()), ImageFile(name, lent), {}, lent.digest})
      .file;
}

SharedImage ImageLoader::fetch(const ImageFile& file, const std::string& use, const Step& request, const Step& finish) {
  Open& open = *std::ranges::find(files_, &file, [](const Open& one) { return &one.file; });
  const std::string name = open.identity + " " + use;
  if (used_.contains(name)) return used_[name];
  if (cache_.contains(name)) return used_[name] = cache_[name];
  const auto image = std::make_shared<Image>();
  request(*image);
  open.pending.emplace_back(image, finish);
  return used_[name] = image;
}

std::vector<fs::path> ImageLoader::decode() {
  std::vector<fs::path> paths;
  std::vector<std::future<void>> tasks;
  for (Open& open : files_) {
    paths.push_back(open.file.path());
    if (open.pending.empty()) continue;
    const auto fill = [&open] {
      on_behalf_of(open.key, [&] {
        open.file.decode();
        for (const auto& [image, finish] : open.pending) {
          if (finish) finish(*image);
          // Above any count of versions, and exact in the doubles that shadows are kept by.
          image->version = open.digest ? (*open.digest >> 12U) | (1ULL << 52U) : next_version();
        }
      });
    };
    tasks.push_back(open.file.has_requests() ? start(fill) : std::async(std::launch::deferred, fill));
  }
  for (auto& task : tasks) task.get();
  cache_ = used_;
  return paths;
}

}  // namespace tyndall::io
