#include "io/exr.h"

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfOutputFile.h>
#include <ImfPartType.h>
#include <ImfStdIO.h>
#include <ImfThreading.h>
#include <half.h>

#include <algorithm>
#include <cerrno>
#include <deque>
#include <fstream>
#include <system_error>
#include <thread>

#include "tyndall/error.h"

namespace tyndall::io {
namespace {

Rect to_rect(const Imath::Box2i& box) { return {box.min.x, box.min.y, box.size().x + 1, box.size().y + 1}; }

Imath::Box2i to_box(const Rect& r) { return {{r.x, r.y}, {r.x + r.width - 1, r.y + r.height - 1}}; }

Part describe_part(const Imf::Header& header) {
  Part part{header.hasName() ? header.name() : "",
            {to_rect(header.dataWindow()), to_rect(header.displayWindow()), header.pixelAspectRatio()},
            {}};
  for (auto it = header.channels().begin(); it != header.channels().end(); ++it) {
    part.channels.push_back({it.name(), {.bits = it.channel().type == Imf::HALF ? 16 : 32}});
  }
  return part;
}

class ExrReader final : public Reader {
 public:
  explicit ExrReader(const std::filesystem::path& path) : file_(path.c_str()) {
    for (int i = 0; i < file_.parts(); ++i) {
      const Imf::Header& header = file_.header(i);
      if (header.hasType() && Imf::isDeepData(header.type())) continue;
      if (header.channels().findChannel("RY") != nullptr) throw Error("it holds luminance and chroma; save it as RGB");
      parts_.push_back(describe_part(header));
      part_numbers_.push_back(i);
    }
    if (parts_.empty()) throw Error("it is a deep image, which this version does not read; flatten it first");
  }

  [[nodiscard]] std::vector<Part> parts() const override { return parts_; }

  void read(std::size_t part, std::span<const Slice> slices) override {
    const Imath::Box2i window = to_box(parts_[part].frame.data_window);
    Imf::FrameBuffer buffer;
    for (const auto& [channel, target] : slices) {
      buffer.insert(parts_[part].channels[channel].name,
                    Imf::Slice::Make(Imf::FLOAT, target.data, window, target.pixel_stride * sizeof(float),
                                     target.row_stride * sizeof(float)));
    }
    Imf::InputPart input(file_, part_numbers_[part]);
    input.setFrameBuffer(buffer);
    input.readPixels(window.min.y, window.max.y);
  }

 private:
  Imf::MultiPartInputFile file_;
  std::vector<Part> parts_;  // the flat ones
  std::vector<int> part_numbers_;
};

void write_exr(const std::filesystem::path& path, const Image& image, const Encoding& encoding,
               std::span<const Layer> layers) {
  const Imath::Box2i window = to_box(image.frame.data_window);
  Imf::Header header(to_box(image.frame.display_window), window, static_cast<float>(image.frame.pixel_aspect));
  // Lossless, and twice as fast to write as ZIP.
  header.compression() = Imf::PIZ_COMPRESSION;

  Imf::FrameBuffer buffer;
  const auto add_channels = [&]<class Sample>(const std::string& prefix, const Image& source, const Sample* samples) {
    const Imf::PixelType type = std::is_same_v<Sample, float> ? Imf::FLOAT : Imf::HALF;
    const std::string_view letters = source.channels == 1 ? "Z" : "RGBA";
    const std::size_t pixel_bytes = source.channels * sizeof(Sample);
    for (int c = 0; c < source.channels; ++c) {
      header.channels().insert(prefix + letters[c], Imf::Channel{type});
      buffer.insert(prefix + letters[c],
                    Imf::Slice::Make(type, samples + c, window, pixel_bytes, pixel_bytes * source.width()));
    }
  };
  std::deque<std::vector<Imath::half>> halves;
  const auto add_image = [&](const std::string& prefix, const Image& source) {
    if (encoding.bits == 32 || source.channels == 1) return add_channels(prefix, source, source.pixels.data());
    std::ranges::transform(source.pixels, halves.emplace_back(source.pixels.size()).begin(),
                           [](float x) { return Imath::half(std::clamp(x, -kHalfMax, kHalfMax)); });
    add_channels(prefix, source, halves.back().data());
  };
  add_image("", image);
  for (const Layer& layer : layers) add_image(layer.name + ".", layer.image);

  // Our own stream, as OutputFile finishes in its destructor and there hides a full disk.
  std::ofstream stream(path, std::ios::binary);
  {
    Imf::StdOFStream output(stream, path.c_str());
    Imf::OutputFile file(output, header);
    file.setFrameBuffer(buffer);
    file.writePixels(image.height());
  }
  stream.close();
  if (!stream) throw std::system_error(errno, std::generic_category());
}

std::unique_ptr<Reader> open_exr(const std::filesystem::path& path, Format /*format*/) {
  return std::make_unique<ExrReader>(path);
}

}  // namespace

const Codec& exr_codec() {
  static constexpr Codec kCodec = {open_exr, write_exr};
  return kCodec;
}

void set_exr_threads(int threads) {
  const int cores = static_cast<int>(std::thread::hardware_concurrency());
  const int count = threads > 0 ? std::min(threads, cores) : cores;
  // With no pool, the calling thread does the work.
  Imf::setGlobalThreadCount(count > 1 ? count : 0);
}

}  // namespace tyndall::io
