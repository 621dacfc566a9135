#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <new>
#include <vector>

#include "backends/cpu/huge_pages.h"

namespace tyndall::io {

// Memory for whole frames. It is not cleared, comes in huge pages, and goes straight back to the system, where the
// heap would let the frames of a long sequence fragment it.
template <class T>
struct FrameAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming): the standard's name.

  FrameAllocator() = default;
  template <class Other>
  explicit FrameAllocator(const FrameAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    void* memory = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();  // NOLINT(performance-no-int-to-ptr)
    prefer_huge_pages(memory, count * sizeof(T));
    return static_cast<T*>(memory);
  }
  void deallocate(T* memory, std::size_t count) { munmap(memory, count * sizeof(T)); }
  void construct(T* /*place*/) {}
  bool operator==(const FrameAllocator&) const = default;
};

template <class T>
using FrameVector = std::vector<T, FrameAllocator<T>>;

}  // namespace tyndall::io
