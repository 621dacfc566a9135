// Dust, sparkles and bloom, which the beams of any method can have.
#pragma once

#include "backends/backend.h"
#include "methods/billboard/passes.h"

namespace tyndall {

inline void run_step(Backend& backend, const decltype(BillboardPass::step)& step, const Rect& grid) {
  const BillboardPass pass{step};
  backend.run(&pass, grid);
}

// In the back end's memory; null if there is no dust.
const float* make_worley(Backend& backend, const Dust& dust);

// Of points (x, y, 0), in cells.
DustField flat_dust(const Scene& scene, const float* worley);

// Adds the dust in the air that a part of a light lights.
void add_dust(Backend& backend, const Scene& scene, const Light& light, const Beam& beam, const float* worley,
              const MutableImageView& target, const Rect& region);

// Adds the glow of the whole frame's light, which is packed RGB in the back end's own memory.
void add_bloom(Backend& backend, const Scene& scene, const ImageView& light, const MutableImageView& target,
               const Rect& region);

}  // namespace tyndall
