#pragma once

#include "backends/backend.h"

namespace tyndall {

// Each prepares a light's image in the back end's memory, and points the beam at it. That ends the use of the last.
void load_shadow(Backend& backend, const Light& light, int* nans, Beam& beam);
// `coloured` is a counter at 0.
void load_cookie(Backend& backend, const Cookie& cookie, int* coloured, Beam& beam);

}  // namespace tyndall
