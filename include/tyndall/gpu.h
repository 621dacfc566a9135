// For callers that keep pictures on a CUDA card, and have no CUDA code of their own.
#pragma once

#include <memory>

#include "tyndall/error.h"
#include "tyndall/image.h"

namespace tyndall {

// There is no card to use, its memory ran out, or it failed.
class GpuError : public Error {
 public:
  using Error::Error;
};

// Packed pixels in the memory of the calling thread's current card.
class GpuImage {
 public:
  GpuImage() = default;
  // Its pixels are not set.
  GpuImage(int width, int height, int channels);
  explicit GpuImage(const ImageView& host);

  [[nodiscard]] const MutableImageView& view() const { return view_; }
  // `host` is the same size, with at least as many channels.
  void download(const MutableImageView& host) const;

 private:
  std::shared_ptr<void> memory_;
  MutableImageView view_;
};

}  // namespace tyndall
