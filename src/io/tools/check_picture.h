#pragma once

#include "io/shot.h"

namespace tyndall::io {

// A sheet of the depth pass and of a plan, each with the lights' frusta and the shot's rectangles, and of how each
// shadow map meets the depth.
Image check_picture(const Shot& shot);

}  // namespace tyndall::io
