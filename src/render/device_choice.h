#pragma once

#include "tyndall/renderer.h"

namespace tyndall {

// Whether a job's renders should finish sooner on a GPU, if there is one. It goes by the shot and the number of threads
// alone, and never by a clock, so that one command always takes one way.
bool gpu_is_sooner(const Scene& scene, const Settings& settings, const Job& job, int threads, bool gpu_started);

}  // namespace tyndall
