// Where a wedge's cells are kept.
#pragma once

#include "backends/cuda/slices.cuh"
#include "backends/cuda/warp.cuh"
#include "methods/epipolar/cells-inl.h"
#include "methods/epipolar/strip-inl.h"

namespace tyndall::cuda {

TYNDALL_FN int half_of_warp() { return warp_lane() / kSlices; }
TYNDALL_FN int slice_of_lane() { return warp_lane() % kSlices; }
TYNDALL_FN unsigned either_half(bool flag) {
  const unsigned flags = __ballot_sync(kWholeWarp, flag);
  return (flags | flags >> 16U) & 0xFFFFU;
}

// A wedge's share of the memory.
template <int Channels>
struct Cells {
  LightStep<Channels>* steps;
  Moments<Channels>* moments;  // of all of a block's steps
  float2* bounds;

  TYNDALL_FN Cells(const SliceWork& work, const WedgeJob& job) {
    const int first = job.first_block - work.first_block;
    steps = reinterpret_cast<LightStep<Channels>*>(work.steps) + first * kBlockCells * job.wedge.steps;
    moments = reinterpret_cast<Moments<Channels>*>(work.moments) + first;
    bounds = work.block_bounds + first;
  }
};

TYNDALL_FN bool is_in_memory(const SliceWork& work, const WedgeJob& job) {
  return job.first_block >= work.first_block && job.first_block < work.stop_block;
}

}  // namespace tyndall::cuda
