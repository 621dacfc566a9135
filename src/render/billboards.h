#pragma once

#include <string>
#include <vector>

#include "backends/backend.h"
#include "methods/billboard/passes.h"
#include "optics/parts.h"

namespace tyndall {

// A frame's billboard beams, in a back end's memory.
class BillboardSet {
 public:
  // Places them and sorts them into tiles. It may replace the back end's counters.
  BillboardSet(Backend& backend, const Scene& scene, const float* worley);

  // Adds a source of the light at `index` to that light's beams. Returns whether it had any, and so loaded the maps.
  bool light(std::size_t index, const Source& source, Beam beam, int* nans);

  // Adds to the target. `group` is null for all.
  void draw(Drawn drawn, const std::string* group, const MutableImageView& target, const Rect& region) const;

 private:
  Backend* backend_;
  const Scene* scene_;
  std::vector<int> first_sheets_;  // of each light, and after them the count
  const Sheet* sheets_ = nullptr;
  DrawQuads draw_;
};

// Takes from the target the share that is in the first channel of another image.
void hide_share(Backend& backend, const ImageView& share, const MutableImageView& target, const Rect& region);

}  // namespace tyndall
