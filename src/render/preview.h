#pragma once

#include "backends/backend.h"

namespace tyndall {

// Light at a coarse resolution, brought up by depth.
class Preview {
 public:
  // A small frame is quick as it is, and has no pixels to spare. A tile has no room for extra samples.
  static bool applies(const Settings& settings, const Plate& plate);

  // Loads the coarse rays into the back end.
  Preview(Backend& backend, const DepthImage& depth, const View& view, const DepthScale& scale, const Rect& region);

  void clear();
  void add_beam(const Beam& beam, const Settings& settings);
  void add_to(const MutableImageView& target);

 private:
  void add_coarse(Beam beam, const Settings& settings);

  Backend& backend_;
  Rays rays_;
  RefineLight refinement_;
  MutableImageView light_;
  Rect corners_;  // between tiles, around the region
  Rect shaded_;   // of the tiles at those corners
};

}  // namespace tyndall
