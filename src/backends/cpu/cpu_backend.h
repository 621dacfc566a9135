#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "backends/cpu/kernels.h"
#include "backends/cpu/maps.h"
#include "backends/cpu/patches.h"
#include "tyndall/renderer.h"

namespace tyndall {

class CpuBackend {
 public:
  // Adds each light of a valid scene to `output`. The job's region and parallel_for are set.
  Report add_light(const Scene& scene, const Settings& settings, const MutableImageView& output, const Job& job,
                   const Kernels& kernels);

 private:
  std::size_t load_depths(const Scene& scene, const Job& job, const Kernels& kernels, LightTask& task);
  void shade_light(const Job& job, const Kernels& kernels, LightTask& task);

  // The caller's threads have no numbers, so each patch borrows its working memory.
  std::unique_ptr<Scratch> borrow_scratch();
  void return_scratch(std::unique_ptr<Scratch> scratch);

  Buffer<float> depths_, deepest_;
  Buffer<int> patch_of_tile_;
  Maps maps_;
  Patches patches_;
  std::mutex scratch_mutex_;
  std::vector<std::unique_ptr<Scratch>> idle_scratch_;
};

}  // namespace tyndall
