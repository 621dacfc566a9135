// The ways of showing linear colour on a display.
#pragma once

#include <vector>

#include "io/image/output.h"

namespace tyndall::io {

// That with which an image that came from `source` is written in an integer format.
Transfer choose_transfer(Format format, const Encoding& source, const OutputOptions& options);

// Each view of each display of the OpenColorIO config; none without one.
std::vector<Transfer> config_views();

// What the OpenColorIO module exports for that. Failures are std::exceptions.
struct ViewLister {
  std::vector<Transfer> (*list)();
};
extern "C" [[gnu::visibility("default")]] const ViewLister kTyndallViewLister;

}  // namespace tyndall::io
