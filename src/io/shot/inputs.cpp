#include "io/shot/inputs.h"

#include <algorithm>

#include "io/files.h"
#include "io/frames.h"

namespace tyndall::io {

namespace fs = std::filesystem;

fs::path Inputs::locate(const std::string& key, const std::string& name) {
  const fs::path path = source_.locate(name);
  if (!frame_ && is_pattern(path))
    throw InvalidParameter(key, path.string() + " names a sequence; choose the frames with --frames");
  if (is_pattern(path)) paths_.push_back(path);
  return at_frame(path, frame_);
}

ImageFile& Inputs::open_image(const std::string& key, const std::string& name) {
  const auto lent = cache_.lent.find(name);
  return lent == cache_.lent.end() ? images.open(key, locate(key, name)) : images.open(key, name, lent->second);
}

const Model& Inputs::open_model(const std::string& key, const std::string& name) {
  const fs::path path = locate(key, name);
  return on_behalf_of(key, [&]() -> const Model& {
    const std::string identity = identity_of(path);
    if (models_.contains(identity)) return models_.at(identity);
    const Model& model =
        models_.emplace(identity, cache_.models.contains(identity) ? cache_.models.at(identity) : Model(path))
            .first->second;
    std::ranges::copy(model.files(), std::back_inserter(paths_));
    std::ranges::copy(model.notes(), std::back_inserter(notes));
    return model;
  });
}

std::vector<fs::path> Inputs::finish() {
  cache_.models = models_;
  std::ranges::copy(images.decode(), std::back_inserter(paths_));
  std::ranges::copy(source_.files(), std::back_inserter(paths_));
  return paths_;
}

void keep_display_window(Image& image) {
  if (image.frame.data_window != image.frame.display_window) image = crop_to_display_window(image);
}

}  // namespace tyndall::io
