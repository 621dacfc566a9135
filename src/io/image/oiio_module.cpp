// PNG, JPEG, TIFF and DPX through OpenImageIO, built as a module that codec.cpp loads when one of them is met.
#include <OpenImageIO/imagebufalgo.h>
#include <OpenImageIO/imageio.h>
#include <OpenImageIO/strutil.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>

#include "io/image/codec.h"

namespace tyndall::io {
namespace {

constexpr int kJpegQuality = 95;

const char* plugin_name(Format format) {
  switch (format) {
    case Format::png: return "png";
    case Format::jpeg: return "jpeg";
    case Format::tiff: return "tiff";
    case Format::dpx: return "dpx";
    case Format::tga: return "targa";
    case Format::exr: break;
  }
  return "openexr";
}

// libpng prints each error as well as passing it on, and OpenImageIO offers no way to stop it.
class MutedStderr {
 public:
  MutedStderr() {
    const std::scoped_lock lock(mutex);
    if (users++ > 0) return;
    saved = dup(STDERR_FILENO);
    const int null = open("/dev/null", O_WRONLY);
    if (null < 0) return;
    dup2(null, STDERR_FILENO);
    close(null);
  }
  MutedStderr(const MutedStderr&) = delete;
  MutedStderr& operator=(const MutedStderr&) = delete;
  ~MutedStderr() {
    const std::scoped_lock lock(mutex);
    if (--users > 0) return;
    dup2(saved, STDERR_FILENO);
    close(saved);
  }

 private:
  // There is one stderr, so the first of several threads saves it and the last restores it.
  static inline std::mutex mutex;
  static inline int users = 0;
  static inline int saved = -1;
};

// A truncated JPEG reads "successfully", with only a pending message to show for it.
template <class File>
void check(bool succeeded, const File& file) {
  if (!succeeded || file.has_error()) throw std::runtime_error(file.geterror());
}

// OpenImageIO's names for colour spaces change between releases, so the header's own fields are used where possible.
std::optional<Transfer> declared_transfer(const OIIO::ImageSpec& spec) {
  const std::string dpx = spec.get_string_attribute("dpx:Transfer");
  if (dpx == "Printing density" || dpx == "Logarithmic" || dpx == "ADX") return Transfer{Curve::log};
  if (dpx.starts_with("ITU-R") || dpx.ends_with("video") || dpx == "SMPTE 274M") return Transfer{Curve::rec709};
  if (OIIO::Strutil::istarts_with(spec.get_string_attribute("oiio:ColorSpace"), "lin")) return Transfer{Curve::linear};
  if (const float gamma = spec.get_float_attribute("oiio:Gamma"); gamma > 0) return Transfer{Curve::gamma, gamma};
  return std::nullopt;
}

void declare_transfer(OIIO::ImageSpec& spec, const Encoding& encoding) {
  const Curve curve = encoding.transfer.curve;
  const float gamma = encoding.transfer.gamma;
  if (encoding.format == Format::dpx) {
    if (curve == Curve::log) spec.attribute("dpx:Transfer", "Logarithmic");
    if (curve == Curve::rec709) spec.attribute("dpx:Transfer", "ITU-R 709-4");
    if (curve == Curve::linear) spec.attribute("dpx:Transfer", "Linear");
  } else if (curve == Curve::srgb) {
    spec.attribute("oiio:ColorSpace", "sRGB");
  } else if (encoding.format == Format::png && (curve == Curve::linear || curve == Curve::gamma)) {
    spec.attribute("oiio:ColorSpace", "Gamma" + OIIO::Strutil::to_string(gamma));
    spec.attribute("oiio:Gamma", gamma);
  }
}

Encoding encoding_of(const OIIO::ImageSpec& spec, Format format) {
  const bool floating = spec.format.is_floating_point();
  const int stored_bits = static_cast<int>(spec.format.size()) * 8;
  return {
      .format = format,
      .bits = std::max(8, spec.get_int_attribute("oiio:BitsPerSample", stored_bits)),
      .floating = floating,
      .transfer = declared_transfer(spec).value_or(Transfer{floating ? Curve::linear : Curve::srgb}),
      .straight_alpha = spec.alpha_channel >= 0 && (format == Format::png || format == Format::tga ||
                                                    spec.get_int_attribute("oiio:UnassociatedAlpha") != 0),
  };
}

class OiioReader final : public Reader {
 public:
  OiioReader(const std::filesystem::path& path, Format format)
      : input_(OIIO::ImageInput::create(plugin_name(format))), format_(format) {
    if (!input_) throw std::runtime_error(OIIO::geterror());
    // OpenImageIO would premultiply the encoded signal, and in the file's own few bits.
    OIIO::ImageSpec config;
    config.attribute("oiio:UnassociatedAlpha", 1);
    const MutedStderr muted;
    check(input_->open(path.string(), spec_, config), *input_);
    if (spec_.depth > 1) throw std::runtime_error("it holds a volume");
  }

  [[nodiscard]] std::vector<Part> parts() const override {
    // These formats' offsets place a scan on its source, and are not windows.
    const Rect window = {0, 0, spec_.width, spec_.height};
    const float aspect = spec_.get_float_attribute("PixelAspectRatio");
    Part part{"", {window, window, aspect > 0 ? aspect : 1}, {}};
    for (const std::string& name : spec_.channelnames) part.channels.push_back({name, encoding_of(spec_, format_)});
    return {part};
  }

  void read(const Reading& reading) override {
    Image all(parts().front().frame, spec_.nchannels);
    const MutedStderr muted;
    check(input_->read_image(0, 0, 0, all.channels, OIIO::TypeFloat, all.pixels.data()), *input_);
    for (const auto& [channel, target] : reading.slices) copy_channel(all.view(), static_cast<int>(channel), target);
  }

 private:
  std::unique_ptr<OIIO::ImageInput> input_;
  OIIO::ImageSpec spec_;
  Format format_;
};

std::unique_ptr<Reader> open_image(const std::filesystem::path& path, Format format) {
  return std::make_unique<OiioReader>(path, format);
}

void write_image(const std::filesystem::path& path, const Image& image, const Encoding& encoding,
                 std::span<const Layer> /*layers*/) {
  const auto output = OIIO::ImageOutput::create(plugin_name(encoding.format));
  if (!output) throw std::runtime_error(OIIO::geterror());

  const OIIO::TypeDesc integer = encoding.bits == 8 ? OIIO::TypeUInt8 : OIIO::TypeUInt16;
  OIIO::ImageSpec spec(image.width(), image.height(), holds_alpha(encoding.format) ? image.channels : 3,
                       encoding.floating ? OIIO::TypeFloat : integer);
  spec.attribute("oiio:BitsPerSample", encoding.bits);
  spec.attribute("oiio:UnassociatedAlpha", encoding.straight_alpha ? 1 : 0);
  if (image.frame.pixel_aspect != 1) spec.attribute("PixelAspectRatio", static_cast<float>(image.frame.pixel_aspect));
  declare_transfer(spec, encoding);
  spec.attribute("tiff:write_exif", 0);  // OpenImageIO 2.4 fails on its own empty Exif directory
  if (encoding.format == Format::jpeg) {
    spec.attribute("Compression", "jpeg:" + std::to_string(kJpegQuality));
    spec.attribute("jpeg:subsampling", "4:4:4");
  }

  const auto pixel_bytes = static_cast<OIIO::stride_t>(image.channels * sizeof(float));
  const MutedStderr muted;
  check(output->open(path.string(), spec) && output->write_image(OIIO::TypeFloat, image.pixels.data(), pixel_bytes) &&
            output->close(),
        *output);
}

void draw_text(Image& image, int x, int y, int size, const std::string& text) {
  OIIO::ImageBuf buffer(OIIO::ImageSpec(image.width(), image.height(), image.channels, OIIO::TypeFloat),
                        image.pixels.data());
  // Debian's font, which OpenImageIO 3 does not find by name, or else the one that OpenImageIO itself ships.
  std::string cause;
  for (const char* font : {"/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf", "DejaVuSans", ""}) {
    if (OIIO::ImageBufAlgo::render_text(buffer, x, y, text, size, font)) return;
    cause = buffer.geterror();
  }
  throw std::runtime_error("cannot draw the labels (" + cause + "); they need the font DejaVu Sans");
}

}  // namespace

const Codec kTyndallCodec = {open_image, write_image, draw_text};

}  // namespace tyndall::io
