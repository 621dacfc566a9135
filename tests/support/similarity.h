// Changes to a whole scene that should change no pixel.
#pragma once

#include "support/set.h"
#include "support/shot.h"

namespace tyndall::test {

// Turns it about Y by `degrees`, and then shifts it. Noise and volumes cannot be turned.
void move_scene(Shot& shot, double degrees, Point shift);

// As a change of unit does. The parameter table tells what is a length.
void scale_scene(Shot& shot, double factor);

}  // namespace tyndall::test
