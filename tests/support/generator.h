#pragma once

#include "support/random.h"
#include "support/shot.h"

namespace tyndall::test {

inline constexpr int kSituations = 12;
inline constexpr int kSunSituations = 4;  // the first

// A degenerate case that a shot is bent into.
enum class Extreme {
  none,
  light_at_camera,
  light_on_axis,
  light_behind,
  forward_scattering,   // 0.99
  backward_scattering,  // -0.99
  clear_air,
  opaque_air,  // an extinction of 1,000
  one_pixel,
};

struct Twist {
  Extreme extreme = Extreme::none;
  int map_divisor = 1;  // of the shadow maps' sides
};

// A random shot, the same for a seed on every system. The seed modulo kSituations picks how the light meets the view:
// facing it, behind it, across it, through slits and so on. Frames are wide, square or tall, with about `size` pixels
// along the longer side, and each side an odd multiple of `stride`.
Shot generate_shot(unsigned seed, int size, int stride = 1, Twist twist = {});

// Hard-edged panes of random colours or greys, some of them black, with `panes` across.
Picture paint_panes(Random& random, int width, int height, int panes, bool coloured);

// A depth image with slanting bars in it, at random depths. One is all but at the viewpoint.
Picture with_bars(Random& random, const ImageView& depths, double farthest);

}  // namespace tyndall::test
