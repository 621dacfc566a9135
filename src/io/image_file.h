#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/channels.h"
#include "io/codec.h"

namespace tyndall::io {

// An image file open for reading. Ask for all that is wanted of it and then decode, so that it is decoded once.
// Every Error names the file.
class ImageFile {
 public:
  explicit ImageFile(std::filesystem::path path);

  [[nodiscard]] Frame color_frame(const std::string& layer) const;

  // Each sizes `target` now; it must stay in place until decode() fills it.
  // Linear, premultiplied RGB or RGBA. `curve` overrules the file's own transfer function.
  void request_color(Image& target, const std::string& layer, std::optional<Curve> curve = {});
  // One channel as it is stored, but for a half's greatest value, which becomes infinity.
  void request_depth(Image& target, const std::string& channel);

  void decode();

 private:
  struct Request {
    Selection selection;
    Image* target;
  };

  void request(Image& target, const Selection& selection);
  void decode_part(std::size_t part);
  void check_size(const Frame& frame) const;
  [[noreturn]] void fail_to_read(const std::exception& cause) const;

  std::filesystem::path path_;
  std::unique_ptr<Reader> reader_;
  std::vector<Part> parts_;
  std::vector<Request> requests_;
};

}  // namespace tyndall::io
