#include <ImfDeepScanLineInputPart.h>
#include <ImfDeepScanLineOutputPart.h>
#include <ImfDeepTiledInputPart.h>
#include <ImfDeepTiledOutputPart.h>
#include <ImfFrameBuffer.h>
#include <ImfInputPart.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>
#include <ImfTiledInputPart.h>
#include <ImfTiledOutputPart.h>
#include <fmt/format.h>
#include <half.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <system_error>

#include "io/image/exr.h"
#include "io/image/metadata.h"
#include "io/text.h"
#include "io/threads.h"
#include "tyndall/error.h"

namespace tyndall::io {
namespace {

// Light never overflows to infinity, and a plate's own infinities and NaNs keep their bits.
std::uint16_t to_half(float x) {
  if (std::isfinite(x)) return Imath::half(std::clamp(x, -kHalfMax, kHalfMax)).bits();
  const auto bits = std::bit_cast<std::uint32_t>(x);
  return (bits >> 16 & 0x8000) | 0x7C00 | (bits >> 13 & 0x3FF);
}

// The plate's header, less what describes its storage or its old pixels.
Imf::Header make_header(const Image& image) {
  Imf::Header header(to_box(image.frame.display_window), to_box(image.frame.data_window),
                     static_cast<float>(image.frame.pixel_aspect));
  // Lossless, and twice as fast to write as ZIP.
  header.compression() = Imf::PIZ_COMPRESSION;
  const Passthrough* kept = image.passthrough.get();
  const bool relabelled =
      kept == nullptr || image.primaries != kept->primaries || image.encoding.transfer.curve == Curve::named;
  const Imf::Header original = kept == nullptr ? header : kept->header;
  constexpr std::string_view kOfStorage =
      " channels compression lineOrder tiles type version chunkCount maxSamplesPerPixel deepImageState "
      "dwaCompressionLevel preview textureformat acesImageContainerFlag ";
  for (auto it = original.begin(); it != original.end(); ++it) {
    if (kOfStorage.contains(fmt::format(" {} ", it.name()))) continue;
    if (!relabelled || !labels_color_space(lower_case(it.name()))) header.insert(it.name(), it.attribute());
  }
  if (const auto& p = image.primaries; p && relabelled) {
    Imf::addChromaticities(header, {{(*p)[0], (*p)[1]}, {(*p)[2], (*p)[3]}, {(*p)[4], (*p)[5]}, {(*p)[6], (*p)[7]}});
  }
  return header;
}

// The part that holds the picture.
class MainPart {
 public:
  explicit MainPart(const Image& image) : header(make_header(image)) { header.setType(Imf::SCANLINEIMAGE); }

  void add(const std::string& prefix, const Image& image, bool half_color, bool half_alpha) {
    const std::string_view letters = image.channels == 1 ? "Z" : "RGBA";
    const auto is_half = [&](int c) { return c == 3 ? half_alpha : half_color; };
    const std::size_t count = image.pixels.size() / image.channels;
    std::vector<std::uint16_t*> planes(image.channels);
    for (int c = 0; c < image.channels; ++c) {
      if (is_half(c)) planes[c] = halves_.emplace_back(count).data();
      const std::size_t stride = is_half(c) ? sizeof(std::uint16_t) : image.channels * sizeof(float);
      const void* first = is_half(c) ? static_cast<const void*>(planes[c]) : &image.pixels[c];
      const Imf::PixelType type = is_half(c) ? Imf::HALF : Imf::FLOAT;
      add(prefix + letters[c], Imf::Channel(type),
          Imf::Slice::Make(type, first, header.dataWindow(), stride, stride * image.width()));
    }
    for_each_band(image.height(), [&](int first, int last) {
      const std::size_t width = image.width();
      for (int c = 0; c < image.channels; ++c) {
        if (planes[c] == nullptr) continue;
        for (std::size_t i = first * width; i < last * width; ++i)
          planes[c][i] = to_half(image.pixels[i * image.channels + c]);
      }
    });
  }

  // A name that is taken stays with its first channel.
  void add(const std::string& name, const Imf::Channel& channel, const Imf::Slice& slice) {
    if (buffer.findSlice(name) != nullptr) return;
    header.channels().insert(name, channel);
    buffer.insert(name, slice);
  }

  Imf::Header header;
  Imf::FrameBuffer buffer;

 private:
  std::vector<FrameVector<std::uint16_t>> halves_;
};

template <class Input, class Output>
void copy_as(Imf::MultiPartInputFile& from, int part, Imf::MultiPartOutputFile& to, int place) {
  Input input(from, part);
  Output(to, place).copyPixels(input);
}

void copy_part(Imf::MultiPartInputFile& from, int part, Imf::MultiPartOutputFile& to, int place) {
  const std::string& type = from.header(part).type();
  if (type == Imf::SCANLINEIMAGE) copy_as<Imf::InputPart, Imf::OutputPart>(from, part, to, place);
  if (type == Imf::TILEDIMAGE) copy_as<Imf::TiledInputPart, Imf::TiledOutputPart>(from, part, to, place);
  if (type == Imf::DEEPSCANLINE)
    copy_as<Imf::DeepScanLineInputPart, Imf::DeepScanLineOutputPart>(from, part, to, place);
  if (type == Imf::DEEPTILE) copy_as<Imf::DeepTiledInputPart, Imf::DeepTiledOutputPart>(from, part, to, place);
}

}  // namespace

void write_exr_file(const std::filesystem::path& path, const Image& image, const Encoding& encoding,
                    std::span<const Layer> layers) {
  const Passthrough none{.header = {}, .primaries = {}, .alpha_is_half = encoding.bits == 16, .planes = {}, .file = {}};
  const Passthrough& kept = image.passthrough ? *image.passthrough : none;
  MainPart main(image);
  main.add("", image, encoding.bits == 16, kept.alpha_is_half);
  for (const Layer& layer : layers)
    main.add(layer.name + ".", layer.image, encoding.bits == 16 && layer.image.channels > 1, false);
  for (const auto& plane : kept.planes) main.add(plane.name, plane.channel, slice_of(plane, main.header.dataWindow()));

  std::vector<Imf::Header> headers = {main.header};
  std::vector<int> others;
  for (int part = 0; kept.file && part < kept.file->parts(); ++part) {
    if (part == kept.part) continue;
    others.push_back(part);
    headers.push_back(kept.file->header(part));
  }

  // Our own stream, as the file finishes in its destructor and there hides a full disk.
  std::ofstream stream(path, std::ios::binary);
  {
    Imf::StdOFStream output(stream, path.c_str());
    Imf::MultiPartOutputFile file(output, headers.data(), static_cast<int>(headers.size()), true);
    Imf::OutputPart first(file, 0);
    first.setFrameBuffer(main.buffer);
    first.writePixels(image.height());
    const std::scoped_lock lock(kept.copying);
    int place = 0;
    try {
      for (const int part : others) copy_part(*kept.file, part, file, ++place);
    } catch (const std::exception& cause) {
      if (!stream) throw;
      throw Error(fmt::format(
          "the plate's part \"{}\" is truncated or damaged; render it again, or set output.passthrough = false ({})",
          headers[place].name(), first_line(cause.what())));
    }
  }
  stream.close();
  if (!stream) throw std::system_error(errno, std::generic_category());
}

}  // namespace tyndall::io
