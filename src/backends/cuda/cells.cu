// Makes the cells of wedges, and the moments of their blocks.
#include "backends/cuda/cells.cuh"

namespace tyndall::cuda {
namespace {

constexpr int kThreads = 64;

// A warp for each block. Its lanes are the slices, twice over, and each half has half of the cells.
template <int Channels, bool Plain>
__global__ __launch_bounds__(kThreads) void make_blocks(const __grid_constant__ Beam beam, SliceWork work, int blocks) {
  constexpr int kCells = kBlockCells / 2;
  assume_plain<Plain>(beam);
  if (warp_index() >= blocks) return;
  const WedgeJob& job = work.wedges[work.wedge_of_block[work.first_block - work.before.blocks + warp_index()]];
  if (!is_in_memory(work, job)) return;
  const Wedge& wedge = job.wedge;
  const Cells<Channels> cells(work, job);
  const int block = work.first_block + warp_index() - job.first_block;
  const int slice = slice_of_lane();
  const int first = block * kBlockCells + half_of_warp() * kCells;
  const int count = wedge.steps;
  const Sweep sweep = sweep_of(beam, wedge);
  const Fan picture(beam.picture, wedge, slice);
  const Fan texels(beam.shadow.projection, wedge, slice);
  const BlockShadow shadow = block_shadow(beam, texels, sweep, block);

  bool lit = false;
  if (!__all_sync(kWholeWarp, shadow.hidden)) {
#pragma unroll 1
    for (int j = first; j < first + kCells; ++j) {
      LightStep<Channels>* const steps = cells.steps + j * count;
      const Spectrum<Channels> light = cell_light<Channels>(beam, picture.at(beam, to_float(j) + 0.5F));
      lit |= shadow.shadowed ? shadow_cell(beam, wedge, texels, sweep, shadow, j, slice, light, steps)
                             : unshadowed_cell(light, count, slice, steps);
    }
  }
  float2 bounds{kNoLight, -kNoLight};
  if (__any_sync(kWholeWarp, lit)) {
    MomentSums<Channels> sums;
    for (int k = 0; k < count; ++k) {
      for (int j = first; j < first + kCells; ++j) {
        const LightStep<Channels>* const step = cells.steps + j * count + k;
        sums.add(j % kBlockCells, settled_steps(step, 1, kNoLight, slice));
        const float blocker = step->blocker[slice];
        bounds = {min(bounds.x, blocker), max(bounds.y, blocker < kNoLight ? blocker : -kNoLight)};
      }
    }
    for (Spectrum<Channels>& moment : sums.light) {
      for (float& sum : moment.channel) sum += __shfl_xor_sync(kWholeWarp, sum, kSlices);
    }
    if (half_of_warp() == 0) sums.store_in(cells.moments[block], slice);
    bounds = {warp_least(bounds.x), warp_greatest(bounds.y)};
  }
  if (warp_lane() == 0) cells.bounds[block] = bounds;
}

}  // namespace

void make_cells(cudaStream_t stream, const Beam& beam, const SliceWork& work, int blocks) {
  launch<kThreads>(specialised(beam, [=]<int Channels, bool Plain>() { return make_blocks<Channels, Plain>; }), stream,
                   std::size_t{kWarp} * blocks, beam, work, blocks);
}

}  // namespace tyndall::cuda
