#include "io/image/image_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "io/files.h"
#include "io/image/color.h"
#include "io/limits.h"
#include "io/text.h"
#include "io/threads.h"

namespace tyndall::io {
namespace {

class MemoryReader final : public Reader {
 public:
  explicit MemoryReader(const LentImage& lent)
      : pixels_(lent.pixels), frame_(lent.frame.value_or(plain_frame(pixels_.width, pixels_.height))) {}

  [[nodiscard]] std::vector<Part> parts() const override {
    Part part{"", frame_, {}};
    const std::string_view names = pixels_.channels < 3 ? "YA" : "RGBA";
    for (const char name : names.substr(0, pixels_.channels)) part.channels.push_back({std::string(1, name), {}});
    return {part};
  }

  void read(const Reading& reading) override {
    check_on_cpu(pixels_);
    for (const auto& [channel, target] : reading.slices) copy_channel(pixels_, static_cast<int>(channel), target);
  }

 private:
  ImageView pixels_;
  Frame frame_;
};

}  // namespace

ImageFile::ImageFile(std::filesystem::path path) : path_(std::move(path)) {
  check_readable(path_);
  const Format format = format_of(path_);
  try {
    reader_ = codec_for(format).open(path_, format);
    parts_ = reader_->parts();
  } catch (const std::exception& cause) {
    fail_to_read(cause);
  }
  for (const Part& part : parts_) attributes_.insert(part.attributes.begin(), part.attributes.end());
}

ImageFile::ImageFile(std::filesystem::path name, const LentImage& lent)
    : path_(std::move(name)),
      lent_(lent.pixels),
      reader_(std::make_unique<MemoryReader>(lent)),
      parts_(reader_->parts()) {}

Selection ImageFile::color(const std::string& layer) const {
  Selection selection = select_color(parts_, layer, path_.string());
  check_size(selection.part);
  return selection;
}

Selection ImageFile::depth(const std::string& channel, bool position) const {
  Selection selection = (position ? select_position : select_depth)(parts_, channel, path_.string());
  check_size(selection.part);
  return selection;
}

DepthReading ImageFile::kind_of(const Selection& depth) const {
  const Part& part = parts_[depth.part];
  if (!lent_.empty() && depth.channels.size() == 1) return {};
  if (part.deep && writer_of(attributes_) != Writer::vray) return {};
  return read_depth_kind(attributes_, part.channels[depth.channels.front()], depth.channels.size() == 3);
}

Image ImageFile::describe(const Selection& color, const ColorChoice& choice) const {
  const Part& part = parts_[color.part];
  Image image;
  image.frame = part.frame;
  image.encoding = part.channels[color.channels.front()].encoding;
  image.primaries = image.encoding.floating ? labelled_primaries(attributes_) : kRec709;
  if (choice.curve) image.encoding.transfer = {*choice.curve};
  if (choice.space.empty()) return image;

  image.primaries = primaries_named(choice.space);
  if (image.primaries) {
    image.encoding.transfer = {choice.curve.value_or(Curve::linear)};
  } else {
    image.encoding.transfer = {.curve = Curve::named, .name = choice.space};
    image.primaries = default_primaries();
  }
  return image;
}

void ImageFile::request_color(Image& target, const Selection& color, const ColorChoice& choice) {
  const Image described = describe(color, choice);
  target = described;
  if (described.encoding.transfer.curve == Curve::linear && lend(target, color)) return;
  target = Image(described.frame, static_cast<int>(color.channels.size()));
  target.encoding = described.encoding;
  target.primaries = described.primaries;
  requests_.push_back({color, &target, true});
}

void ImageFile::request_depth(Image& target, const Selection& depth) {
  const Part& part = parts_[depth.part];
  if (lend(target, depth)) return;
  target = Image(part.frame, static_cast<int>(depth.channels.size()));
  target.encoding = part.channels[depth.channels.front()].encoding;
  requests_.push_back({depth, &target, false});
}

bool ImageFile::lend(Image& target, const Selection& selection) const {
  const std::vector<std::size_t>& channels = selection.channels;
  const auto apart = [](std::size_t a, std::size_t b) { return b != a + 1; };
  if (lent_.empty() || std::ranges::adjacent_find(channels, apart) != channels.end()) return false;
  target.frame = parts_.front().frame;
  target.lent = lent_;
  target.lent.data += channels.front();
  target.channels = target.lent.channels = static_cast<int>(channels.size());
  return true;
}

void ImageFile::request_passthrough(Image& target, const Selection& color, bool channels) {
  if (!lent_.empty()) return;
  passthrough_ = {.part = color.part, .plate = &target, .plate_channels = color.channels, .keeps_channels = channels};
}

void ImageFile::decode() {
  const Reading passthrough = std::exchange(passthrough_, {});
  for (std::size_t part = 0; part < parts_.size(); ++part)
    decode_part(part == passthrough.part ? passthrough : Reading{part});
  for (const auto& [selection, target, is_color] : std::exchange(requests_, {})) {
    if (is_color) decode_color(*target);
    if (target->channels == 1) mark_sky(*target);
  }
}

void ImageFile::decode_part(Reading reading) {
  std::vector<Slice>& slices = reading.slices;
  std::vector<Slice> repeats;
  for (const auto& [selection, target, is_color] : requests_) {
    if (selection.part != reading.part) continue;
    if (reading.samples == nullptr && parts_[reading.part].channels[selection.channels.front()].name == "Z") {
      reading.samples = &target->samples;
    }
    MutableImageView view = target->mutable_view();
    for (const std::size_t channel : selection.channels) {
      const bool seen = std::ranges::find(slices, channel, &Slice::channel) != slices.end();
      (seen ? repeats : slices).push_back({channel, view});
      ++view.data;
    }
  }
  if (slices.empty() && reading.plate == nullptr) return;

  try {
    reader_->read(reading);
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& cause) {
    fail_to_read(cause);
  }
  for (const auto& [channel, target] : repeats) {
    copy_channel(std::ranges::find(slices, channel, &Slice::channel)->target.read_only(), 0, target);
  }
}

void ImageFile::mark_sky(Image& depth) const {
  const bool half = depth.encoding.floating && depth.encoding.bits == 16;
  const auto far_clip = static_cast<float>(number_of(attributes_, "arnold/camera/far_clip").value_or(0));
  if (!half && far_clip == 0) return;
  const auto is_sky = [&](float x) { return (half && x == kHalfMax) || (far_clip > 0 && x == far_clip); };
  const MutableImageView view = depth.mutable_view();
  for_each_band(view.height, [&](int first, int last) {
    std::replace_if(view.at(0, first), view.at(0, last), is_sky, std::numeric_limits<float>::infinity());
  });
}

// Before any memory is set aside on a header's word.
void ImageFile::check_size(std::size_t part) const {
  const auto& [stored, shown, aspect] = parts_[part].frame;
  try {
    check_picture_size(shown.width, shown.height);
    if (check_picture_size(stored.width, stored.height) && lent_.empty() && !reader_->could_hold(path_, part))
      refuse_hollow_picture(stored.width, stored.height);
  } catch (const Error& cause) {
    fail_to_read(cause);
  }
}

// Our own errors carry their remedy. A library's are given one.
void ImageFile::fail_to_read(const std::exception& cause) const {
  if (dynamic_cast<const Error*>(&cause) != nullptr) {
    throw Error(fmt::format("cannot read {}: {}", path_.string(), cause.what()));
  }
  throw Error(fmt::format("{} is truncated, damaged or not a {} file; render or copy it again ({})", path_.string(),
                          path_.extension().string(), first_line(cause.what())));
}

}  // namespace tyndall::io
