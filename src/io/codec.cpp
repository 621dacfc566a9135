#include "io/codec.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <string_view>
#include <utility>

#include "io/exr.h"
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
});

// OpenImageIO takes some 400 ms to load, which a render from EXR to EXR should not pay. It is never unloaded.
const Codec& load_module() {
  const auto path = std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / TYNDALL_OIIO_MODULE;
  void* module = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const void* codec = module == nullptr ? nullptr : dlsym(module, "kTyndallCodec");
  if (codec == nullptr) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): dlerror's state is the thread's own.
    throw Error(fmt::format("the module for formats other than EXR did not load ({}); reinstall Tyndall", dlerror()));
  }
  return *static_cast<const Codec*>(codec);
}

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
  if (format == Format::exr) return exr_codec();
  static const Codec& module = load_module();
  return module;
}

}  // namespace tyndall::io
