#pragma once

#include <algorithm>
#include <map>
#include <utility>

#include "io/threads.h"
#include "shadows/bitmap.h"
#include "tyndall/scene.h"

namespace tyndall::viewer {

// Small copies of the lights' maps. Every render prepares each texel, which would be most of a preview's time.
class SmallMaps {
 public:
  // Gives the lights maps of at most `side` texels a side, which last until the next call.
  void apply(Scene& scene, int side) {
    last_ = std::exchange(used_, {});
    for (Light& light : scene.lights) {
      shrink(light.cookie.image, side, true);
      for (Zone& zone : light.zones) {
        shrink(zone.depth, side, false);
        shrink(zone.filter, side, true);
      }
      // A point light's six faces must stay square.
      if (!light.zones.empty() || light.type == LightType::point) continue;
      const int factor = shrink(light.shadow.image, side, false);
      light.softness /= factor;
      light.soften /= factor;
    }
    last_.clear();
  }

 private:
  // Returns by how much. A mean of depths would be a surface that is not there.
  int shrink(ImageView& image, int side, bool averages) {
    const int factor = (std::max(image.width, image.height) + side - 1) / side;
    if (factor < 2 || std::min(image.width, image.height) < 16 * factor) return 1;
    const std::pair key(image.version, factor);
    used_.insert(last_.extract(key));
    if (!used_.contains(key)) used_[key] = shrunk(image, factor, averages ? factor : 1);
    image = used_[key].view();
    return factor;
  }

  static Bitmap shrunk(const ImageView& image, int factor, int taps) {
    Bitmap small(image.width / factor, image.height / factor, image.channels, 0);
    const MutableImageView to = small.pixels();
    const auto start = [&](int at, int size, int whole) { return ((2 * at + 1) * whole / size - taps + 1) / 2; };
    io::for_each_band(to.height, [&](int first, int last) {
      for (int y = first; y < last; ++y) {
        for (int x = 0; x < to.width; ++x) {
          const int left = start(x, to.width, image.width), top = start(y, to.height, image.height);
          for (int k = 0; k < taps * taps; ++k) {
            const float* const from = image.at(left + k % taps, top + k / taps);
            for (int c = 0; c < to.channels; ++c) to.at(x, y)[c] += from[c] / static_cast<float>(taps * taps);
          }
        }
      }
    });
    return small;
  }

  std::map<std::pair<std::uint64_t, int>, Bitmap> used_, last_;  // by the large one's version, and the factor
};

}  // namespace tyndall::viewer
