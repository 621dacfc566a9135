#pragma once

#include "backends/backend.h"
#include "tyndall/renderer.h"

namespace tyndall {

// Renders a valid scene whose images, like the output and the layers, are in the back end's memory. The job's region
// and threads are set.
Report render_frame(Backend& backend, const Scene& scene, const Settings& settings, const MutableImageView& output,
                    const Job& job);

}  // namespace tyndall
