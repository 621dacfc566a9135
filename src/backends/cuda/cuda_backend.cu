#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <vector>

#include "backends/cuda/slices.cuh"

namespace tyndall::cuda {

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or it would be reported again, for a call that did not fail.
  switch (status) {
    case cudaErrorMemoryAllocation: throw GpuError("the GPU is out of memory; free some, or render on the CPU");
    case cudaErrorNoDevice: throw GpuError("no CUDA card was found; render on the CPU");
    case cudaErrorInsufficientDriver:
      throw GpuError("there is no NVIDIA driver, or it is older than CUDA " + std::to_string(CUDART_VERSION / 1000) +
                     " needs; install one, or render on the CPU");
    case cudaErrorNoKernelImageForDevice:
      throw GpuError("this build has no code for the CUDA card here; use Turing or later, or render on the CPU");
    default: throw GpuError(std::string("CUDA failed: ") + cudaGetErrorString(status) + "; try the CPU");
  }
}

namespace {

class CudaBackend final : public Gpu {
 public:
  void use_stream(void* stream) override { stream_ = static_cast<cudaStream_t>(stream); }

  void copy(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch, std::size_t row_bytes,
            std::size_t rows) override {
    check(rows == 1 ? cudaMemcpyAsync(to, from, row_bytes, cudaMemcpyDefault, stream_)
                    : cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, cudaMemcpyDefault, stream_));
  }

  void wait() override { check(cudaStreamSynchronize(stream_)); }

  float* reserve(Store store, std::size_t floats) override {
    return stores_[static_cast<std::size_t>(store)].reserve(floats);
  }

  int* make_counters(std::size_t count) override {
    counts_.resize(count);
    check(cudaMemsetAsync(counters_.reserve(count), 0, count * sizeof(int), stream_));
    return counters_.data();
  }

  std::span<const int> read_counters() override {
    copy(counts_.data(), 0, counters_.data(), 0, counts_.size() * sizeof(int), 1);
    wait();
    return counts_;
  }

  void run(const GridPass& pass, const Rect& grid) override { run_on_grid(stream_, pass, grid); }

  void load_depths(const DepthImage& source, std::span<const DepthSample> samples) override {
    rays_ = {TileGrid(source.image.width, source.image.height)};
    rays_.pixels = rays_.grid.count() * kTilePixels;
    rays_.count = rays_.pixels + static_cast<int>(samples.size());
    rays_.depths = depths_.reserve(rays_.count);
    if (!samples.empty()) {
      std::vector<DepthSample> sorted(samples.begin(), samples.end());
      std::stable_sort(sorted.begin(), sorted.end(), [](const DepthSample& a, const DepthSample& b) {
        return std::tie(a.y, a.x) < std::tie(b.y, b.x);
      });
      rays_.samples = samples_.reserve(sorted.size());
      rays_.sample_light = sample_light_.reserve(3 * sorted.size());
      copy(samples_.data(), 0, sorted.data(), 0, samples.size_bytes(), 1);
    }
    decode_rays(stream_, source, rays_);
  }

  void add_beam(const Beam& beam, const Settings& settings, const MutableImageView& image,
                const Rect& region) override {
    const Target target{image, region};
    if (uses_slices(settings, beam)) {
      slices_.add_beam(stream_, beam, rays_, target);
    } else {
      shade_each_ray(stream_, beam, settings, rays_, target, nullptr, rays_.count);
    }
    add_samples(stream_, rays_, target);
  }

 private:
  cudaStream_t stream_ = nullptr;
  std::array<DeviceBuffer<float>, static_cast<std::size_t>(Store::count)> stores_;
  DeviceBuffer<int> counters_;
  std::vector<int> counts_;
  DeviceBuffer<float> depths_, sample_light_;
  DeviceBuffer<DepthSample> samples_;
  Rays rays_;
  Slices slices_;
};

}  // namespace
}  // namespace tyndall::cuda

namespace tyndall {

std::unique_ptr<Gpu> open_gpu() { return std::make_unique<cuda::CudaBackend>(); }

void* allocate_on_gpu(std::size_t bytes) {
  void* memory = nullptr;
  cuda::check(cudaMalloc(&memory, bytes));
  return memory;
}

void free_on_gpu(void* memory) { cudaFree(memory); }

}  // namespace tyndall
