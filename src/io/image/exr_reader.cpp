#include <ImfChromaticitiesAttribute.h>
#include <ImfDoubleAttribute.h>
#include <ImfFloatAttribute.h>
#include <ImfFrameBuffer.h>
#include <ImfInputPart.h>
#include <ImfIntAttribute.h>
#include <ImfMatrixAttribute.h>
#include <ImfPartType.h>
#include <ImfStringAttribute.h>
#include <ImfVecAttribute.h>
#include <half.h>

#include <algorithm>
#include <cstring>

#include "io/image/exr.h"
#include "io/image/metadata.h"
#include "io/text.h"
#include "io/threads.h"
#include "tyndall/error.h"

namespace tyndall::io {
namespace {

Rect to_rect(const Imath::Box2i& box) { return {box.min.x, box.min.y, box.size().x + 1, box.size().y + 1}; }

std::size_t sample_bytes(Imf::PixelType type) { return type == Imf::HALF ? 2 : 4; }

template <class Value>
const Value* as(const Imf::Attribute& stored) {
  const auto* typed = dynamic_cast<const Imf::TypedAttribute<Value>*>(&stored);
  return typed == nullptr ? nullptr : &typed->value();
}

Attribute to_attribute(const Imf::Attribute& stored) {
  if (const auto* text = as<std::string>(stored)) {
    const std::optional<double> number = to_number(trim(*text));
    return {number ? std::vector{*number} : std::vector<double>(), *text};
  }
  std::vector<double> numbers;
  if (const auto* whole = as<int>(stored)) numbers.push_back(*whole);
  if (const auto* number = as<float>(stored)) numbers.push_back(*number);
  if (const auto* number = as<double>(stored)) numbers.push_back(*number);
  if (const auto* pair = as<Imath::V2f>(stored)) numbers = {pair->x, pair->y};
  if (const auto* matrix = as<Imath::M44f>(stored)) numbers.assign(matrix->getValue(), matrix->getValue() + 16);
  if (const auto* matrix = as<Imath::M44d>(stored)) numbers.assign(matrix->getValue(), matrix->getValue() + 16);
  if (const auto* c = as<Imf::Chromaticities>(stored)) {
    numbers = {c->red.x, c->red.y, c->green.x, c->green.y, c->blue.x, c->blue.y, c->white.x, c->white.y};
  }
  return {numbers, ""};
}

Part describe_part(const Imf::Header& header) {
  Part part{header.hasName() ? header.name() : "",
            {to_rect(header.dataWindow()), to_rect(header.displayWindow()), header.pixelAspectRatio()},
            {},
            header.hasType() && Imf::isDeepData(header.type())};
  for (auto it = header.channels().begin(); it != header.channels().end(); ++it) {
    part.channels.push_back({it.name(), {.bits = it.channel().type == Imf::HALF ? 16 : 32}});
  }
  for (auto it = header.begin(); it != header.end(); ++it)
    part.attributes[lower_case(it.name())] = to_attribute(it.attribute());
  return part;
}

template <class Sample>
void widen(const Passthrough::Plane& plane, const MutableImageView& target) {
  for_each_band(target.height, [&](int first, int last) {
    const char* from = plane.bytes.data() + sizeof(Sample) * first * target.width;
    for (int y = first; y < last; ++y) {
      for (int x = 0; x < target.width; ++x, from += sizeof(Sample)) {
        Sample sample{};
        std::memcpy(static_cast<void*>(&sample), from, sizeof(Sample));
        *target.at(x, y) = static_cast<float>(sample);
      }
    }
  });
}

std::shared_ptr<Imf::MultiPartInputFile> open_quietly(const std::filesystem::path& path) {
  check_exr_headers(path);
#if OPENEXR_VERSION_MAJOR > 3 || OPENEXR_VERSION_MINOR >= 3
  // These versions print each fault as well as throwing it.
  return std::make_shared<Imf::MultiPartInputFile>(
      path.c_str(), Imf::ContextInitializer().setErrorHandler([](exr_const_context_t, exr_result_t, const char*) {}));
#else
  return std::make_shared<Imf::MultiPartInputFile>(path.c_str());
#endif
}

class ExrReader final : public Reader {
 public:
  explicit ExrReader(const std::filesystem::path& path) : file_(open_quietly(path)) {
    for (int i = 0; i < file_->parts(); ++i) {
      const Imf::Header& header = file_->header(i);
      if (header.channels().findChannel("RY") != nullptr) throw Error("it holds luminance and chroma; save it as RGB");
      parts_.push_back(describe_part(header));
    }
  }

  [[nodiscard]] std::vector<Part> parts() const override { return parts_; }

  [[nodiscard]] bool could_hold(const std::filesystem::path& path, std::size_t part) const override {
    return has_last_chunk(path, static_cast<int>(part), parts_[part].frame.data_window);
  }

  void read(const Reading& reading) override {
    const Part& part = parts_[reading.part];
    const auto kept = reading.plate == nullptr ? std::make_shared<Passthrough>() : keep(reading);
    if (reading.plate != nullptr) reading.plate->passthrough = kept;
    if (reading.slices.empty()) return;
    if (part.deep) return read_deep(*file_, part, reading);

    const Imath::Box2i window = to_box(part.frame.data_window);
    Imf::FrameBuffer buffer;
    for (const auto& [channel, target] : reading.slices) {
      buffer.insert(part.channels[channel].name,
                    Imf::Slice::Make(Imf::FLOAT, target.data, window, target.pixel_stride * sizeof(float),
                                     target.row_stride * sizeof(float)));
    }
    // A channel has one slice. Where both want it the plane takes its place, and the floats are made from the plane.
    for (const Passthrough::Plane& plane : kept->planes) buffer.insert(plane.name, slice_of(plane, window));
    Imf::InputPart input(*file_, static_cast<int>(reading.part));
    input.setFrameBuffer(buffer);
    input.readPixels(window.min.y, window.max.y);

    for (const auto& [channel, target] : reading.slices) {
      const auto plane = std::ranges::find(kept->planes, part.channels[channel].name, &Passthrough::Plane::name);
      if (plane == kept->planes.end()) continue;
      if (plane->channel.type == Imf::HALF) widen<Imath::half>(*plane, target);
      if (plane->channel.type == Imf::FLOAT) widen<float>(*plane, target);
      if (plane->channel.type == Imf::UINT) widen<unsigned>(*plane, target);
    }
  }

 private:
  // The planes are not yet filled.
  [[nodiscard]] std::shared_ptr<Passthrough> keep(const Reading& reading) const {
    const Part& part = parts_[reading.part];
    auto kept = std::make_shared<Passthrough>();
    kept->part = static_cast<int>(reading.part);
    kept->header = file_->header(kept->part);
    kept->primaries = labelled_primaries(part.attributes);
    kept->alpha_is_half = part.channels[reading.plate_channels.back()].encoding.bits == 16;
    if (!reading.keeps_channels) return kept;

    if (parts_.size() > 1) kept->file = file_;
    const Rect& window = part.frame.data_window;
    // The composite is written as R, G and B. It replaces the plate's layer, unless it displaces another.
    const bool displaces = kept->header.channels().findChannel("R") != nullptr &&
                           part.channels[reading.plate_channels.front()].name != "R";
    for (std::size_t c = 0; c < part.channels.size() && !part.deep; ++c) {
      if (!displaces && std::ranges::count(reading.plate_channels, c) > 0) continue;
      const Imf::Channel& channel = kept->header.channels()[part.channels[c].name];
      kept->planes.push_back({part.channels[c].name, channel,
                              FrameVector<char>(sample_bytes(channel.type) * window.width * window.height)});
    }
    return kept;
  }

  std::shared_ptr<Imf::MultiPartInputFile> file_;
  std::vector<Part> parts_;
};

}  // namespace

Imf::Slice slice_of(const Passthrough::Plane& plane, const Imath::Box2i& window) {
  const Imf::Channel& channel = plane.channel;
  const std::size_t bytes = sample_bytes(channel.type);
  return Imf::Slice::Make(channel.type, plane.bytes.data(), window, bytes, bytes * (window.size().x + 1),
                          channel.xSampling, channel.ySampling);
}

std::unique_ptr<Reader> open_exr(const std::filesystem::path& path, Format /*format*/) {
  return std::make_unique<ExrReader>(path);
}

}  // namespace tyndall::io
