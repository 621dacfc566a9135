// From linear colour to the bytes of a texture.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/image/image.h"

namespace tyndall::viewer {

struct Bytes {
  int width = 0;
  int height = 0;
  std::vector<std::uint32_t> pixels;  // RGBA, with red in the lowest byte
};

class Display {
 public:
  // Each takes the first three channels, times `gain`.

  // Through a table, to within a few codes, in a tenth of the time.
  void draft(const ImageView& image, float gain, Bytes& bytes) const;
  // The codes that an 8-bit file would have.
  void exact(const ImageView& image, float gain, Bytes& bytes);

  // Makes the table again if need be. Throws Error.
  void configure(const io::Transfer& transfer, const std::optional<io::Primaries>& primaries);

 private:
  io::Transfer transfer_;
  io::Primaries from_{}, to_{};
  std::string identity_;
  std::vector<std::uint8_t> curve_;         // where each channel goes its own way
  std::vector<std::array<float, 4>> cube_;  // where they mix
  io::Image scratch_;
};

}  // namespace tyndall::viewer
