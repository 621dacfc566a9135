#include "io/image_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "io/color.h"
#include "io/files.h"
#include "io/text.h"
#include "tyndall/parameters.h"

namespace tyndall::io {

ImageFile::ImageFile(std::filesystem::path path) : path_(std::move(path)) {
  check_readable(path_);
  const Format format = format_of(path_);
  try {
    reader_ = codec_for(format).open(path_, format);
    parts_ = reader_->parts();
  } catch (const std::exception& cause) {
    fail_to_read(cause);
  }
}

Frame ImageFile::color_frame(const std::string& layer) const {
  const Selection selection = select_color(parts_, layer, path_.string());
  check_size(parts_[selection.part].frame);
  return parts_[selection.part].frame;
}

void ImageFile::request_color(Image& target, const std::string& layer, std::optional<Curve> curve) {
  request(target, select_color(parts_, layer, path_.string()));
  if (curve) target.encoding.transfer = {*curve};
}

void ImageFile::request_depth(Image& target, const std::string& channel) {
  request(target, select_depth(parts_, channel, path_.string()));
}

void ImageFile::request(Image& target, const Selection& selection) {
  const Part& part = parts_[selection.part];
  check_size(part.frame);
  target = Image(part.frame, static_cast<int>(selection.channels.size()));
  target.encoding = part.channels[selection.channels.front()].encoding;
  requests_.push_back({selection, &target});
}

void ImageFile::decode() {
  for (std::size_t part = 0; part < parts_.size(); ++part) decode_part(part);
  for (const Request& done : std::exchange(requests_, {})) {
    Image& image = *done.target;
    if (image.channels > 1) {
      decode_color(image);
    } else if (image.encoding.floating && image.encoding.bits == 16) {
      std::ranges::replace(image.pixels, kHalfMax, std::numeric_limits<float>::infinity());
    }
  }
}

void ImageFile::decode_part(std::size_t part) {
  std::vector<Slice> slices;
  std::vector<Slice> repeats;
  for (const auto& [selection, target] : requests_) {
    if (selection.part != part) continue;
    MutableImageView view = target->mutable_view();
    for (const std::size_t channel : selection.channels) {
      const bool seen = std::ranges::find(slices, channel, &Slice::channel) != slices.end();
      (seen ? repeats : slices).push_back({channel, view});
      ++view.data;
    }
  }
  if (slices.empty()) return;

  try {
    reader_->read(part, slices);
  } catch (const std::exception& cause) {
    fail_to_read(cause);
  }
  for (const auto& [channel, target] : repeats) {
    const MutableImageView& first = std::ranges::find(slices, channel, &Slice::channel)->target;
    copy_channel({first.data, first.width, first.height, first.channels}, 0, target);
  }
}

// Before any memory is set aside on a header's word.
void ImageFile::check_size(const Frame& frame) const {
  for (const Rect& window : {frame.data_window, frame.display_window}) {
    if (window.empty() || std::max(window.width, window.height) > kMaxImageSide) {
      throw Error(fmt::format("{} is {}x{}; each side must be 1 to {}", path_.string(), window.width, window.height,
                              kMaxImageSide));
    }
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
