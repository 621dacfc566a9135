#pragma once

#include "io/image/image.h"

namespace tyndall::io {

// A depth pass of another resolution, over `frame`. It is interpolated across a surface, but at an edge each pixel
// takes one side's depth whole: the side whose colour in the plate is most like its own. The plate may have no pixels.
Image snap_to_plate(const Image& depth, const Frame& frame, const Image& plate);

}  // namespace tyndall::io
