// Runs of half floats, by the processor's own instructions where it has them.
#pragma once

#include <Imath/half.h>

namespace tyndall::ofx {

void widen(const Imath::half* from, int count, float* to);
// Bright light does not become infinite.
void narrow(const float* from, int count, Imath::half* to);

}  // namespace tyndall::ofx
