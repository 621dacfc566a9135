#pragma once

#include "backends/backend.h"
#include "render/crew.h"

namespace tyndall {

// Light at a coarse resolution, brought up by depth.
class Preview {
 public:
  // A small frame is quick as it is, and has no pixels to spare. A tile has no room for extra samples.
  static bool applies(const Settings& settings, const Plate& plate);

  // Loads the coarse rays into the back end.
  Preview(Backend& backend, const DepthImage& depth, const View& view, const DepthScale& scale, const Rect& region);

  // The coarse light, at 0.
  Sum cleared();
  // To the coarse light, or to a crew member's image like it.
  void add_beam(Backend& member, const Beam& beam, const Settings& settings, const MutableImageView& light) const;
  void add_to(const MutableImageView& target);

 private:
  void add_coarse(Backend& member, Beam beam, const Settings& settings, const MutableImageView& light) const;

  Backend& backend_;
  Rays rays_;
  RefineLight refinement_;
  MutableImageView light_;
  Rect corners_;  // between tiles, around the region
  Rect shaded_;   // of the tiles at those corners
};

}  // namespace tyndall
