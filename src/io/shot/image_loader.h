#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "io/image/image_file.h"

namespace tyndall::io {

using SharedImage = std::shared_ptr<const Image>;

// The images of the last shot that was loaded through it, by file, date and use. Use each from one thread at a time.
using ImageCache = std::map<std::string, SharedImage>;

// The images of one frame. Each file is opened once however many keys name it, and all are decoded side by side.
// Failures are InvalidParameters, of the key that first named the file.
class ImageLoader {
 public:
  using Step = std::function<void(Image&)>;

  explicit ImageLoader(ImageCache& cache) : cache_(cache) {}

  ImageFile& open(const std::string& key, const std::filesystem::path& path);
  // The pixels may have changed since the last shot, so nothing of them comes from the cache.
  ImageFile& open(const std::string& key, const std::string& name, const LentImage& lent);

  // `use` tells this image from others of the file. Unless the cache has it, `request` runs now and `finish` once it
  // is decoded.
  SharedImage fetch(const ImageFile& file, const std::string& use, const Step& request, const Step& finish = {});

  // Fills the images, and leaves just those in the cache. Returns the files' paths.
  std::vector<std::filesystem::path> decode();

 private:
  struct Open {
    std::string key;
    std::string identity;
    ImageFile file;
    std::vector<std::pair<std::shared_ptr<Image>, Step>> pending{};
    std::optional<std::uint64_t> digest{};
  };

  ImageCache& cache_;
  ImageCache used_;
  std::deque<Open> files_;
};

}  // namespace tyndall::io
