#include "io/image/output.h"

#include <fmt/format.h>

#include <deque>

#include "io/files.h"
#include "io/frames.h"
#include "io/image/codec.h"
#include "io/image/color.h"
#include "io/image/views.h"
#include "io/text.h"
#include "tyndall/error.h"

namespace tyndall::io {
namespace {

Encoding choose_encoding(Format format, const Encoding& source, const Transfer& transfer) {
  const bool same = format == source.format && !source.floating;
  const int whole_bytes = !source.floating && source.bits > 8 ? 16 : 8;
  switch (format) {
    case Format::exr: return {.bits = source.floating && source.bits == 16 ? 16 : 32};
    case Format::png: return {format, whole_bytes, false, transfer, true};
    case Format::jpeg: return {format, 8, false, transfer};
    case Format::dpx: return same ? source : Encoding{format, 10, false, {Curve::log}};
    case Format::tga: return {format, 8, false, transfer, true};
    case Format::tiff: break;
  }
  return source.floating ? Encoding{format} : Encoding{format, whole_bytes, false, transfer, source.straight_alpha};
}

void write(const std::filesystem::path& path, const Image& image, std::span<const Layer> layers, Format format,
           const OutputOptions& options) {
  const Encoding encoding = choose_encoding(format, image.encoding, choose_transfer(format, image.encoding, options));
  const Codec& codec = codec_for(format);
  if (format == Format::exr) {
    codec.write(path, image, encoding, layers);
    return;
  }
  // Only EXR keeps windows. The other formats get the picture as a viewer shows it.
  Image picture = crop_to_display_window(image);
  if (!encoding.floating) {
    change_primaries(picture, encoding.transfer.needs_config() ? default_primaries() : kRec709);
    encode_color(picture, encoding);
  }
  codec.write(path, picture, encoding, {});
}

}  // namespace

// A plate that was made for a display already gets no second view, unless one is asked for.
Transfer choose_transfer(Format format, const Encoding& source, const OutputOptions& options) {
  Transfer view = {.curve = Curve::view, .name = options.view, .display = options.display};
  if (!options.view.empty() || !options.display.empty()) return view;
  if (format == source.format && !source.floating) return source.transfer;
  const Curve curve = source.transfer.curve;
  const bool of_scene = source.floating || curve == Curve::log || curve == Curve::named;
  return of_scene && has_config() ? view : Transfer{Curve::srgb};
}

void check_outputs(std::span<const std::filesystem::path> targets, std::span<const std::filesystem::path> inputs) {
  for (const std::filesystem::path& target : targets) {
    format_of(target);
    check_writable(target);
    for (const std::filesystem::path& input : inputs) {
      if (std::error_code absent; std::filesystem::equivalent(target, input, absent) || is_frame_of(input, target)) {
        throw Error(fmt::format("cannot write {}: it is an input of this shot; choose another name", target.string()));
      }
    }
  }
}

void write_outputs(std::span<const std::filesystem::path> targets, const Image& image, std::span<const Layer> layers,
                   const OutputOptions& options) {
  std::deque<StagedFile> staged;
  for (const std::filesystem::path& target : targets) {
    const Format format = format_of(target);
    try {
      write(staged.emplace_back(target).path(), image, layers, format, options);
    } catch (const std::exception& cause) {
      const bool has_remedy = dynamic_cast<const Error*>(&cause) != nullptr;
      throw Error(fmt::format("cannot write {}: {}{}", target.string(), first_line(cause.what()),
                              has_remedy ? "" : "; check the folder's free space and permissions"));
    }
  }
  for (const StagedFile& file : staged) file.commit();
}

}  // namespace tyndall::io
