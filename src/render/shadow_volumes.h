#pragma once

#include "backends/backend.h"

namespace tyndall {

// As Backend::add_beam(), for a part of `light`.
void add_shadow_volumes(Backend& backend, const Scene& scene, const Light& light, Beam beam, Quality quality,
                        const Rays& rays, const MutableImageView& target, const Rect& region,
                        const ParallelFor& threads);

}  // namespace tyndall
