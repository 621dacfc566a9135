// Between the linear, premultiplied colour that is rendered and the signal that a file stores.
#pragma once

#include "io/image.h"

namespace tyndall::io {

// From the image's own encoding, in place.
void decode_color(Image& image);

// For an integer encoding. Every sample of the result is a whole code over the greatest code.
Image encode_color(const Image& image, const Encoding& encoding);

}  // namespace tyndall::io
