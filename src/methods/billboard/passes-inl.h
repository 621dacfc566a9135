// Every run_pass() of the method.
#if defined(TYNDALL_METHODS_BILLBOARD_PASSES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_BILLBOARD_PASSES_INL_H
#undef TYNDALL_METHODS_BILLBOARD_PASSES_INL_H
#else
#define TYNDALL_METHODS_BILLBOARD_PASSES_INL_H
#endif

#include "methods/billboard/bloom-inl.h"
#include "methods/billboard/quads-inl.h"

#endif
