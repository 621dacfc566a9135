#pragma once

#include <variant>

#include "passes/passes.h"

namespace tyndall {

struct BillboardPass {
  std::variant<MeanDepth> step;
};

}  // namespace tyndall
