// The images that one frame's keys name.
#pragma once

#include <string>
#include <vector>

#include "io/shot/inputs.h"
#include "io/shot/placement.h"
#include "tyndall/renderer.h"

namespace tyndall::io {

inline bool same_size(const Rect& a, const Rect& b) { return a.width == b.width && a.height == b.height; }

struct LightImages {
  SharedImage shadow;
  SharedImage cookie;
  Evidence evidence;
  std::string shadow_file;
};

// They have their frames at once, and their pixels after Inputs::finish(). Those that are not used are null.
struct ShotImages {
  SharedImage plate;  // with no pixels where it is not needed, and with the depth pass's frame where there is none
  SharedImage depth;  // null where the set stands in for it
  std::string depth_file;
  SharedImage stripes;
  SharedImage ray_matte;
  Evidence camera;
  bool uses_camera = true;          // screen-space rays may not
  std::vector<LightImages> lights;  // none for screen-space rays that follow no light
};

// Gives `file` the kinds of depth that the images turn out to hold. Throws InvalidParameter.
ShotImages request_images(const ShotSource& source, const Document& document, ShotFile& file, Pass pass, Inputs& inputs,
                          const ShotCache& cache);

}  // namespace tyndall::io
