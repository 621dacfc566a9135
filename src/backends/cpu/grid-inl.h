// The CPU's loops over rows.
#if defined(TYNDALL_BACKENDS_CPU_GRID_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_BACKENDS_CPU_GRID_INL_H
#undef TYNDALL_BACKENDS_CPU_GRID_INL_H
#else
#define TYNDALL_BACKENDS_CPU_GRID_INL_H
#endif

#include <algorithm>
#include <cmath>  // for the kernels below, as Highway 1.4 no longer includes it

#include "backends/cpu/kernels.h"
#include "passes/pixels-inl.h"

TYNDALL_KERNELS_BEGIN

template <class Pass>
HWY_NOINLINE void run_row_of(const Pass& pass, int y, int left, int right) {
  int x = left;
  for (; x + kLanes <= right; x += kLanes) run_pass(pass, Run{x, y, kLanes});
  if (x < right) run_pass(pass, Run{x, y, right - x});
}

// Each is in its method's own source file.
void run_row_of(const RadialPass* pass, int y, int left, int right);
void run_row_of(const BillboardPass* pass, int y, int left, int right);
void run_row_of(const VolumePass* pass, int y, int left, int right);

// By index, as a visitor would be compiled for no vector target in particular.
template <class Variant, std::size_t Index = 0>
void run_row(const Variant& pass, int y, int left, int right) {
  if (pass.index() == Index) return run_row_of(std::get<Index>(pass), y, left, right);
  if constexpr (Index + 1 < std::variant_size_v<Variant>) run_row<Variant, Index + 1>(pass, y, left, right);
}

TYNDALL_KERNELS_END

#endif
