#pragma once

#include "io/image/image.h"

namespace tyndall::io {

// A sheet of the depth pass and of a plan, each with the lights' frusta, and of how each shadow map meets the depth.
Image check_picture(const Scene& scene);

}  // namespace tyndall::io
