// What an EXR's header claims. OpenEXR's own classes set memory aside on its word.
#include <openexr.h>

#include <array>
#include <fstream>

#include "io/image/exr.h"
#include "io/limits.h"

namespace tyndall::io {

void check_exr_headers(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  const auto take = [&] {
    std::array<unsigned char, 4> bytes{};
    file.read(reinterpret_cast<char*>(bytes.data()), bytes.size());
    return std::int64_t{bytes[0] | bytes[1] << 8 | bytes[2] << 16 | bytes[3] << 24};
  };
  const auto take_name = [&] {
    std::array<char, 256> name{};
    file.getline(name.data(), name.size(), '\0');
    return std::string(name.data());
  };
  constexpr int kMagic = 20000630;
  constexpr int kMultipart = 0x1000;
  if (take() != kMagic) return;
  const bool multipart = (take() & kMultipart) != 0;
  const auto length = static_cast<std::int64_t>(std::filesystem::file_size(path));

  // An attribute is a name, a type, a size and a value. An empty name ends a header, and an empty header the last.
  for (std::string name = take_name(); file && !name.empty();) {
    take_name();
    const std::int64_t size = take();
    const std::int64_t end = file.tellg() + size;
    if (size < 0 || end > length) throw std::runtime_error("its header is longer than the file");
    if (name == "dataWindow" || name == "displayWindow") {
      const std::array box = {take(), take(), take(), take()};
      if (file) check_picture_size(box[2] - box[0] + 1, box[3] - box[1] + 1);
    }
    if (name == "tiles") {
      if (std::ranges::max({take() & UINT32_MAX, take() & UINT32_MAX}) > kMaxImageSide)
        throw std::runtime_error("its tiles are larger than any picture");
    }
    file.seekg(end);
    name = take_name();
    if (name.empty() && multipart) name = take_name();
  }
}

bool has_last_chunk(const std::filesystem::path& path, int part, const Rect& window) {
  exr_context_initializer_t options = EXR_DEFAULT_CONTEXT_INITIALIZER;
  options.error_handler_fn = [](exr_const_context_t, exr_result_t, const char*) {};
  exr_context_t file = nullptr;
  // This reader is stricter than the one that decodes, which has taken the header.
  if (exr_start_read(&file, path.c_str(), &options) != EXR_ERR_SUCCESS) return true;
  exr_chunk_info_t chunk{};
  std::int32_t width = 0;
  std::int32_t height = 0;
  const exr_result_t result =
      exr_get_tile_sizes(file, part, 0, 0, &width, &height) == EXR_ERR_SUCCESS
          ? exr_read_tile_chunk_info(file, part, (window.width - 1) / width, (window.height - 1) / height, 0, 0, &chunk)
          : exr_read_scanline_chunk_info(file, part, window.y + window.height - 1, &chunk);
  exr_finish(&file);
  return result == EXR_ERR_SUCCESS;
}

}  // namespace tyndall::io
