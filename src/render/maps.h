#pragma once

#include "backends/backend.h"

namespace tyndall {

// Each prepares a light's image in the back end's memory, and points the beam at it. That ends the use of the last.
void load_shadow(Backend& backend, const Light& light, int* nans, Beam& beam);
void load_cookie(Backend& backend, const Cookie& cookie, bool coloured, Beam& beam);

// Sets a flag in the back end's memory if a cookie is not grey, which makes all the later work three times as large.
void find_color(Backend& backend, const Cookie& cookie, int* flag);

}  // namespace tyndall
