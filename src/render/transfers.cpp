#include "render/transfers.h"

#include <algorithm>
#include <vector>

namespace tyndall {
namespace {

// Whether CUDA can copy its rows as they lie.
bool has_packed_rows(const ImageView& image, int channels) {
  return image.pixel_stride == channels && image.row_stride >= image.pixel_stride * image.width;
}

void copy_rows(void* stream, const ImageView& from, const MutableImageView& to, const Rect& region) {
  copy_on_gpu(stream, to.at(region.x, region.y), to.row_stride * sizeof(float), from.at(region.x, region.y),
              from.row_stride * sizeof(float), sizeof(float) * to.pixel_stride * region.width, region.height);
}

void repack(const ImageView& from, const MutableImageView& to, int channels, const Rect& region) {
  for (int y = region.y; y < region.y + region.height; ++y) {
    for (int x = region.x; x < region.x + region.width; ++x) std::copy_n(from.at(x, y), channels, to.at(x, y));
  }
}

}  // namespace

void upload_pixels(void* stream, const ImageView& host, const MutableImageView& packed) {
  const Rect whole{0, 0, host.width, host.height};
  if (has_packed_rows(host, packed.channels)) return copy_rows(stream, host, packed, whole);
  std::vector<float> pixels(packed.row_stride * packed.height);
  const MutableImageView staged{pixels.data(), packed.width, packed.height, packed.channels};
  repack(host, staged, packed.channels, whole);
  copy_rows(stream, staged.read_only(), packed, whole);
}

void download_pixels(void* stream, const ImageView& packed, const MutableImageView& host, const Rect& region) {
  if (has_packed_rows(host.read_only(), packed.channels)) return copy_rows(stream, packed, host, region);
  std::vector<float> pixels(packed.row_stride * packed.height);
  const MutableImageView staged{pixels.data(), packed.width, packed.height, packed.channels};
  copy_rows(stream, packed, staged, region);
  repack(staged.read_only(), host, packed.channels, region);
}

GpuImage::GpuImage(int width, int height, int channels) {
  if (std::min({width, height, channels}) < 1)
    throw Error("an image needs a width, a height and channels of at least 1");
  memory_.reset(allocate_on_gpu(sizeof(float) * width * height * channels), free_on_gpu);
  view_ = {static_cast<float*>(memory_.get()), width, height, channels};
  view_.on_gpu = true;
}

GpuImage::GpuImage(const ImageView& host) : GpuImage(host.width, host.height, host.channels) {
  upload_pixels(nullptr, host, view_);
}

void GpuImage::download(const MutableImageView& host) const {
  if (host.width != view_.width || host.height != view_.height || host.channels < view_.channels) {
    throw Error("an image can be downloaded only into one of its own size");
  }
  download_pixels(nullptr, view_.read_only(), host, {0, 0, host.width, host.height});
}

}  // namespace tyndall
