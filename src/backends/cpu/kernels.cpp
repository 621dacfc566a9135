// Compiles the kernels once for each vector target.
#include "backends/cpu/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/kernels.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/grid-inl.h"
#include "backends/cpu/patch-inl.h"

TYNDALL_KERNELS_BEGIN

Kernels kernels() { return {hwy::TargetName(HWY_TARGET), run_row<>, assign_tiles, mean_light, shade_patch}; }

TYNDALL_KERNELS_END

#if HWY_ONCE

namespace tyndall {

HWY_EXPORT(kernels);

std::vector<Kernels> supported_kernels() {
  // Highway's own dispatch keeps its choice in a global. A choice of our own lets each render name its target.
  std::vector<Kernels> supported;
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
#if HWY_TARGETS == HWY_STATIC_TARGET
    static_cast<void>(target);
    supported.push_back(HWY_STATIC_DISPATCH(kernels)());
#else
    hwy::ChosenTarget choice;
    choice.Update(target);
    supported.push_back(HWY_DISPATCH_TABLE(kernels)[choice.GetIndex()]());
#endif
  }
  return supported;
}

}  // namespace tyndall

#endif
