// In place of the CUDA back end, in a build without it.
#include "backends/cuda/gpu.h"

namespace tyndall {
namespace {

constexpr const char* kAbsent = "this build has no CUDA back end; put nvcc on the PATH and build again, or use the CPU";

}  // namespace

std::unique_ptr<Gpu> open_gpu() { throw GpuError(kAbsent); }
void copy_on_gpu(void* /*stream*/, void* /*to*/, std::size_t /*to_pitch*/, const void* /*from*/,
                 std::size_t /*from_pitch*/, std::size_t /*row_bytes*/, std::size_t /*rows*/) {
  throw GpuError(kAbsent);
}
void* allocate_on_gpu(std::size_t /*bytes*/) { throw GpuError(kAbsent); }
void free_on_gpu(void* /*memory*/) {}

}  // namespace tyndall
