#include "methods/radial/passes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/radial_kernels.cpp"
#include <hwy/foreach_target.h>

#include "backends/cpu/grid-inl.h"
#include "methods/radial/passes-inl.h"

TYNDALL_KERNELS_BEGIN

void run_row_of(const RadialPass* pass, int y, int left, int right) { run_row(pass->step, y, left, right); }

TYNDALL_KERNELS_END
