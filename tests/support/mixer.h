#pragma once

#include "support/shot.h"

namespace tyndall::test {

// Sets each control of a generated shot by chance, and adds those that it set to the shot's name.
void mix_controls(Shot& shot, unsigned seed);

}  // namespace tyndall::test
