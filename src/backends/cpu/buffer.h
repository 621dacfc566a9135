#pragma once

#include <hwy/aligned_allocator.h>

#include <cstddef>
#include <new>

#include "backends/cpu/huge_pages.h"

namespace tyndall {

// Aligned working memory that only grows, so that later renders pay for no page faults.
template <class T>
class Buffer {
 public:
  // Room for `count` values and a vector more. What it held before is lost.
  T* reserve(std::size_t count) {
    constexpr std::size_t kSlack = 64;
    if (count > capacity_ || !values_) {
      values_.reset();
      capacity_ = count + count / 8;
      values_ = hwy::AllocateAligned<T>(capacity_ + kSlack);
      if (!values_) throw std::bad_alloc();
      prefer_huge_pages(values_.get(), capacity_ * sizeof(T));
    }
    return values_.get();
  }

  [[nodiscard]] T* data() const { return values_.get(); }
  T& operator[](std::size_t index) const { return values_[index]; }

 private:
  hwy::AlignedFreeUniquePtr<T[]> values_;
  std::size_t capacity_ = 0;
};

}  // namespace tyndall
