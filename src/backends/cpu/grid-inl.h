// The CPU's loops over rows.
#if defined(TYNDALL_BACKENDS_CPU_GRID_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_BACKENDS_CPU_GRID_INL_H
#undef TYNDALL_BACKENDS_CPU_GRID_INL_H
#else
#define TYNDALL_BACKENDS_CPU_GRID_INL_H
#endif

#include <algorithm>

#include "backends/cpu/kernels.h"
#include "passes/passes-inl.h"

TYNDALL_KERNELS_BEGIN

template <class Pass>
HWY_NOINLINE void run_row_of(const Pass& pass, int y, int left, int right) {
  int x = left;
  for (; x + kLanes <= right; x += kLanes) run_pass(pass, {x, y, kLanes});
  if (x < right) run_pass(pass, {x, y, right - x});
}

// Channels that lie side by side are faster to fill or copy as they lie.
template <>
inline void run_row_of(const Transfer& pass, int y, int left, int right) {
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

// By index, as a visitor would be compiled for no vector target in particular.
template <std::size_t Index = 0>
void run_row(const GridPass& pass, int y, int left, int right) {
  if (pass.index() == Index) return run_row_of(std::get<Index>(pass), y, left, right);
  if constexpr (Index + 1 < std::variant_size_v<GridPass>) run_row<Index + 1>(pass, y, left, right);
}

TYNDALL_KERNELS_END

#endif
