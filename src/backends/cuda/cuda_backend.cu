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

std::size_t memory_of_card() {
  std::size_t free = 0;
  std::size_t whole = 0;
  check(cudaMemGetInfo(&free, &whole));
  return whole;
}

class CudaBackend final : public Gpu {
 public:
  void use_stream(void* stream) override { stream_ = static_cast<cudaStream_t>(stream); }

  float* reserve(Store store, std::size_t floats) override {
    return stores_[static_cast<std::size_t>(store)].reserve(floats);
  }

  void upload(float* to, std::span<const float> values) override {
    copy_on_gpu(stream_, to, 0, values.data(), 0, values.size_bytes(), 1);
  }

  int* make_counters(std::size_t count) override {
    counts_.resize(count);
    check(cudaMemsetAsync(counters_.reserve(count), 0, count * sizeof(int), stream_));
    return counters_.data();
  }

  std::span<const int> read_counters() override {
    copy_on_gpu(stream_, counts_.data(), 0, counters_.data(), 0, counts_.size() * sizeof(int), 1);
    return counts_;
  }

  void run(const GridPass& pass, const Rect& grid) override { run_on_grid(stream_, pass, grid); }

  void add_beam(const Beam& beam, const Settings& settings, const Rays& rays, const MutableImageView& image,
                const Rect& region) override {
    Target target{image, region, sample_light_.reserve(std::size_t{3} * rays.sample_count)};
    if (rays.sample_count > 0)
      check(cudaMemsetAsync(target.sample_light, 0, 3 * sizeof(float) * rays.sample_count, stream_));
    if (uses_slices(settings, beam)) {
      // A crew waits on its launches, of which the lattice makes twice as many, unless the frame is large.
      const bool waits_on_launches = in_crew_ && count_of(rays) < 4 << 20;
      target.lattice = {reserve(Store::lattice, Lattice::floats(rays.grid)), rays.grid,
                        !waits_on_launches && uses_lattice(settings, beam, rays.grid)};
      slices_.add_beam(stream_, beam, rays, target);
    } else {
      shade_each_ray(stream_, beam, settings, rays, target, nullptr, count_of(rays));
    }
    add_samples(stream_, rays, target);
  }

  // Each member holds about a hundred bytes for each ray, and together they may take a sixteenth of the card.
  [[nodiscard]] std::size_t crew_for(int rays) const override {
    return std::clamp<std::size_t>(card_bytes_ / 16 / 100 / rays, 1, 20);
  }

  void share(std::size_t count, const ParallelFor& threads, const CrewWork& work) override {
    while (crew_.size() + 1 < count) {
      CudaBackend& member = *crew_.emplace_back(std::make_unique<CudaBackend>());
      member.in_crew_ = true;
      member.own_stream_ = make_stream();
      member.stream_ = member.own_stream_.get();
    }
    int card = 0;
    check(cudaGetDevice(&card));
    check(cudaEventRecord(event_.get(), stream_));
    // The caller's threads may let no exception through.
    std::vector<std::exception_ptr> faults(count);
    in_crew_ = true;
    threads(count, [&](std::size_t index) {
      try {
        check(cudaSetDevice(card));
        if (index == 0) return work(*this, 0);
        CudaBackend& member = *crew_[index - 1];
        check(cudaStreamWaitEvent(member.stream_, event_.get()));
        work(member, index);
        check(cudaEventRecord(member.event_.get(), member.stream_));
      } catch (...) {
        faults[index] = std::current_exception();
      }
    });
    in_crew_ = false;
    for (std::size_t i = 0; i < count; ++i) {
      if (faults[i]) std::rethrow_exception(faults[i]);
      if (i > 0) check(cudaStreamWaitEvent(stream_, crew_[i - 1]->event_.get()));
    }
  }

 private:
  cudaStream_t stream_ = nullptr;
  Stream own_stream_{nullptr, cudaStreamDestroy};
  Event event_ = make_event();
  std::size_t card_bytes_ = memory_of_card();
  bool in_crew_ = false;
  std::vector<std::unique_ptr<CudaBackend>> crew_;
  std::array<DeviceBuffer<float>, static_cast<std::size_t>(Store::count)> stores_;
  DeviceBuffer<int> counters_;
  std::vector<int> counts_;
  DeviceBuffer<float> sample_light_;
  Slices slices_;
};

}  // namespace
}  // namespace tyndall::cuda

namespace tyndall {

std::unique_ptr<Gpu> open_gpu() { return std::make_unique<cuda::CudaBackend>(); }

void copy_on_gpu(void* stream, void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                 std::size_t row_bytes, std::size_t rows) {
  auto* const on = static_cast<cudaStream_t>(stream);
  cuda::check(rows == 1 ? cudaMemcpyAsync(to, from, row_bytes, cudaMemcpyDefault, on)
                        : cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, cudaMemcpyDefault, on));
  cuda::check(cudaStreamSynchronize(on));
}

void* allocate_on_gpu(std::size_t bytes) {
  void* memory = nullptr;
  cuda::check(cudaMalloc(&memory, bytes));
  return memory;
}

void free_on_gpu(void* memory) { cudaFree(memory); }

}  // namespace tyndall
