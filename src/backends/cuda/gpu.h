// The CUDA back end, as code that is not compiled by nvcc sees it.
#pragma once

#include <memory>

#include "backends/backend.h"
#include "tyndall/gpu.h"

namespace tyndall {

// Every call throws GpuError if the card fails it.
class Gpu : public Backend {
 public:
  // For the work that follows. Null is CUDA's default stream.
  virtual void use_stream(void* stream) = 0;
};

// The calling thread's current card. Throws GpuError, which says why, if there is none to use.
std::unique_ptr<Gpu> open_gpu();

// Between any two memories, after the work already on a stream, and done when it returns. Pitches are in bytes.
void copy_on_gpu(void* stream, void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                 std::size_t row_bytes, std::size_t rows);

void* allocate_on_gpu(std::size_t bytes);
void free_on_gpu(void* memory);

}  // namespace tyndall
