#pragma once

#include "io/codec.h"

namespace tyndall::io {

const Codec& exr_codec();

// Sizes OpenEXR's thread pool, which the whole process shares. 0 is one thread for each core.
void set_exr_threads(int threads);

}  // namespace tyndall::io
