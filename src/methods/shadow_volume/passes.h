#pragma once

#include <variant>

#include "passes/passes.h"

namespace tyndall {

struct VolumePass {
  std::variant<MeanDepth> step;
};

}  // namespace tyndall
