#pragma once

#include <cstddef>

#include "backends/cpu/kernels.h"
#include "tyndall/renderer.h"

namespace tyndall {

// The memory behind one beam's shadow map and cookie. Loading another beam's ends the use of the last.
class Maps {
 public:
  // Returns how many texels were NaN.
  std::size_t load_shadow(const Kernels& kernels, const ParallelFor& parallel_for, const Light& light, Beam& beam);
  void load_cookie(const Kernels& kernels, const ParallelFor& parallel_for, const Cookie& cookie, Beam& beam);

 private:
  Buffer<float> shadow_, pyramid_, cookie_;
};

}  // namespace tyndall
