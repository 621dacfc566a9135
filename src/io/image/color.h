// Between the linear, premultiplied colour that is rendered and the signal that a file stores.
#pragma once

#include "io/image/image.h"

namespace tyndall::io {

// From the image's own encoding, in place.
void decode_color(Image& image);

// In place. An image that names no primaries has the default ones.
void change_primaries(Image& image, const Primaries& primaries);

// In place. For integers, every sample becomes a whole code over the greatest code. Dither is laid over the display
// window, so the parts of a picture match the whole.
void encode_color(Image& image, const Encoding& encoding);

}  // namespace tyndall::io
