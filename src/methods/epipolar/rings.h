// The first division of a frame. It is cut into tiles of 4 by 4 pixels, and tiles are grouped into patches: sectors of
// rings around the beam's axis. The layout comes from the whole frame, and never from the processor or the region.
#pragma once

#include "methods/rays.h"

namespace tyndall {

// Each ring spans a factor of 4 in elevation, so one set of cells suits all of it. The first and last are discs.
struct Rings {
  static constexpr int kMiddle = 63;  // the top 8 bits of an elevation from 1/2 to 2

  int each_side = 0;  // rings on each side of the middle one
  float sectors[16] = {};
  float first_patch[16] = {};
  int patches = 0;

  Rings() = default;
  explicit Rings(const View& view);

  [[nodiscard]] constexpr int ring_of(int patch) const {
    int ring = 0;
    while (ring < 2 * each_side && static_cast<float>(patch) >= first_patch[ring + 1]) ++ring;
    return ring;
  }

  // Azimuths are measured from the side that a patch is on, so that they do not wrap.
  [[nodiscard]] constexpr float heading(int patch) const {
    const int ring = ring_of(patch);
    const float middle = (static_cast<float>(patch) - first_patch[ring] + 0.5F) / sectors[ring];
    return middle >= 0.25F && middle <= 0.75F ? 1.F : -1.F;
  }
};

}  // namespace tyndall
