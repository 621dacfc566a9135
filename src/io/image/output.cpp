#include "io/image/output.h"

#include <fmt/format.h>

#include <deque>

#include "io/files.h"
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
  Encoding encoding = choose_encoding(format, image.encoding, choose_transfer(format, image.encoding, options));
  // The plate's profile is true of codes that mean what its own did.
  const bool same_codes = !encoding.floating && encoding.transfer.curve == image.encoding.transfer.curve;
  if (same_codes && image.primaries == kRec709) encoding.profile = image.encoding.profile;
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

void check_outputs(std::span<const std::filesystem::path> targets, Originals& inputs) {
  for (const std::filesystem::path& target : targets) {
    format_of(target);
    check_writable(target);
    inputs.protect_from(target);
  }
}

void write_outputs(std::span<const std::filesystem::path> targets, const Image& image, std::span<const Layer> layers,
                   const OutputOptions& options) {
  std::deque<StagedFile> staged;
  for (const std::filesystem::path& target : targets) {
    const Format format = format_of(target);
    const StagedFile& file = staged.emplace_back(target);
    try {
      write(file.path(), image, layers, format, options);
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const Error& cause) {
      throw Error(fmt::format("cannot write {}: {}", target.string(), first_line(cause.what())));
    } catch (const std::exception& cause) {
      // OpenEXR starts with the staged name, which means nothing to the user.
      std::string_view words = first_line(cause.what());
      if (const std::size_t end = words.rfind("\". "); end != std::string_view::npos) words.remove_prefix(end + 3);
      fail_to_write(target, words.substr(0, words.find_last_not_of('.') + 1));
    }
  }
  for (const StagedFile& file : staged) file.commit();
}

}  // namespace tyndall::io
