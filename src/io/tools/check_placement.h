// What has come of the points that a shot picks in its picture.
#pragma once

#include <vector>

#include "io/shot.h"
#include "io/tools/check.h"

namespace tyndall::io {

// One for each anchor, and for each rectangle and light that is placed by the picture.
std::vector<Finding> judge_placement(const Shot& shot);

}  // namespace tyndall::io
