#include "backends/cuda/grid.cuh"
#include "methods/radial/passes-inl.h"

namespace tyndall::cuda {

void launch_pass(cudaStream_t stream, const RadialPass* pass, const Rect& grid) {
  std::visit([&](const auto& step) { launch_pass(stream, step, grid); }, pass->step);
}

}  // namespace tyndall::cuda
