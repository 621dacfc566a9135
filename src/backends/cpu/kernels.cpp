// Compiles the kernels once for each vector target.
#include "backends/cpu/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/kernels.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/grid-inl.h"
#include "backends/cpu/patch-inl.h"
#include "passes/passes-inl.h"

TYNDALL_KERNELS_BEGIN

// Channels that lie side by side are faster to fill or copy as they lie.
template <>
void run_row_of(const Transfer& pass, int y, int left, int right) {
  const MutableImageView& to = pass.to;
  const bool packed = !pass.adds && to.pixel_stride == to.channels;
  if (packed && pass.from.empty()) {
    std::fill(to.at(left, y), to.at(right, y), pass.value);
  } else if (packed && pass.from.pixel_stride == to.channels) {
    std::copy(pass.from.at(left, y), pass.from.at(right, y), to.at(left, y));
  } else {
    for (int x = left; x < right; x += kLanes) run_pass(pass, {x, y, std::min(kLanes, right - x)});
  }
}

Kernels kernels() { return {hwy::TargetName(HWY_TARGET), run_row<GridPass>, assign_tiles, mean_light, shade_patch}; }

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
