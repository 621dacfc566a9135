#pragma once

#include "backends/backend.h"

namespace tyndall {

// Light at a coarse resolution, brought up by depth.
class Preview {
 public:
  // A small frame is quick as it is, and has no pixels to spare.
  static bool applies(const Settings& settings, const ImageView& depth);

  // Loads the coarse depths into the back end. Any beam of the scene will do.
  Preview(Backend& backend, const DepthImage& depth, const Beam& beam, const Rect& region);

  void clear();
  void add_beam(Beam beam, const Settings& settings);
  void add_to(const MutableImageView& target);

 private:
  Backend& backend_;
  RefineLight refinement_;
  MutableImageView light_;
  Rect corners_;  // between tiles, around the region
  Rect rays_;     // of the tiles at those corners
};

}  // namespace tyndall
