// The files of one frame.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/model/model.h"
#include "io/shot/image_loader.h"
#include "io/shot/shot_source.h"
#include "shadows/shadows.h"

namespace tyndall::io {

// What the last shot that was loaded through it read and made. Use each from one thread at a time.
struct ShotCache {
  std::map<std::string, LentImage> lent;  // pixels in memory, by the names under which keys give them as files
  ImageCache images;
  std::map<std::string, Model> models;
  ShadowCache shadows;
  SharedImage fitted_depth;  // to the anchors and the plate
  std::string fitted_from;
};

// Each is named as a shot file names it, and its faults are those of the `key` that does.
class Inputs {
 public:
  Inputs(const ShotSource& source, std::optional<int> frame, ShotCache& cache)
      : images(cache.images), source_(source), frame_(frame), cache_(cache) {}

  ImageFile& open_image(const std::string& key, const std::string& name);
  const Model& open_model(const std::string& key, const std::string& name);

  // Fills the images. Returns every file's path, and the pattern of each sequence.
  std::vector<std::filesystem::path> finish();

  ImageLoader images;
  std::vector<std::string> notes;

 private:
  std::filesystem::path locate(const std::string& key, const std::string& name);

  const ShotSource& source_;
  std::optional<int> frame_;
  ShotCache& cache_;
  std::map<std::string, Model> models_;
  std::vector<std::filesystem::path> paths_;
};

// Where a file stores no pixels of its picture, they are 0.
void keep_display_window(Image& image);

}  // namespace tyndall::io
