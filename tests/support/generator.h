#pragma once

#include "support/shot.h"

namespace tyndall::test {

inline constexpr int kSituations = 12;

// A random shot, the same for a seed on every system. The seed modulo kSituations picks how the light meets the view:
// facing it, behind it, across it, through slits and so on. Frames are wide, square or tall, with about `size` pixels
// along the longer side, and each side an odd multiple of `stride`.
Shot generate_shot(unsigned seed, int size, int stride = 1);

}  // namespace tyndall::test
