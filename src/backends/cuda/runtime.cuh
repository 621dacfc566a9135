// Errors, memory and launches.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>

#include "backends/cuda/gpu.h"
#include "lanes/lanes-inl.h"
#include "optics/beam.h"

namespace tyndall::cuda {

// Throws GpuError.
void check(cudaError_t status);

using Stream = std::unique_ptr<CUstream_st, cudaError_t (*)(cudaStream_t)>;
using Event = std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>;

inline Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

inline Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  return {event, cudaEventDestroy};
}

// Device memory that only grows.
template <class T>
class DeviceBuffer {
 public:
  // Room for `count` values and a few more. What it held before is lost.
  T* reserve(std::size_t count) {
    constexpr std::size_t kSlackBytes = 256;
    if (count > capacity_ || !memory_) {
      memory_.reset();
      memory_.reset(allocate_on_gpu((count + count / 8) * sizeof(T) + kSlackBytes));
      capacity_ = count + count / 8;
    }
    return data();
  }
  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }

 private:
  std::unique_ptr<void, void (*)(void*)> memory_{nullptr, free_on_gpu};
  std::size_t capacity_ = 0;
};

inline constexpr int kWarp = 32;
inline constexpr unsigned kWholeWarp = 0xFFFFFFFFU;
inline constexpr int kBlockThreads = 256;

// With at least `threads` threads, in whole warps.
template <int BlockThreads = kBlockThreads, class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), cudaStream_t stream, std::size_t threads, const Arguments&... arguments) {
  if (threads == 0) return;
  kernel<<<static_cast<unsigned>((threads + BlockThreads - 1) / BlockThreads), BlockThreads, 0, stream>>>(arguments...);
  check(cudaGetLastError());
}

TYNDALL_FN int thread_index() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }
TYNDALL_FN int warp_index() { return static_cast<int>(blockIdx.x * (blockDim.x / kWarp) + threadIdx.x / kWarp); }
TYNDALL_FN int warp_lane() { return static_cast<int>(threadIdx.x % kWarp); }

// Most beams use none of the dearer controls, or noise alone. Kernels compiled for those need far fewer registers.
inline bool is_plain_but_for_noise(const Beam& beam) {
  return !beam.air.varies && !beam.shaping.active && beam.holdout_softness == 0 &&
         beam.shadow.penumbra.layers == nullptr && !beam.shadow.layered && !beam.view.parallel &&
         beam.filter.texels == nullptr && beam.shadow.taps <= ShadowMap::kMostTaps;
}

inline bool is_plain(const Beam& beam) { return is_plain_but_for_noise(beam) && beam.air.noise_count == 0; }

template <bool Plain, bool Noisy = false>
TYNDALL_FN void assume_plain(const Beam& beam) {
  if constexpr (Plain) {
    __builtin_assume(!beam.air.varies);
    __builtin_assume(!beam.shaping.active);
    __builtin_assume(beam.holdout_softness == 0);
    __builtin_assume(beam.shadow.penumbra.layers == nullptr);
    __builtin_assume(!beam.shadow.layered);
    __builtin_assume(!beam.view.parallel);
    __builtin_assume(beam.filter.texels == nullptr);
    __builtin_assume(beam.shadow.taps <= ShadowMap::kMostTaps);
    if constexpr (!Noisy) __builtin_assume(beam.air.noise_count == 0);
  }
}

// Calls choose.operator()<Channels, Plain>() as suits a beam.
template <class Choose>
auto specialised(const Beam& beam, Choose choose) {
  if (beam.cookie.channels == 1)
    return is_plain(beam) ? choose.template operator()<1, true>() : choose.template operator()<1, false>();
  return is_plain(beam) ? choose.template operator()<3, true>() : choose.template operator()<3, false>();
}

}  // namespace tyndall::cuda
