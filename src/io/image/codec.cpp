#include "io/image/codec.h"

#include <fmt/format.h>

#include <array>
#include <string_view>
#include <utility>

#include "io/image/exr.h"
#include "io/module.h"
#include "io/text.h"
#include "tyndall/error.h"

namespace tyndall::io {
namespace {

constexpr auto kExtensions = std::to_array<std::pair<std::string_view, Format>>({
    {".exr", Format::exr},
    {".png", Format::png},
    {".jpg", Format::jpeg},
    {".jpeg", Format::jpeg},
    {".tif", Format::tiff},
    {".tiff", Format::tiff},
    {".dpx", Format::dpx},
    {".tga", Format::tga},
});

}  // namespace

Format format_of(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  std::vector<std::string> known;
  for (const auto& [name, format] : kExtensions) {
    if (name == extension) return format;
    known.emplace_back(name);
  }
  throw Error(fmt::format("{} is of no known format; the extension must be one of {}", path.string(), join(known)));
}

const Codec& codec_for(Format format) {
  static constexpr Codec kExr = {open_exr, write_exr_file};
  if (format == Format::exr) return kExr;
  static const auto* const module = static_cast<const Codec*>(load_module("oiio", "kTyndallCodec"));
  return *module;
}

}  // namespace tyndall::io
