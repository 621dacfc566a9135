#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <vector>

#include "backends/backend.h"
#include "backends/cpu/kernels.h"
#include "backends/cpu/patches.h"
#include "tyndall/renderer.h"

namespace tyndall {

class CpuBackend final : public Backend {
 public:
  // For the work that follows.
  void configure(const Kernels& kernels, ParallelFor parallel_for, const std::atomic<bool>* cancel);

  float* reserve(Store store, std::size_t floats) override;
  void upload(float* to, std::span<const float> values) override { std::ranges::copy(values, to); }
  int* make_counters(std::size_t count) override;
  std::span<const int> read_counters() override { return counters_; }
  void run(const GridPass& pass, const Rect& grid) override;
  void add_beam(const Beam& beam, const Settings& settings, const Rays& rays, const MutableImageView& target,
                const Rect& region) override;

 private:
  void assign_tiles(const Rings& rings);
  // They take the beam's progress from one share to another.
  void shade(std::span<const Patch> patches, double from, double to);

  // The caller's threads have no numbers, so each patch borrows its working memory.
  std::unique_ptr<Scratch> borrow_scratch();
  void return_scratch(std::unique_ptr<Scratch> scratch);

  Kernels kernels_{};
  ParallelFor parallel_for_;
  LightTask task_;

  std::array<Buffer<float>, static_cast<std::size_t>(Store::count)> stores_;
  std::vector<int> counters_;
  Patches patches_;
  std::mutex scratch_mutex_;
  std::vector<std::unique_ptr<Scratch>> idle_scratch_;
};

}  // namespace tyndall
