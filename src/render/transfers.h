// Pixels between the host, in any layout, and packed images on the card. Both go by the packed image's channels.
#pragma once

#include "backends/cuda/gpu.h"

namespace tyndall {

void upload_pixels(void* stream, const ImageView& host, const MutableImageView& packed);
void download_pixels(void* stream, const ImageView& packed, const MutableImageView& host, const Rect& region);

}  // namespace tyndall
