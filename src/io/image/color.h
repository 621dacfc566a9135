// Between the linear, premultiplied colour that is rendered and the signal that a file stores.
#pragma once

#include "io/image/image.h"

namespace tyndall::io {

// In place, on any rows of an image. A fourth channel is alpha.
Conversion color_decoder(const Encoding& encoding);

// The same, the other way, on packed rows. For integers, every sample becomes a whole code over the greatest code.
// Dither is laid over the picture, in which the rows start at (x, y), so the parts of a picture match the whole.
using ColorEncoder = std::function<void(const MutableImageView& rows, int x, int y)>;
ColorEncoder color_encoder(const Encoding& encoding);

// From the image's own encoding.
void decode_color(Image& image);
void encode_color(Image& image, const Encoding& encoding);

// In place. An image that names no primaries has the default ones.
void change_primaries(Image& image, const Primaries& primaries);

}  // namespace tyndall::io
