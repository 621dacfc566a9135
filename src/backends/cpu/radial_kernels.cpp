#include "methods/radial/passes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/radial_kernels.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/grid-inl.h"
#include "methods/radial/passes-inl.h"

TYNDALL_KERNELS_BEGIN

// One bundle, from end to end.
template <>
HWY_NOINLINE void run_row_of(const ScanFans& pass, int y, int /*left*/, int /*right*/) {
  int first = y * Fan::kBundle;
  const Fan* found = pass.sum.fans;
  for (; first >= found->rays; ++found) first -= found->rays;
  const Fan fan = *found;  // a copy, which no store can change
  Means means[Fan::kBundle / kLanes];
  for (Means& some : means) some = no_means();
  for (int block = 0; block < fan.blocks; ++block) {
    for (int i = 0; i < Fan::kBundle; i += kLanes) scan_block<true>(pass.sum, fan, block, first + i, means[i / kLanes]);
  }
}

void run_row_of(const RadialPass* pass, int y, int left, int right) { run_row(pass->step, y, left, right); }

TYNDALL_KERNELS_END
