#pragma once

#include "backends/backend.h"

namespace tyndall {

// Each prepares a light's image in the back end's memory, and points the beam at it. That ends the use of the last.
void load_shadow(Backend& backend, const Light& light, int* nans, Beam& beam);
// `counter` is the place of one at 0 among the back end's `counters`.
void load_cookie(Backend& backend, const Cookie& cookie, int* counters, std::size_t counter, Beam& beam);

}  // namespace tyndall
