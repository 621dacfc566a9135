#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "backends/cpu/huge_pages.h"
#include "tyndall/image.h"

namespace tyndall {

// A new one for each image that is finished, since a later image may have the same address.
inline std::uint64_t next_version() {
  static std::atomic<std::uint64_t> versions = 0;
  return ++versions;
}

// Pixels that were made here. Moving it keeps its views valid.
class Bitmap {
 public:
  Bitmap() = default;
  Bitmap(int width, int height, int channels, float value) : size_{nullptr, width, height, channels} {
    const std::size_t count = std::size_t{1} * width * height * channels;
    values_.reserve(count);
    prefer_huge_pages(values_.data(), count * sizeof(float));
    values_.assign(count, value);
    size_.version = next_version();
  }

  [[nodiscard]] MutableImageView pixels() {
    MutableImageView view = size_;
    view.data = values_.empty() ? nullptr : values_.data();
    return view;
  }
  [[nodiscard]] ImageView view() const {
    ImageView view = size_.read_only();
    view.data = values_.empty() ? nullptr : values_.data();
    return view;
  }

 private:
  std::vector<float> values_;
  MutableImageView size_;
};

}  // namespace tyndall
