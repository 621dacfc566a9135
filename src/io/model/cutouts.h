// Textures as cut-outs. Only importer.cpp includes this.
#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <tuple>

#include "io/image/image_file.h"
#include "io/model/importer.h"
#include "tyndall/error.h"

namespace tyndall::io::model {

// An embedded image as a file, which is what ImageFile reads.
class TemporaryImage {
 public:
  explicit TemporaryImage(const Surface& surface) {
    std::string extension = std::filesystem::path(surface.image).extension();
    if (surface.embedded.starts_with("\x89PNG")) extension = ".png";
    if (surface.embedded.starts_with("\xFF\xD8")) extension = ".jpg";
    path_ = std::filesystem::temp_directory_path() / ("tyndall-XXXXXX" + extension);
    const int file = mkstemps(path_.data(), static_cast<int>(extension.size()));
    if (file < 0 || close(file) != 0 || !(std::ofstream(path_, std::ios::binary) << surface.embedded << std::flush)) {
      unlink(path_.c_str());
      throw Error(fmt::format("cannot write {}; set TMPDIR to a folder with room", path_));
    }
  }
  TemporaryImage(const TemporaryImage&) = delete;
  TemporaryImage& operator=(const TemporaryImage&) = delete;
  ~TemporaryImage() { unlink(path_.c_str()); }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Decodes an image once for all the meshes that use it alike.
class Cutouts {
 public:
  explicit Cutouts(Contents& contents) : contents_(contents) {}

  // Gives the mesh its cut-out and UVs, if it needs them. False if none of it is solid.
  bool apply(const Surface& surface, const aiMesh& source, const std::string& label, Mesh& mesh) {
    const bool at_one = surface.gain >= surface.threshold;
    if (surface.image.empty() || at_one == (surface.threshold <= 0)) return at_one;
    Decoded& image = decoded_[{surface.image, surface.channel, surface.gain, surface.threshold}];
    if (!image.cutout) image = decode(surface, label);
    if (image.solid == 0 || image.solid == image.cutout->solid.size()) return image.solid > 0;
    if (!source.HasTextureCoords(surface.uv_set)) {
      contents_.note(fmt::format("{} lacks the UVs for its cut-out, so it is all solid; export it with UVs", label));
      return true;
    }

    for (const aiVector3D& given : std::span(source.mTextureCoords[surface.uv_set], source.mNumVertices)) {
      const aiVector3D uv = surface.uv_transform * aiVector3D(given.x, given.y, 1);
      if (!std::isfinite(uv.x + uv.y)) throw Error(label + " has a UV that is NaN or infinite; unwrap it again");
      mesh.uvs.push_back({uv.x, uv.y});
    }
    const Tiles across = fit_tiles(mesh, 0, surface.wrap[0], label);
    const Tiles up = fit_tiles(mesh, 1, surface.wrap[1], label);
    auto& tiled = image.tiled[{across.first, across.count, up.first, up.count, surface.wrap}];
    if (!tiled) tiled = across.count * up.count == 1 ? image.cutout : unfold(*image.cutout, across, up);
    mesh.cutout = tiled;
    return true;
  }

 private:
  struct Decoded {
    std::shared_ptr<const Cutout> cutout;
    std::size_t solid = 0;
    std::map<std::tuple<int, int, int, int, decltype(Surface::wrap)>, std::shared_ptr<const Cutout>> tiled{};
  };

  // A Cutout can only repeat, so an image that is mirrored or clamped is laid out over several tiles on that axis.
  struct Tiles {
    int first = 0;
    int count = 1;
    bool mirrored = false;

    [[nodiscard]] int texel(int index, int size) const {
      return mirrored ? std::min(index, 2 * size - 1 - index) : std::clamp(index + first * size, 0, size - 1);
    }
  };

  Tiles fit_tiles(Mesh& mesh, int axis, aiTextureMapMode wrap, const std::string& label) {
    constexpr float kSlack = 1e-3F;
    Tiles tiles;
    if (wrap == aiTextureMapMode_Mirror) tiles = {0, 2, true};
    if (wrap == aiTextureMapMode_Clamp) {
      const auto [low, high] = std::ranges::minmax(mesh.uvs, {}, [&](const auto& uv) { return uv[axis]; });
      tiles.first = low[axis] < -kSlack ? -1 : 0;
      tiles.count = (high[axis] > 1 + kSlack ? 2 : 1) - tiles.first;
      if (low[axis] < -1 - kSlack || high[axis] > 2 + kSlack) {
        contents_.note(label + " has a clamped cut-out and UVs outside -1 to 2, where it repeats; trim the mesh");
      }
    }
    for (auto& uv : mesh.uvs) uv[axis] = (uv[axis] - tiles.first) / tiles.count;
    return tiles;
  }

  static std::shared_ptr<const Cutout> unfold(const Cutout& image, const Tiles& across, const Tiles& up) {
    Cutout tiled{image.width * across.count, image.height * up.count, {}};
    for (int y = tiled.height - 1; y >= 0; --y) {
      const std::size_t row = image.height - 1 - up.texel(y, image.height);
      for (int x = 0; x < tiled.width; ++x)
        tiled.solid.push_back(image.solid[row * image.width + across.texel(x, image.width)]);
    }
    return std::make_shared<const Cutout>(std::move(tiled));
  }

  Decoded decode(const Surface& surface, const std::string& label) {
    try {
      if (!surface.embedded.empty()) return decode_file(TemporaryImage(surface).path(), surface);
      const auto path = find_file(contents_, surface.image);
      if (!path) throw Error("it does not exist; put it beside the model, or embed it");
      contents_.add_file(*path);
      return decode_file(*path, surface);
    } catch (const Error& cause) {
      throw Error(fmt::format("{} needs the texture \"{}\" for its cut-out: {}", label, surface.image, cause.what()));
    }
  }

  static Decoded decode_file(const std::filesystem::path& path, const Surface& surface) {
    ImageFile file(path);
    const Selection color = file.color("");
    const bool alpha = color.channels.size() == 4 && surface.channel != Surface::Channel::red;
    Cutout cutout{1, 1, {static_cast<std::uint8_t>(surface.gain >= surface.threshold)}};
    if (alpha || surface.channel != Surface::Channel::alpha) {
      // As depth, because a mask is data and has no transfer curve.
      Image image;
      file.request_depth(image, {color.part, {color.channels[alpha ? 3 : 0]}});
      file.decode();
      cutout = {image.width(), image.height(), std::vector<std::uint8_t>(image.pixels.size())};
      std::ranges::transform(image.pixels, cutout.solid.begin(),
                             [&](float texel) { return surface.gain * texel >= surface.threshold; });
    }
    const std::size_t solid = std::ranges::count(cutout.solid, 1);
    return {std::make_shared<const Cutout>(std::move(cutout)), solid};
  }

  Contents& contents_;
  std::map<std::tuple<std::string, Surface::Channel, double, double>, Decoded> decoded_;
};

}  // namespace tyndall::io::model
