// PNG, JPEG, TIFF and DPX through OpenImageIO, built as a module that codec.cpp loads when one of them is met.
#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imagebufalgo.h>
#include <OpenImageIO/imageio.h>
#include <OpenImageIO/strutil.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <limits>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <system_error>

#include "io/image/codec.h"
#include "io/image/orientation.h"
#include "io/limits.h"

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

// Empty for one that says no more than sRGB, or that an RGB file cannot carry.
std::string profile_of(const OIIO::ImageSpec& spec) {
  const OIIO::ParamValue* stored = spec.find_attribute("ICCProfile");
  if (stored == nullptr) return {};
  const std::string profile(static_cast<const char*>(stored->data()), stored->datasize());
  constexpr std::size_t kHeader = 128;
  const bool is_rgb = profile.size() > kHeader && profile.substr(16, 4) == "RGB " && profile.substr(36, 4) == "acsp";
  return is_rgb && !profile.contains("sRGB") ? profile : "";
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
      .profile = profile_of(spec),
  };
}

// Opening a progressive JPEG decodes it, so its size is found first. A segment is FF, a marker and its own length.
void check_jpeg_size(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  const auto take_pair = [&] {
    const int high = file.get();
    return 256 * high + file.get();
  };
  if (take_pair() != 0xFFD8) return;
  while (file.ignore(std::numeric_limits<std::streamsize>::max(), 0xFF).good()) {
    if (file.peek() < 0xC0 || file.peek() == 0xFF) continue;
    const int marker = file.get();
    const int length = take_pair();
    if (marker < 0xD0 && marker != 0xC4 && marker != 0xC8 && marker != 0xCC) {
      file.ignore();
      const int height = take_pair();
      const int width = take_pair();
      if (file && check_picture_size(width, height) && !fits_in_file(path, Format::jpeg, width, height))
        refuse_hollow_picture(width, height);
      return;
    }
    file.ignore(std::max(length - 2, 0));
  }
}

class OiioReader final : public Reader {
 public:
  OiioReader(const std::filesystem::path& path, Format format)
      : input_(OIIO::ImageInput::create(plugin_name(format))), format_(format) {
    if (!input_) throw std::runtime_error(OIIO::geterror());
    if (format == Format::jpeg) check_jpeg_size(path);
    // OpenImageIO would premultiply the encoded signal, and in the file's own few bits.
    OIIO::ImageSpec config;
    config.attribute("oiio:UnassociatedAlpha", 1);
    const MutedStderr muted;
    check(input_->open(path.string(), spec_, config), *input_);
    if (spec_.depth > 1) throw std::runtime_error("it holds a volume");
    if (format == Format::jpeg || format == Format::tiff) orientation_ = spec_.get_int_attribute("Orientation");
  }

  [[nodiscard]] std::vector<Part> parts() const override {
    // These formats' offsets place a scan on its source, and are not windows.
    Frame frame = plain_frame(spec_.width, spec_.height);
    if (const float aspect = spec_.get_float_attribute("PixelAspectRatio"); aspect > 0) frame.pixel_aspect = aspect;
    Part part{"", upright(frame, orientation_), {}};
    for (const std::string& name : spec_.channelnames) part.channels.push_back({name, encoding_of(spec_, format_)});
    return {part};
  }

  [[nodiscard]] bool could_hold(const std::filesystem::path& path, std::size_t part) const override {
    // TIFF has codings that pack a blank picture tighter still.
    const std::string coding = spec_.get_string_attribute("compression");
    return coding == "zstd" || coding == "lzma" || coding.starts_with("ccitt") || Reader::could_hold(path, part);
  }

  void read(const Reading& reading) override {
    Image all(plain_frame(spec_.width, spec_.height), spec_.nchannels);
    const MutedStderr muted;
    check(input_->read_image(0, 0, 0, all.channels, OIIO::TypeFloat, all.pixels.data()), *input_);
    for (const auto& [channel, target] : reading.slices)
      copy_channel(all.view(), static_cast<int>(channel), as_stored(target, orientation_));
  }

 private:
  std::unique_ptr<OIIO::ImageInput> input_;
  OIIO::ImageSpec spec_;
  Format format_;
  int orientation_ = 1;
};

std::unique_ptr<Reader> open_image(const std::filesystem::path& path, Format format) {
  return std::make_unique<OiioReader>(path, format);
}

void write_image(const std::filesystem::path& path, const Image& image, const Encoding& encoding,
                 std::span<const Layer> /*layers*/) {
  // The writers miss or crash on a full disk, so they write to memory.
  OIIO::Filesystem::IOVecOutput memory;
  const auto output = OIIO::ImageOutput::create(plugin_name(encoding.format));
  if (!output) throw std::runtime_error(OIIO::geterror());

  const OIIO::TypeDesc integer = encoding.bits == 8 ? OIIO::TypeUInt8 : OIIO::TypeUInt16;
  OIIO::ImageSpec spec(image.width(), image.height(), holds_alpha(encoding.format) ? image.channels : 3,
                       encoding.floating ? OIIO::TypeFloat : integer);
  spec.attribute("oiio:BitsPerSample", encoding.bits);
  spec.attribute("oiio:UnassociatedAlpha", encoding.straight_alpha ? 1 : 0);
  if (image.frame.pixel_aspect != 1) spec.attribute("PixelAspectRatio", static_cast<float>(image.frame.pixel_aspect));
  if (encoding.profile.empty()) {
    declare_transfer(spec, encoding);
  } else {
    spec.attribute("ICCProfile", {OIIO::TypeDesc::UINT8, static_cast<int>(encoding.profile.size())},
                   encoding.profile.data());
  }
  spec.attribute("tiff:write_exif", 0);  // OpenImageIO 2.4 fails on its own empty Exif directory
  if (encoding.format == Format::jpeg) {
    spec.attribute("Compression", "jpeg:" + std::to_string(kJpegQuality));
    spec.attribute("jpeg:subsampling", "4:4:4");
  }

  const auto pixel_bytes = static_cast<OIIO::stride_t>(image.channels * sizeof(float));
  const MutedStderr muted;
  check(output->set_ioproxy(&memory) && output->open(path.string(), spec) &&
            output->write_image(OIIO::TypeFloat, image.pixels.data(), pixel_bytes) && output->close(),
        *output);
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(memory.buffer().data()), std::ssize(memory.buffer()));
  file.close();
  if (!file) throw std::system_error(errno, std::generic_category());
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
