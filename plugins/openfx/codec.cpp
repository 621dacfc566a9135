// In place of the modules. OpenImageIO needs some 250 libraries, which a bundle cannot carry, so the images that a shot
// names are read by the two that it would use for PNG and JPEG. OpenColorIO is linked in.
#include <png.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <stdexcept>
// It needs <cstdio> first.
#include <jpeglib.h>

#include "io/image/codec.h"
#include "io/image/orientation.h"
#include "io/module.h"
#include "tyndall/error.h"

namespace tyndall::io {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// An Exif segment holds a TIFF file, whose first directory is a count and then entries of twelve bytes.
int orientation_of(const jpeg_decompress_struct& jpeg) {
  constexpr std::string_view kExif("Exif\0\0", 6);
  constexpr std::size_t kOrientationTag = 0x112;
  for (const jpeg_marker_struct* marker = jpeg.marker_list; marker != nullptr; marker = marker->next) {
    std::string_view tiff(reinterpret_cast<const char*>(marker->data), marker->data_length);
    if (!tiff.starts_with(kExif)) continue;
    tiff.remove_prefix(kExif.size());
    const auto number = [&](std::size_t at, std::size_t bytes) {
      std::size_t value = 0;
      for (std::size_t i = 0; i < bytes && at + bytes <= tiff.size(); ++i)
        value = 256 * value + static_cast<unsigned char>(tiff[at + (tiff[0] == 'M' ? i : bytes - 1 - i)]);
      return value;
    };
    const std::size_t directory = number(4, 4);
    for (std::size_t i = 0; i < number(directory, 2); ++i) {
      const std::size_t entry = directory + 2 + 12 * i;
      if (number(entry, 2) == kOrientationTag) return static_cast<int>(number(entry + 8, 2));
    }
  }
  return 1;
}

class PlainReader final : public Reader {
 public:
  PlainReader(std::filesystem::path path, Format format) : path_(std::move(path)), format_(format) {
    if (format != Format::png && format != Format::jpeg)
      throw Error("the plug-in reads EXR, PNG and JPEG; save it as one of those");
    decode(nullptr);
  }

  [[nodiscard]] std::vector<Part> parts() const override { return {part_}; }

  void read(const Reading& reading) override { decode(&reading); }

 private:
  // With no reading, only the header.
  void decode(const Reading* reading) {
    const File file(std::fopen(path_.c_str(), "rbe"), std::fclose);
    if (!file) throw Error("it cannot be opened; check its permissions");
    format_ == Format::png ? decode_png(file.get(), reading) : decode_jpeg(file.get(), reading);
  }

  void describe(unsigned width, unsigned height, int channels, const Encoding& encoding) {
    const Part part{"", upright(plain_frame(static_cast<int>(width), static_cast<int>(height)), orientation_), {}};
    if (!part_.channels.empty() &&
        (part.frame.data_window != part_.frame.data_window || channels != std::ssize(part_.channels)))
      throw Error("it changed while it was being read; render again");
    part_ = part;
    for (const char name : std::string_view(channels < 3 ? "YA" : "RGBA").substr(0, channels))
      part_.channels.push_back({std::string(1, name), encoding});
  }

  // Two bytes of a sample have the greater first.
  void store_row(const unsigned char* row, int y, const Reading& reading) const {
    const bool wide = part_.channels.front().encoding.bits == 16;
    for (const auto& [channel, slice] : reading.slices) {
      const MutableImageView target = as_stored(slice, orientation_);
      for (int x = 0; x < target.width; ++x) {
        const std::size_t i = x * part_.channels.size() + channel;
        *target.at(x, y) =
            wide ? static_cast<float>(row[2 * i] * 256 + row[2 * i + 1]) / 65535 : static_cast<float>(row[i]) / 255;
      }
    }
  }

  void decode_png(std::FILE* file, const Reading* reading) {
    struct State {
      png_structp png = png_create_read_struct(
          PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, const char* cause) { throw std::runtime_error(cause); },
          [](png_structp, const char*) {});
      png_infop info = png_create_info_struct(png);
      ~State() { png_destroy_read_struct(&png, &info, nullptr); }
    } state;
    png_struct* const png = state.png;
    png_info* const info = state.info;
    if (info == nullptr) throw std::bad_alloc();
    png_init_io(png, file);
    png_read_info(png, info);
    png_set_expand(png);
    png_set_interlace_handling(png);
    png_read_update_info(png, info);

    const int channels = png_get_channels(png, info);
    Encoding encoding{Format::png, png_get_bit_depth(png, info), false, {Curve::srgb}, channels % 2 == 0};
    if (double gamma = 0; png_get_valid(png, info, PNG_INFO_sRGB) == 0 && png_get_gAMA(png, info, &gamma) != 0) {
      const auto exponent = static_cast<float>(std::round(100 / gamma) / 100);
      encoding.transfer = {exponent == 1 ? Curve::linear : Curve::gamma, exponent};
    }
    const unsigned height = png_get_image_height(png, info);
    describe(png_get_image_width(png, info), height, channels, encoding);
    if (reading == nullptr) return;

    const std::size_t row_bytes = png_get_rowbytes(png, info);
    std::vector<unsigned char> bytes(row_bytes * height);
    std::vector<unsigned char*> rows(height);
    for (unsigned y = 0; y < height; ++y) rows[y] = &bytes[y * row_bytes];
    png_read_image(png, rows.data());
    for (unsigned y = 0; y < height; ++y) store_row(rows[y], static_cast<int>(y), *reading);
  }

  void decode_jpeg(std::FILE* file, const Reading* reading) {
    jpeg_error_mgr errors{};
    jpeg_decompress_struct jpeg{};
    jpeg.err = jpeg_std_error(&errors);
    errors.error_exit = [](j_common_ptr state) {
      std::array<char, JMSG_LENGTH_MAX> cause{};
      state->err->format_message(state, cause.data());
      throw std::runtime_error(cause.data());
    };
    // A truncated file is only a warning.
    errors.emit_message = [](j_common_ptr state, int level) {
      if (level < 0) state->err->error_exit(state);
    };
    jpeg_create_decompress(&jpeg);
    const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> owner(&jpeg, jpeg_destroy_decompress);
    jpeg_stdio_src(&jpeg, file);
    jpeg_save_markers(&jpeg, JPEG_APP0 + 1, 0xFFFF);
    jpeg_read_header(&jpeg, TRUE);
    orientation_ = orientation_of(jpeg);
    if (jpeg.num_components > 3) throw Error("it is in CMYK; save it as RGB");
    describe(jpeg.image_width, jpeg.image_height, jpeg.num_components, {Format::jpeg, 8, false, {Curve::srgb}});
    if (reading == nullptr) return;

    jpeg_start_decompress(&jpeg);
    std::vector<unsigned char> bytes(std::size_t{jpeg.output_width} * jpeg.output_components);
    for (int y = 0; jpeg.output_scanline < jpeg.output_height; ++y) {
      unsigned char* row = bytes.data();
      jpeg_read_scanlines(&jpeg, &row, 1);
      store_row(row, y, *reading);
    }
  }

  std::filesystem::path path_;
  Format format_;
  int orientation_ = 1;
  Part part_;
};

std::unique_ptr<Reader> open_plain(const std::filesystem::path& path, Format format) {
  return std::make_unique<PlainReader>(path, format);
}

}  // namespace

// As this is defined here, the linker leaves the library's own out.
const void* load_module(const std::string& /*name*/, const char* symbol) {
  static constexpr Codec kCodec = {open_plain, nullptr};
  if (std::string_view(symbol) == "kTyndallCodec") return &kCodec;
  if (std::string_view(symbol) == "kTyndallColorEngine") return &kTyndallColorEngine;
  throw Error(std::string("the plug-in has no ") + symbol);
}

}  // namespace tyndall::io
