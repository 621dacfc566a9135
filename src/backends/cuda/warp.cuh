// Reductions over a whole warp.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "backends/cuda/runtime.cuh"

namespace tyndall::cuda {

namespace cg = cooperative_groups;

TYNDALL_FN auto this_warp() { return cg::tiled_partition<kWarp>(cg::this_thread_block()); }

template <class T>
TYNDALL_FN T warp_least(T value) {
  return cg::reduce(this_warp(), value, cg::less<T>());
}

template <class T>
TYNDALL_FN T warp_greatest(T value) {
  return cg::reduce(this_warp(), value, cg::greater<T>());
}

template <class T>
TYNDALL_FN T warp_sum(T value) {
  return cg::reduce(this_warp(), value, cg::plus<T>());
}

TYNDALL_FN unsigned warp_union(unsigned bits) { return cg::reduce(this_warp(), bits, cg::bit_or<unsigned>()); }

// Of the lanes before this one.
TYNDALL_FN int sum_before(int value) {
  int sum = value;
  for (int apart = 1; apart < kWarp; apart *= 2) {
    const int earlier = __shfl_up_sync(kWholeWarp, sum, apart);
    if (warp_lane() >= apart) sum += earlier;
  }
  return sum - value;
}

}  // namespace tyndall::cuda
