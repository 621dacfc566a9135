// What a file format's library does for us: it moves samples, and interprets none.
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/image.h"

namespace tyndall::io {

struct Channel {
  std::string name;
  Encoding encoding;
};

// An image within a file. Only an EXR has more than one.
struct Part {
  std::string name;
  Frame frame;
  std::vector<Channel> channels;
};

// Where one channel's samples go, over the part's data window.
struct Slice {
  std::size_t channel = 0;
  MutableImageView target;
};

class Reader {
 public:
  Reader() = default;
  Reader(const Reader&) = delete;
  Reader(Reader&&) = delete;
  Reader& operator=(const Reader&) = delete;
  Reader& operator=(Reader&&) = delete;
  virtual ~Reader() = default;

  [[nodiscard]] virtual std::vector<Part> parts() const = 0;
  // Each channel is in at most one slice. Integer colour comes as 0 to 1.
  virtual void read(std::size_t part, std::span<const Slice> slices) = 0;
};

// Failures are std::exceptions, to which the caller adds the file's name.
struct Codec {
  std::unique_ptr<Reader> (*open)(const std::filesystem::path& path, Format format);
  // The pixels are RGB or RGBA, already in `encoding`. The path's extension means nothing. Only EXR keeps layers.
  void (*write)(const std::filesystem::path& path, const Image& image, const Encoding& encoding,
                std::span<const Layer> layers);
};

// The one symbol that the OpenImageIO module exports.
extern "C" [[gnu::visibility("default")]] const Codec kTyndallCodec;

// Throws Error, listing the known extensions, if the path has none of them.
Format format_of(const std::filesystem::path& path);

// Loads the OpenImageIO module for any format but EXR.
const Codec& codec_for(Format format);

}  // namespace tyndall::io
