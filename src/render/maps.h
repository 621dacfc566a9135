#pragma once

#include "backends/backend.h"

namespace tyndall {

// Each prepares a source's images in the back end's memory, and points the beam at them. That ends the use of the last.
void load_shadow(Backend& backend, const Light& light, int* nans, Beam& beam);
void load_cookies(Backend& backend, const Light& light, Beam& beam);

// What a light's images are like, which decides the form of the work on them. survey_maps() takes two counters at 0,
// and read_survey() their values. A beam needs both before its maps are loaded.
void survey_maps(Backend& backend, const Light& light, const Beam& beam, int* counters);
void read_survey(std::span<const int> counts, Beam& beam);

}  // namespace tyndall
