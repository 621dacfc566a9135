// Makes the cells of wedges, and sums them for each batch of rays.
#include "backends/cuda/slices.cuh"
#include "backends/cuda/warp.cuh"
#include "methods/epipolar/air-inl.h"
#include "methods/epipolar/cells-inl.h"
#include "methods/epipolar/shade-inl.h"

namespace tyndall::cuda {
namespace {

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

// A warp for each block. Its lanes are the slices, twice over, and each half has half of the cells.
template <int Channels, bool Plain>
__global__ __launch_bounds__(kBlockThreads) void make_blocks(const __grid_constant__ Beam beam, SliceWork work,
                                                             int blocks) {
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
  const BlockShadow shadow = block_shadow(beam, wedge, sweep, block, slice);

  bool lit = false;
  if (!__all_sync(kWholeWarp, shadow.hidden)) {
#pragma unroll 1
    for (int j = first; j < first + kCells; ++j)
      lit |= make_cell(beam, wedge, sweep, shadow, j, slice, cells.steps + j * count);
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

template <int Channels, bool Plain>
struct WarpMemory {
  float before[4];  // SliceSums reads a float past either end
  Prefix<Channels> prefixes[kBlockCells];
  SliceRow factors[2][Plain ? 1 : kBlockCells];
  float samples[2][Plain ? 1 : kAirSamples];
};

// One warp's sweep along a strip. For the sums, its lanes are the slices of the strip's two edges; each lane also has a
// ray, which takes what it needs as the sweep passes. A block is summed the same way whichever rays are in the batch,
// so their order changes no bit.
template <int Channels, bool Plain>
class BatchSweep {
 public:
  TYNDALL_FN BatchSweep(const Beam& beam, const Wedge& wedge, const Cells<Channels>& cells, int strip, const Ray& ray,
                        const Span& span, WarpMemory<Channels, Plain>& memory)
      : beam_(beam),
        wedge_(wedge),
        cells_(cells),
        memory_(memory),
        strip_(strip_of(beam, wedge, strip)),
        ray_(ray),
        whole_(whole_cells(beam, wedge, ray, span)),
        blend_(blend_at(wedge, strip_, ray)),
        edge_(half_of_warp() == 0 ? strip_.edge[0] : strip_.edge[1]),
        line_(half_of_warp() == 0 ? strip_.line[0] : strip_.line[1]) {
    for (Tap& tap : taps_) tap = {-1, 0};
    if (!(whole_.first < whole_.last)) return;
    if (whole_.first > 0) taps_[0] = {to_int(whole_.first), -1};
    int next = 1;
    for_each_end_tap(beam, wedge, ray, whole_, [&](float cell, float share) {
      taps_[Plain ? 1 : next++] = {to_int(cell), share};
    });
  }

  TYNDALL_FN Shaded<Channels> shade() {
    const int last_block = warp_greatest(whole_.first < whole_.last ? to_int(whole_.last) : 0) / kBlockCells;
    for (int first = 0; first <= last_block; first += kSlices) add_blocks(first, last_block);
    return whole_light(ray_, whole_, blend_, settled_, open_);
  }

 private:
  struct Tap {
    int cell;  // below 0 for none
    float share;
  };

  // Sixteen blocks, first judged with a lane each.
  TYNDALL_FN void add_blocks(int first_block, int last_block) {
    const int own = first_block + slice_of_lane();
    const float start = to_float(own * kBlockCells);
    const float2 bounds = own <= last_block ? cells_.bounds[own] : float2{kNoLight, 0};
    const float first = start + 0.5F;
    const float last = first + (kBlockCells - 1);
    const unsigned lit = either_half(bounds.x < max(dropped_limit(strip_, first), dropped_limit(strip_, last)));
    const unsigned mixed = either_half(bounds.y > min(settled_limit(strip_, first), settled_limit(strip_, last)));
    unsigned read = 0;
    for (const Tap& tap : taps_) {
      const auto place = static_cast<unsigned>((tap.cell >> 4) - first_block);
      read |= place < kSlices ? 1U << place : 0;
    }
    read = warp_union(read);
    if ((lit | read) == 0) return;

    float weights[3];
    for (int k = 0; k < 3; ++k)
      weights[k] = cell_weight(beam_, wedge_, edge_, line_, start + 0.5F * kBlockCells * to_float(k));
    const Parabola fits = parabola_through(weights[0], weights[1], weights[2]);
    const unsigned rough = either_half(!is_smooth(weights[0], weights[1], weights[2]));
    const unsigned by_cells = is_uneven(beam_.air) ? lit : lit & (mixed | rough);

    for (unsigned left = lit | read; left != 0; left &= left - 1) {
      const int place = __ffs(static_cast<int>(left)) - 1;
      const unsigned bit = 1U << place;
      const int block = first_block + place;
      Parabola fit;
      for (int k = 0; k < 3; ++k) fit.coefficient[k] = __shfl_sync(kWholeWarp, fits.coefficient[k], place, kSlices);
      if ((by_cells & bit) != 0) {
        sum_ = add_cells<true>(block, fit, (rough & bit) != 0, (read & bit) != 0);
      } else if ((read & lit & bit) != 0) {
        add_cells<false>(block, fit, false, true);
      } else if ((read & bit) != 0) {
        store_prefix(0, sum_);
      }
      if ((read & bit) != 0) read_prefixes(block, (lit & bit) != 0);
      if ((lit & ~by_cells & bit) != 0) add_moments(cells_.moments[block], fit, slice_of_lane(), sum_);
    }
  }

  TYNDALL_FN void store_prefix(int i, const Spectrum<Channels>& sum) {
    for (int c = 0; c < Channels; ++c) memory_.prefixes[i].light[half_of_warp()][c][slice_of_lane()] = sum[c];
  }

  TYNDALL_FN void read_prefixes(int block, bool lit) {
    __syncwarp();
    for (const Tap& tap : taps_) {
      if (tap.cell >> 4 == block)
        settled_.add_prefix(memory_.prefixes, blend_, lit ? to_float(tap.cell % kBlockCells) : 0, tap.share);
    }
    __syncwarp();
  }

  // Returns the sum after the block. Unless `Tested`, all of its steps are known to be settled.
  template <bool Tested>
  TYNDALL_FN Spectrum<Channels> add_cells(int block, const Parabola& fit, bool rough, bool stored) {
    const int slice = slice_of_lane();
    const int first = block * kBlockCells;
    const float middle = to_float(first) + 0.5F;
    const float weights = rough ? cell_weight(beam_, wedge_, edge_, line_, middle + to_float(slice))
                                : fit.at(to_float(slice) - kBlockMiddle);
    const bool uneven = !Plain && Tested && is_uneven(beam_.air);
    SliceRow* const factors = memory_.factors[half_of_warp()];
    if (uneven) {
      __syncwarp();
      find_air_factors({}, beam_, wedge_, {edge_, line_, first, memory_.samples[half_of_warp()], factors});
      __syncwarp();
    }

    Spectrum<Channels> sum = sum_;
    unsigned open = 0;
    const auto add_all = [&](int count) {
      const LightStep<Channels>* const steps = cells_.steps + first * count;
#pragma unroll 8
      for (int i = 0; i < kBlockCells; ++i) {
        if (stored) store_prefix(i, sum);
        const float settled = Tested ? settled_limit(strip_, middle + to_float(i)) : kNoLight;
        const float weight = __shfl_sync(kWholeWarp, weights, i, kSlices) * (uneven ? factors[i][slice] : 1);
        Spectrum<Channels> light = grey<Channels>(0.F);
        for (int k = 0; k < count; ++k) {
          const LightStep<Channels>& step = steps[i * count + k];
          const float blocker = Tested ? __ldg(step.blocker + slice) : 0;
          for (int c = 0; c < Channels; ++c) light[c] += where(blocker <= settled, __ldg(step.light[c] + slice));
          if (Tested && blocker > settled && blocker < dropped_limit(strip_, middle + to_float(i))) open |= 1U << i;
        }
        sum += light * weight;
      }
    };
    if (wedge_.steps == kHardSteps) {
      add_all(kHardSteps);
    } else {
      add_all(wedge_.steps);
    }
    if (Tested) add_open_cells(first, warp_union(open), weights, uneven);
    return sum;
  }

  TYNDALL_FN void add_open_cells(int first, unsigned open, float weights, bool uneven) {
    if (open == 0) return;
    const Crossings line = crossings(beam_, wedge_, ray_);
    for (; open != 0; open &= open - 1) {
      const int i = __ffs(static_cast<int>(open)) - 1;
      const float middle = to_float(first + i) + 0.5F;
      OpenCell cell{first + i,
                    {__shfl_sync(kWholeWarp, weights, i), __shfl_sync(kWholeWarp, weights, kSlices + i)},
                    settled_limit(strip_, middle),
                    {}};
      for (int side = 0; side < 2 && uneven; ++side) cell.factors[side] = memory_.factors[side][i];
      if (!(middle > whole_.first && middle < whole_.last)) continue;
      const LightStep<Channels>* const steps = cells_.steps + cell.index * wedge_.steps;
      for (int k = 0; k < wedge_.steps; ++k)
        add_open_step(beam_, wedge_, ray_, line, whole_, blend_, cell, steps[k], open_);
    }
  }

  const Beam& beam_;
  const Wedge& wedge_;
  Cells<Channels> cells_;
  WarpMemory<Channels, Plain>& memory_;
  Strip strip_;
  // The lane's ray:
  Ray ray_;
  WholeCells whole_;
  Blend blend_;
  Tap taps_[Plain ? 2 : 2 + kFadeRuns];
  SliceSums<Channels> settled_;
  Spectrum<Channels> open_ = grey<Channels>(0.F);
  // The lane's edge and slice:
  Ray edge_;
  Crossings line_;
  Spectrum<Channels> sum_ = grey<Channels>(0.F);
};

template <int Channels, bool Plain>
__global__ __launch_bounds__(kBlockThreads) void shade_batches(const __grid_constant__ Beam beam, SliceWork work) {
  assume_plain<Plain>(beam);
  __shared__ WarpMemory<Channels, Plain> memory[kBlockThreads / kWarp];
  if (warp_index() >= work.tally->batches) return;
  const Batch batch = work.batches[warp_index()];
  WedgeJob& job = work.wedges[batch.wedge];
  if (!is_in_memory(work, job)) return;

  const bool has_ray = warp_lane() < batch.count;
  const int index = work.order[batch.first + (has_ray ? warp_lane() : 0)];
  const float2 span = work.spans[index];
  const Shaded<Channels> shaded =
      BatchSweep<Channels, Plain>(beam, job.wedge, {work, job}, batch.strip,
                                  ray_of(beam, work.rays, index, pixel_of(work.rays, index)), {span.x, span.y},
                                  memory[threadIdx.x / kWarp])
          .shade();
  if (has_ray) work.lights[index] = {shaded.light[0], shaded.light[Channels / 2], shaded.light[Channels - 1], 0};
  const unsigned doubts =
      warp_sum(has_ray ? __float2uint_rn(doubt_squared(shaded, *work.mean_light) / kDoubtUnit) : 0U);
  if (warp_lane() == 0 && doubts != 0) atomicAdd(&job.doubts, static_cast<unsigned long long>(doubts));
}

}  // namespace

void shade_wedges(cudaStream_t stream, const Beam& beam, const SliceWork& work, int blocks, int batches) {
  launch(specialised(beam, [=]<int Channels, bool Plain>() { return make_blocks<Channels, Plain>; }), stream,
         std::size_t{kWarp} * blocks, beam, work, blocks);
  launch(specialised(beam, [=]<int Channels, bool Plain>() { return shade_batches<Channels, Plain>; }), stream,
         std::size_t{kWarp} * batches, beam, work);
}

}  // namespace tyndall::cuda
