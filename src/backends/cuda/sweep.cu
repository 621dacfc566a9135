// Sums a wedge's cells for each batch of rays.
#include "backends/cuda/cells.cuh"
#include "methods/epipolar/air-inl.h"
#include "methods/epipolar/shade-inl.h"

namespace tyndall::cuda {
namespace {

// Neighbouring strips read the same cells, so a few share a block and its cache.
constexpr int kWarps = 4;
constexpr int kThreads = kWarps * kWarp;
constexpr int kHalfCells = kBlockCells / 2;

// `Uneven` is whether the air may be.
template <int Channels, bool Plain, bool Uneven>
struct WarpMemory {
  float4 fits[kSlices][2];    // the parabolas of sixteen blocks, on each edge
  float4 cells[kBlockCells];  // of one block: the weight on each edge, the settled limit and the dropped limit
  union {
    Prefix<Channels> prefixes[kBlockCells];  // not at either end, as SliceSums reads a float past them
    // Each half's steps, sixteen banks apart.
    float4 steps[2][!Uneven ? kHalfCells * kHardSteps * sizeof(LightStep<Channels>) / sizeof(float4) + 4 : 1];
  };
  SliceRow factors[2][Uneven ? kBlockCells : 1];
  float samples[2][Uneven ? kAirSamples : 1];
};

// A ray, which takes what it needs as the sweep passes.
template <int Channels, bool Plain>
struct Rider {
  struct Tap {
    int cell;  // below 0 for none
    float share;
  };

  Ray ray;
  Crossings line;
  WholeCells whole;
  Blend blend;
  Tap taps[Plain ? 2 : 2 + kFadeRuns];
  SliceSums<Channels> sums;

  TYNDALL_FN void board(const Beam& beam, const Wedge& wedge, const Strip& strip, const Rays& rays, int index,
                        float2 span) {
    ray = ray_of(beam, rays, index, pixel_of(rays, index));
    line = crossings(beam, wedge, ray);
    whole = whole_cells(beam, wedge, ray, {span.x, span.y});
    blend = blend_at(wedge, strip, ray);
    if (!(whole.first < whole.last)) return;
    if (whole.first > 0) taps[0] = {to_int(whole.first), -1};
    int next = 1;
    for_each_end_tap(beam, wedge, ray, whole,
                     [&](float cell, float share) { taps[Plain ? 1 : next++] = {to_int(cell), share}; });
  }
};

// One warp's sweep along a strip. Its lanes are the slices, twice over, and each half of it sums half of the cells. A
// block is summed the same way whichever rays are in the batch, so their order changes no bit.
template <int Channels, bool Plain, bool Uneven>
class BatchSweep {
 public:
  TYNDALL_FN BatchSweep(const Beam& beam, const SliceWork& work, const Batch& batch,
                        WarpMemory<Channels, Plain, Uneven>& memory)
      : beam_(beam),
        wedge_(work.wedges[batch.wedge].wedge),
        cells_(work, work.wedges[batch.wedge]),
        memory_(memory),
        strip_(strip_of(beam, wedge_, batch.strip)),
        edge_(ray_at(strip_edge(wedge_, batch.strip + half_of_warp()))),
        line_(crossings(beam, wedge_, edge_)),
        steps_(wedge_.steps) {
#pragma unroll
    for (int r = 0; r < kRaysPerLane; ++r) {
      Rider<Channels, Plain>& rider = riders[r];
      rider.whole = {};
      rider.blend = {};
      for (auto& tap : rider.taps) tap = {-1, 0};
      if (r * kWarp + warp_lane() >= batch.count) continue;
      const int index = work.order[batch.first + r * kWarp + warp_lane()];
      rider.board(beam, wedge_, strip_, work.rays, work.index_of[index], work.spans[index]);
    }
  }

  TYNDALL_FN void run() {
    int last = 0;
    for (const auto& rider : riders)
      last = max(last, rider.whole.first < rider.whole.last ? to_int(rider.whole.last) : 0);
    const int last_block = warp_greatest(last) / kBlockCells;
    for (int first = 0; first <= last_block; first += kSlices) add_blocks(first, last_block);
  }

  Rider<Channels, Plain> riders[kRaysPerLane];

 private:
  [[nodiscard]] TYNDALL_FN Parabola fit(int place, int side) const {
    const float4 held = memory_.fits[place][side];
    return {{held.x, held.y, held.z}};
  }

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
    for (const auto& rider : riders) {
      for (const auto& tap : rider.taps) {
        const auto place = static_cast<unsigned>((tap.cell >> 4) - first_block);
        read |= place < kSlices ? 1U << place : 0;
      }
    }
    read = warp_union(read);
    const unsigned rough = lit != 0 ? fit_parabolas(start) : 0;
    const unsigned by_cells = is_uneven(beam_.air) ? lit : lit & (mixed | rough);

    unsigned quiet = lit & ~by_cells & (half_of_warp() == 0 ? 0x5555U : 0xAAAAU);
    for (unsigned events = by_cells | read | 1U << kSlices;; events &= events - 1) {
      const int place = __ffs(static_cast<int>(events)) - 1;
      const unsigned bit = 1U << place;
      for (; (quiet & (bit - 1)) != 0; quiet &= quiet - 1) {
        const int next = __ffs(static_cast<int>(quiet)) - 1;
        for (int side = 0; side < 2; ++side)
          add_moments(cells_.moments[first_block + next], fit(next, side), slice_of_lane(), sums_[side]);
      }
      __syncwarp();
      if (place == kSlices) return;
      if ((lit & bit) != 0) {
        add_cells(first_block + place, (rough & bit) != 0, (by_cells & bit) != 0, (read & bit) != 0);
      } else {
        for (int side = 0; side < 2; ++side) store_prefix(half_of_warp(), side, both_halves(sums_[side]));
      }
      if ((read & bit) != 0) read_prefixes(first_block + place, (lit & bit) != 0);
    }
  }

  // Returns the blocks that are rough.
  TYNDALL_FN unsigned fit_parabolas(float start) {
    float weights[3];
    for (int k = 0; k < 3; ++k)
      weights[k] = cell_weight(beam_, wedge_, edge_, line_, start + 0.5F * kBlockCells * to_float(k));
    const Parabola found = parabola_through(weights[0], weights[1], weights[2]);
    memory_.fits[slice_of_lane()][half_of_warp()] = {found.coefficient[0], found.coefficient[1], found.coefficient[2],
                                                     0};
    __syncwarp();
    return either_half(!is_smooth(weights[0], weights[1], weights[2]));
  }

  TYNDALL_FN static Spectrum<Channels> both_halves(Spectrum<Channels> sum) {
    for (float& part : sum.channel) part += __shfl_xor_sync(kWholeWarp, part, kSlices);
    return sum;
  }

  TYNDALL_FN void store_prefix(int i, int side, const Spectrum<Channels>& sum) {
    for (int c = 0; c < Channels; ++c) memory_.prefixes[i].light[side][c][slice_of_lane()] = sum[c];
  }

  TYNDALL_FN void read_prefixes(int block, bool lit) {
    __syncwarp();
#pragma unroll
    for (int r = 0; r < kRaysPerLane; ++r) {
      auto& rider = riders[r];
      for (const auto& tap : rider.taps) {
        if (tap.cell >> 4 == block)
          rider.sums.add_prefix(memory_.prefixes, rider.blend, lit ? to_float(tap.cell & 15) : 0, tap.share);
      }
    }
    __syncwarp();
  }

  // A few wide loads, all in flight at once, in place of many narrow ones that each wait.
  TYNDALL_FN void stage(const LightStep<Channels>* steps) {
    constexpr int kLoads = kHalfCells * kHardSteps * sizeof(LightStep<Channels>) / sizeof(float4) / kSlices;
    float4 held[kLoads];
    for (int i = 0; i < kLoads; ++i)
      held[i] = __ldg(reinterpret_cast<const float4*>(steps) + i * kSlices + slice_of_lane());
    for (int i = 0; i < kLoads; ++i) memory_.steps[half_of_warp()][i * kSlices + slice_of_lane()] = held[i];
  }

  // The settled light of this half's cells. Returns two bits for each: whether its first step is open, and any other.
  template <int Steps>
  TYNDALL_FN unsigned find_settled(const LightStep<Channels>* steps, Spectrum<Channels> (&lights)[kHalfCells]) const {
    const int count = Steps > 0 ? Steps : steps_;
    unsigned open = 0;
    for (Spectrum<Channels>& light : lights) light = grey<Channels>(0.F);
    for (int k = 0; k < count; ++k) {
#pragma unroll
      for (int i = 0; i < kHalfCells; ++i) {
        const float4& cell = memory_.cells[half_of_warp() * kHalfCells + i];
        const LightStep<Channels>& step = steps[i * count + k];
        const float blocker = step.blocker[slice_of_lane()];
        for (int c = 0; c < Channels; ++c) lights[i][c] += where(blocker <= cell.z, step.light[c][slice_of_lane()]);
        if (blocker > cell.z && blocker < cell.w) open |= (k == 0 ? 1U : 2U) << 2 * i;
      }
    }
    return open;
  }

  // Adds the block to the sums if `summed`, and leaves its prefixes in memory if `stored`.
  TYNDALL_FN void add_cells(int block, bool rough, bool summed, bool stored) {
    const int slice = slice_of_lane();
    const int half = half_of_warp();
    const int first = block * kBlockCells;
    const float middle = to_float(first + slice) + 0.5F;
    const LightStep<Channels>* const steps = cells_.steps + (first + half * kHalfCells) * steps_;
    const bool staged = !Uneven && steps_ == kHardSteps;
    if constexpr (!Uneven) {
      if (staged) stage(steps);
    }
    float* const row = &memory_.cells[slice].x;
    row[half] = rough ? cell_weight(beam_, wedge_, edge_, line_, middle)
                      : fit(block % kSlices, half).at(to_float(slice) - kBlockMiddle);
    row[2 + half] = !summed ? kSkyDepth : (half == 0 ? settled_limit(strip_, middle) : dropped_limit(strip_, middle));
    const bool uneven = Uneven && is_uneven(beam_.air);
    if (uneven)
      find_air_factors({}, beam_, wedge_, {edge_, line_, first, memory_.samples[half], memory_.factors[half]});
    __syncwarp();

    Spectrum<Channels> lights[kHalfCells];
    const unsigned open =
        staged ? find_settled<kHardSteps>(reinterpret_cast<const LightStep<Channels>*>(memory_.steps[half]), lights)
               : find_settled<0>(steps, lights);
    __syncwarp();
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      const auto weighted = [&](int i) {
        const int cell = half * kHalfCells + i;
        return lights[i] * ((&memory_.cells[cell].x)[side] * (uneven ? memory_.factors[side][cell][slice] : 1));
      };
      Spectrum<Channels> part = grey<Channels>(0.F);
      for (int i = 0; i < kHalfCells; ++i) part += weighted(i);
      if (stored) {
        Spectrum<Channels> sum = both_halves(sums_[side]);
        for (int c = 0; c < Channels; ++c) sum[c] += where(half == 1, __shfl_sync(kWholeWarp, part[c], slice));
        for (int i = 0; i < kHalfCells; ++i) {
          store_prefix(half * kHalfCells + i, side, sum);
          sum += weighted(i);
        }
      }
      if (summed) sums_[side] += part;
    }
    if (__any_sync(kWholeWarp, open != 0)) add_open_steps(first, open, uneven);
    __syncwarp();
  }

  // Each ray visits only those of its own two slices.
  TYNDALL_FN void add_open_steps(int first, unsigned open, bool uneven) {
    const unsigned in_slice = open | __shfl_xor_sync(kWholeWarp, open, kSlices) << 16U;
#pragma unroll
    for (int r = 0; r < kRaysPerLane; ++r) {
      auto& rider = riders[r];
      unsigned left = __shfl_sync(kWholeWarp, in_slice, rider.blend.index) |
                      __shfl_sync(kWholeWarp, in_slice, rider.blend.index + 1);
      const auto bits_before = [&](float cell) { return __funnelshift_lc(~0U, 0U, 2 * max(to_int(cell) - first, 0)); };
      for (left &= bits_before(rider.whole.last) & ~bits_before(rider.whole.first); left != 0; left &= left - 1) {
        const int bit = __ffs(static_cast<int>(left)) - 1;
        const float4 held = memory_.cells[bit / 2];
        OpenCell cell{first + bit / 2, {held.x, held.y}, held.z, {}};
        for (int side = 0; side < 2 && uneven; ++side) cell.factors[side] = memory_.factors[side][bit / 2];
        const LightStep<Channels>* const steps = cells_.steps + cell.index * steps_;
        for (int k = bit % 2; k < (Plain || bit % 2 == 0 ? bit % 2 + 1 : steps_); ++k) {
          add_open_step(beam_, wedge_, rider.ray, rider.line, rider.whole, rider.blend, cell, steps[k],
                        rider.sums.light);
        }
      }
    }
  }

  const Beam& beam_;
  const Wedge& wedge_;
  Cells<Channels> cells_;
  WarpMemory<Channels, Plain, Uneven>& memory_;
  Strip strip_;
  Ray edge_;  // for work that each half does on one edge
  Crossings line_;
  int steps_;
  Spectrum<Channels> sums_[2] = {grey<Channels>(0.F), grey<Channels>(0.F)};  // this half's, on each edge
};

template <int Channels, bool Plain, bool Uneven>
__global__ __launch_bounds__(kThreads, 16 / kWarps) void shade_batches(const __grid_constant__ Beam beam,
                                                                       SliceWork work) {
  assume_plain<Plain, Uneven>(beam);
  __shared__ WarpMemory<Channels, Plain, Uneven> memory[kWarps];
  if (warp_index() >= work.tally->batches) return;
  const Batch batch = work.batches[warp_index()];
  WedgeJob& job = work.wedges[batch.wedge];
  if (!is_in_memory(work, job)) return;
  BatchSweep<Channels, Plain, Uneven> sweep(beam, work, batch, memory[threadIdx.x / kWarp]);
  sweep.run();

  unsigned doubts = 0;
#pragma unroll
  for (int r = 0; r < kRaysPerLane; ++r) {
    if (r * kWarp + warp_lane() >= batch.count) continue;
    const auto& rider = sweep.riders[r];
    const Shaded<Channels> shaded = whole_light(rider.ray, rider.whole, rider.blend, rider.sums);
    const float doubt = doubt_squared(shaded, *work.mean_light);
    float4& held = work.lights[work.order[batch.first + r * kWarp + warp_lane()]];
    held = {shaded.light[0], shaded.light[Channels / 2], shaded.light[Channels - 1], max(held.w, doubt)};
    doubts += __float2uint_rn(doubt / kDoubtUnit);
  }
  doubts = warp_sum(doubts);
  if (warp_lane() == 0 && doubts != 0) atomicAdd(&job.doubts, static_cast<unsigned long long>(doubts));
}

}  // namespace

void sweep_strips(cudaStream_t stream, const Beam& beam, const SliceWork& work, int batches) {
  const bool noisy = is_plain_but_for_noise(beam);
  const auto kernel = specialised(beam, [=]<int Channels, bool Plain>() {
    return Plain ? shade_batches<Channels, true, false>
                 : (noisy ? shade_batches<Channels, true, true> : shade_batches<Channels, false, true>);
  });
  launch<kThreads>(kernel, stream, std::size_t{kWarp} * batches, beam, work);
}

}  // namespace tyndall::cuda
