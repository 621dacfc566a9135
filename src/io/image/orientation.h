// Exif's and TIFF's orientations, of which 1 is as stored.
#pragma once

#include <utility>

#include "io/image/image.h"

namespace tyndall::io {

constexpr bool swaps_sides(int orientation) { return orientation >= 5 && orientation <= 8; }

inline Frame upright(const Frame& stored, int orientation) {
  const Rect turned = {0, 0, stored.data_window.height, stored.data_window.width};
  return swaps_sides(orientation) ? Frame{turned, turned, 1 / stored.pixel_aspect} : stored;
}

// An upright image, in the order in which its pixels are stored.
inline MutableImageView as_stored(MutableImageView view, int orientation) {
  if (swaps_sides(orientation)) {
    std::swap(view.width, view.height);
    std::swap(view.pixel_stride, view.row_stride);
  }
  if (orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8) {
    view.data = view.at(view.width - 1, 0);
    view.pixel_stride = -view.pixel_stride;
  }
  if (orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7) {
    view.data = view.at(0, view.height - 1);
    view.row_stride = -view.row_stride;
  }
  return view;
}

}  // namespace tyndall::io
