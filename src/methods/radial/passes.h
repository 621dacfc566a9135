#pragma once

#include <variant>

#include "passes/passes.h"

namespace tyndall {

struct RadialPass {
  std::variant<MeanDepth> step;
};

}  // namespace tyndall
