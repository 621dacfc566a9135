#include "backends/cuda/grid.cuh"
#include "methods/shadow_volume/passes-inl.h"

namespace tyndall::cuda {

void launch_pass(cudaStream_t stream, const VolumePass* pass, const Rect& grid) {
  std::visit([&](const auto& step) { launch_pass(stream, step, grid); }, pass->step);
}

}  // namespace tyndall::cuda
