#include "methods/shadow_volume/passes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/shadow_volume_kernels.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/grid-inl.h"
#include "methods/shadow_volume/passes-inl.h"

TYNDALL_KERNELS_BEGIN

void run_row_of(const VolumePass* pass, int y, int left, int right) { run_row(pass->step, y, left, right); }

TYNDALL_KERNELS_END
