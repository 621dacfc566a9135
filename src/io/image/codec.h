// What a file format's library does for us: it moves samples, and interprets none.
#pragma once

#include <cstddef>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/image/image.h"
#include "io/limits.h"

namespace tyndall::io {

struct Channel {
  std::string name;
  Encoding encoding;
};

// An entry of a header. Text that reads as a number has that too.
struct Attribute {
  std::vector<double> numbers;
  std::string text;
};

// By lower-case name.
using Attributes = std::map<std::string, Attribute>;

// An image within a file. Only an EXR has more than one, or attributes.
struct Part {
  std::string name;
  Frame frame;
  std::vector<Channel> channels;
  bool deep = false;
  Attributes attributes{};
};

// Where one channel's samples go, over the part's data window.
struct Slice {
  std::size_t channel = 0;
  MutableImageView target;
};

// What to decode of one part. Each channel is in at most one slice.
struct Reading {
  std::size_t part = 0;
  std::vector<Slice> slices{};
  std::vector<DepthSample>* samples = nullptr;  // takes those of a deep part
  Image* plate = nullptr;                       // takes the passthrough
  std::vector<std::size_t> plate_channels{};
  bool keeps_channels = false;  // the passthrough has the other channels and parts, and not just the header
};

// At the best that each format's coding allows, as for a blank picture.
inline bool fits_in_file(const std::filesystem::path& path, Format format, std::uintmax_t width,
                         std::uintmax_t height) {
  const auto pixels_a_byte = [&]() -> std::uintmax_t {
    switch (format) {
      case Format::dpx: return 8;
      case Format::tga: return 64;    // a run of 128 in two bytes
      case Format::jpeg: return 512;  // a bit for each block
      default: return 8 * kMostInflation;
    }
  };
  return width * height <= std::filesystem::file_size(path) * pixels_a_byte();
}

class Reader {
 public:
  Reader() = default;
  Reader(const Reader&) = delete;
  Reader(Reader&&) = delete;
  Reader& operator=(const Reader&) = delete;
  Reader& operator=(Reader&&) = delete;
  virtual ~Reader() = default;

  [[nodiscard]] virtual std::vector<Part> parts() const = 0;
  // Whether the file could hold a part's pixels, as far as shows without decoding them.
  [[nodiscard]] virtual bool could_hold(const std::filesystem::path& path, std::size_t part) const {
    const Part claimed = parts()[part];
    const Rect& window = claimed.frame.data_window;
    return fits_in_file(path, claimed.channels.front().encoding.format, window.width, window.height);
  }
  // Integer colour comes as 0 to 1, and a deep part is flattened.
  virtual void read(const Reading& reading) = 0;
};

// Failures are std::exceptions, to which the caller adds the file's name.
struct Codec {
  std::unique_ptr<Reader> (*open)(const std::filesystem::path& path, Format format);
  // The pixels are RGB or RGBA, already in `encoding`. The path's extension means nothing. Only EXR keeps layers.
  void (*write)(const std::filesystem::path& path, const Image& image, const Encoding& encoding,
                std::span<const Layer> layers);
  // White text in RGB, from the left end of its baseline. Only OpenImageIO has it.
  void (*draw_text)(Image& image, int x, int y, int size, const std::string& text) = nullptr;
};

// The one symbol that the OpenImageIO module exports.
extern "C" [[gnu::visibility("default")]] const Codec kTyndallCodec;

// Throws Error, listing the known extensions, if the path has none of them.
Format format_of(const std::filesystem::path& path);

// Loads the OpenImageIO module for any format but EXR.
const Codec& codec_for(Format format);

}  // namespace tyndall::io
