#pragma once

#include "backends/backend.h"

namespace tyndall {

// render_frame() for Method::radial.
Report render_radial(Backend& backend, const Scene& scene, const Settings& settings, const MutableImageView& output,
                     const Job& job);

}  // namespace tyndall
