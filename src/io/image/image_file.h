#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "io/image/channels.h"
#include "io/image/codec.h"
#include "io/image/metadata.h"

namespace tyndall::io {

// Overrules what a file says of its colour. The default overrules nothing.
struct ColorChoice {
  std::optional<Curve> curve{};
  std::string space{};  // a linear one that we know by name, or any of the OpenColorIO config's
};

// A caller's pixels, in place of a file's.
struct LentImage {
  ImageView pixels;
  std::optional<Frame> frame{};  // where they lie, if not over just their own size
  // Changes whenever they do, so that the shadows made from them can be kept.
  std::optional<std::uint64_t> digest{};
};

// An image file open for reading. Ask for all that is wanted of it and then decode, so that it is decoded once.
// Every Error names the file.
class ImageFile {
 public:
  explicit ImageFile(std::filesystem::path path);
  // Pixels in memory, as a file of linear grey or RGB, with or without alpha. What needs no decoding is not copied.
  ImageFile(std::filesystem::path name, const LentImage& lent);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  // Of all parts, since a renderer may write its camera on only one. Where they differ, the earlier part's.
  [[nodiscard]] const Attributes& attributes() const { return attributes_; }

  [[nodiscard]] Selection color(const std::string& layer) const;
  [[nodiscard]] Selection depth(const std::string& channel, bool position = false) const;
  [[nodiscard]] DepthReading kind_of(const Selection& depth) const;
  // The frame, encoding and primaries that colour would have, with no pixels.
  [[nodiscard]] Image describe(const Selection& color, const ColorChoice& choice = {}) const;

  // Each sizes `target` now; it must stay in place until decode() fills it.
  // Linear, premultiplied RGB or RGBA.
  void request_color(Image& target, const Selection& color, const ColorChoice& choice = {});
  // As it is stored, but for a half's greatest value and Arnold's far clip, which become infinity.
  void request_depth(Image& target, const Selection& depth);
  // The header of the colour's part and, if wanted, all else in the file. It takes an image with no pixels too.
  void request_passthrough(Image& target, const Selection& color, bool channels);

  // Whether decode() has anything to do.
  [[nodiscard]] bool has_requests() const { return !requests_.empty() || passthrough_.plate != nullptr; }
  void decode();

 private:
  struct Request {
    Selection selection;
    Image* target;
    bool is_color;
  };

  bool lend(Image& target, const Selection& selection) const;
  void decode_part(Reading reading);
  void mark_sky(Image& depth) const;
  void check_size(std::size_t part) const;
  [[noreturn]] void fail_to_read(const std::exception& cause) const;

  std::filesystem::path path_;
  ImageView lent_;
  std::unique_ptr<Reader> reader_;
  std::vector<Part> parts_;
  Attributes attributes_;
  std::vector<Request> requests_;
  Reading passthrough_;
};

}  // namespace tyndall::io
