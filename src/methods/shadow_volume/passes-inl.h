// Every run_pass() of the method.
#if defined(TYNDALL_METHODS_SHADOW_VOLUME_PASSES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_SHADOW_VOLUME_PASSES_INL_H
#undef TYNDALL_METHODS_SHADOW_VOLUME_PASSES_INL_H
#else
#define TYNDALL_METHODS_SHADOW_VOLUME_PASSES_INL_H
#endif

#include "methods/shadow_volume/passes.h"
#include "passes/composite-inl.h"

TYNDALL_KERNELS_BEGIN

TYNDALL_KERNELS_END

#endif
