// What the EXR reader and writer share.
#pragma once

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfMultiPartInputFile.h>

#include <mutex>

#include "io/image/codec.h"

namespace tyndall::io {

struct Passthrough {
  // A channel's samples, in its own type.
  struct Plane {
    std::string name;
    Imf::Channel channel;
    FrameVector<char> bytes;
  };

  Imf::Header header;
  std::optional<Primaries> primaries;  // as the file labels them
  bool alpha_is_half = false;
  std::vector<Plane> planes;
  std::shared_ptr<Imf::MultiPartInputFile> file;  // whose other parts are copied without being decoded; null for none
  int part = 0;
  mutable std::mutex copying{};  // frames that share a plate may be written at once
};

inline Imath::Box2i to_box(const Rect& r) { return {{r.x, r.y}, {r.x + r.width - 1, r.y + r.height - 1}}; }

Imf::Slice slice_of(const Passthrough::Plane& plane, const Imath::Box2i& window);

// Throws for a window that is too large, or an attribute that is longer than the file.
void check_exr_headers(const std::filesystem::path& path);
bool has_last_chunk(const std::filesystem::path& path, int part, const Rect& window);

std::unique_ptr<Reader> open_exr(const std::filesystem::path& path, Format format);

void write_exr_file(const std::filesystem::path& path, const Image& image, const Encoding& encoding,
                    std::span<const Layer> layers);

// Flattens a deep part into the reading's slices: its `Z` as the depth at which half of a pixel is covered, and every
// other channel composited front to back.
void read_deep(Imf::MultiPartInputFile& file, const Part& part, const Reading& reading);

}  // namespace tyndall::io
