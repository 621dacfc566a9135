#include "io/shot.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "io/image_file.h"
#include "render/images.h"

namespace tyndall::io {
namespace {

// Blames a key for what goes wrong with the file that it names.
template <class Action>
void on_behalf_of(const std::string& key, Action action) {
  try {
    action();
  } catch (const Error& error) {
    throw InvalidParameter(key, error.what());
  }
}

// The images of one shot, each opened and decoded once however many keys name it.
class OpenFiles {
 public:
  template <class Request>
  void request(const std::string& key, const std::filesystem::path& path, Request ask) {
    on_behalf_of(key, [&] {
      auto found = std::ranges::find_if(files_, [&](const Open& open) {
        std::error_code absent;
        return std::filesystem::equivalent(open.path, path, absent);
      });
      if (found == files_.end()) found = files_.insert(found, {key, path, ImageFile(path)});
      ask(found->file);
    });
  }

  // Returns their paths.
  std::vector<std::filesystem::path> decode() {
    std::vector<std::filesystem::path> paths;
    for (Open& open : files_) {
      on_behalf_of(open.key, [&] { open.file.decode(); });
      paths.push_back(open.path);
    }
    return paths;
  }

 private:
  struct Open {
    std::string key;
    std::filesystem::path path;
    ImageFile file;
  };

  std::vector<Open> files_;
};

// A light's picture is its file's display window. Where no pixels are stored, a map has sky and a cookie is black.
ImageView view_display_window(Image& image) {
  if (image.pixels.empty()) return {};
  image = crop_to_display_window(std::move(image));
  return image.view();
}

}  // namespace

Shot::Shot(const std::filesystem::path& path, Pass pass, std::span<const Override> overrides) : path_(path) {
  Document document(path);
  for (const Override& change : overrides) apply_override(document, change);
  try {
    file_ = interpret(document);
    read_images(pass);
    align_depth();
    attach_images();
    validate(file_.scene, file_.settings);
  } catch (const InvalidParameter& fault) {
    document.fail(fault);
  }
}

void Shot::read_images(Pass pass) {
  const ColorSource& plate = file_.plate.image;
  if (plate.file.empty() && pass == Pass::composite) {
    throw InvalidParameter("plate.image", "is missing; name the picture, or render the light alone with --pass light");
  }

  OpenFiles files;
  if (!plate.file.empty()) {
    files.request("plate.image", locate(plate.file), [&](ImageFile& file) {
      frame_ = file.color_frame(plate.layer);
      if (pass == Pass::composite) file.request_color(plate_, plate.layer, plate.curve());
    });
  }
  if (file_.plate.depth.file.empty()) throw InvalidParameter("plate.depth.file", "is empty; name the depth pass");
  files.request("plate.depth", locate(file_.plate.depth.file),
                [&](ImageFile& file) { file.request_depth(depth_, file_.plate.depth.channel); });
  if (plate.file.empty()) frame_ = depth_.frame;

  lights_.resize(file_.lights.size());
  for (std::size_t i = 0; i < lights_.size(); ++i) {
    const DepthSource& shadow = file_.lights[i].shadow;
    const ColorSource& cookie = file_.lights[i].cookie;
    if (!shadow.file.empty()) {
      files.request(light_prefix(i) + "shadow", locate(shadow.file),
                    [&](ImageFile& file) { file.request_depth(lights_[i].shadow, shadow.channel); });
    }
    if (!cookie.file.empty()) {
      files.request(light_prefix(i) + "cookie", locate(cookie.file),
                    [&](ImageFile& file) { file.request_color(lights_[i].cookie, cookie.layer, cookie.curve()); });
    }
  }
  inputs_ = files.decode();
  inputs_.push_back(path_);
}

void Shot::align_depth() {
  const Rect& plate = frame_.display_window;
  const Rect& depth = depth_.frame.display_window;
  if (plate.width != depth.width || plate.height != depth.height) {
    throw InvalidParameter(
        "plate.depth",
        fmt::format("{} is {}x{} but {} is {}x{}; render both at one size", locate(file_.plate.depth.file).string(),
                    depth.width, depth.height, locate(file_.plate.image.file).string(), plate.width, plate.height));
  }
  depth_ = reframe(std::move(depth_), frame_);
}

void Shot::attach_images() {
  Plate& plate = file_.scene.plate;
  if (!plate_.pixels.empty()) plate.image = plate_.view();
  plate.depth.image = depth_.view();
  plate.display_window = frame_.display_window;
  plate.display_window.x -= frame_.data_window.x;
  plate.display_window.y -= frame_.data_window.y;
  plate.pixel_aspect = frame_.pixel_aspect;
  for (std::size_t i = 0; i < lights_.size(); ++i) {
    file_.scene.lights[i].shadow.image = view_display_window(lights_[i].shadow);
    file_.scene.lights[i].cookie.image = view_display_window(lights_[i].cookie);
  }
  // A shot's pixels never change, and a later shot may have the same addresses.
  static std::atomic<std::uint64_t> shots = 0;
  for_each_input(file_.scene, Pass::composite, [version = ++shots](ImageView& image) { image.version = version; });
}

Image Shot::make_output() const { return plate_.pixels.empty() ? Image(frame_, 3) : plate_; }

std::vector<std::string> Shot::warnings(const Report& report) const {
  std::vector<std::string> lines;
  const auto report_nan = [&](std::size_t count, const DepthSource& source) {
    if (count == 0) return;
    lines.push_back(fmt::format("{} has {} NaN depth {}, read as empty sky", locate(source.file).string(), count,
                                count == 1 ? "pixel" : "pixels"));
  };
  report_nan(report.nan_depths, file_.plate.depth);
  for (std::size_t i = 0; i < report.nan_shadows.size(); ++i) report_nan(report.nan_shadows[i], file_.lights[i].shadow);
  const Scene& scene = file_.scene;
  if (lights_.empty() && scene.haze.density == 0 && scene.look.dimming == 0) {
    lines.push_back(path_.string() + " has no [[light]], so nothing is added");
  }
  for (std::size_t i = 0; i < scene.lights.size(); ++i) {
    const Light& light = scene.lights[i];
    const bool sun = light.type == LightType::sun;
    if (sun ? light.radius > 0 && light.angle == 0 : light.angle > 0 && light.radius == 0) {
      lines.push_back(light_prefix(i) + (sun ? "radius is for a spot; a sun's size is its angle"
                                             : "angle is for a sun; a spot's size is its radius"));
    } else if (light.shadow.image.empty() && light.radius + light.angle + light.soften > 0) {
      lines.push_back(item_key("light", i) + " has no shadow map to soften; for a softer cone, set area_size");
    }
  }
  for (std::size_t i = 0; i < scene.volumes.size(); ++i) {
    if (scene.volumes[i].density > 0 || scene.volumes[i].clear > 0) continue;
    lines.push_back(item_key("volume", i) + " does nothing; give it a density, or set clear");
  }
  return lines;
}

}  // namespace tyndall::io
