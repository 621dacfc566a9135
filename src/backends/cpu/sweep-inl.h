// Sums a wedge's cells for one strip after another, in rising elevation.
//
// Few steps change from settled to dropped between one strip and the next. So each block keeps its moments, with the
// elevation up to which they hold, and its cells are visited only after that or where a sample's span ends among them.
#if defined(TYNDALL_BACKENDS_CPU_SWEEP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_BACKENDS_CPU_SWEEP_INL_H
#undef TYNDALL_BACKENDS_CPU_SWEEP_INL_H
#else
#define TYNDALL_BACKENDS_CPU_SWEEP_INL_H
#endif

#include <algorithm>
#include <utility>

#include "backends/cpu/samples-inl.h"
#include "methods/epipolar/air-inl.h"
#include "methods/epipolar/cells-inl.h"
#include "methods/epipolar/shade-inl.h"

TYNDALL_KERNELS_BEGIN

// For each cell.
struct StripTables {
  float* weight[2];      // for the strip's lower and upper edges
  float* settled;        // a blocker at or beyond this is settled
  float* dropped;        // one at or before this is dropped
  SliceRow* factors[2];  // of uneven air, on each edge; null if it is even
};

// Lanes are slices.
template <int Channels>
struct RunningSum {
  Spectrum<Channels> light[2];
};

template <int Channels>
TYNDALL_FN void store_prefix(Prefix<Channels>& prefix, int slice, const RunningSum<Channels>& sum) {
  for (int side = 0; side < 2; ++side) {
    for (int c = 0; c < Channels; ++c) store(prefix.light[side][c] + slice, sum.light[side][c]);
  }
}

struct OpenStep {
  int cell;
  int step;         // among all of the wedge's
  unsigned slices;  // a bit for each in which it is open
};

template <int Channels>
struct StripSums {
  const LightStep<Channels>* steps;
  const Prefix<Channels>* prefixes;  // valid where they are read
  int first_cell;                    // where they start from 0
  StripTables tables;
  const OpenStep* open_steps;  // in order
  int open_count;
};

template <int Channels>
class StripSweep {
 public:
  StripSweep(const Beam& beam, const Wedge& wedge, Scratch& scratch)
      : beam_(beam), wedge_(wedge), blocks_(wedge.blocks()) {
    const std::size_t cells = std::size_t{kBlockCells} * blocks_;
    steps_ = reserve_as<LightStep<Channels>>(scratch.steps, cells * wedge.steps);
    prefixes_ = reserve_as<Prefix<Channels>>(scratch.prefixes, cells + 1) + 1;
    moments_ = reserve_as<Moments<Channels>>(scratch.moments, blocks_);
    open_steps_ = reserve_as<OpenStep>(scratch.open_steps, cells * wedge.steps + 1);
    states_ = reserve_as<BlockState>(scratch.block_states, blocks_);
    float* const tables = scratch.tables.reserve(4 * cells);
    tables_ = {{tables, tables + cells}, tables + 2 * cells, tables + 3 * cells, {}};
    if (is_uneven(beam.air)) factors_ = reserve_as<SliceRow>(scratch.factors, 2 * cells);
    const int row = blocks_ + 2 * kLanes + 1;
    float* next = scratch.block_rows.reserve(std::size_t{10} * row);
    for (Edge& edge : edges_) {
      for (float** values : {&edge.start, edge.coefficient, edge.coefficient + 1, edge.coefficient + 2, &edge.rough}) {
        *values = std::exchange(next, next + row);
      }
    }
    make_all_cells();
  }

  // `readings` has two flags for each block: whether its first prefix is read, and whether any other is.
  HWY_NOINLINE StripSums<Channels> sum(int index, const Strip& strip, Range cells, const char* readings) {
    const Range blocks{cells.begin / kBlockCells, cells.end / kBlockCells + 1};
    std::swap(edges_[0], edges_[1]);
    for (int side = 0; side < 2; ++side) fit_parabolas(strip, side, index + side, blocks);
    for (int side = 0; side < 2 && factors_ != nullptr; ++side) {
      tables_.factors[side] = factors_ + (index + side) % 2 * kBlockCells * blocks_;
    }
    const float cotangent = lowest(strip.edge[1].direction.x / strip.edge[1].sine);

    open_count_ = 0;
    RunningSum<Channels> sums[kGroups];
    for (auto& sum : sums) sum.light[0] = sum.light[1] = grey<Channels>(0.F);
    for (int block = blocks.begin; block < blocks.end; ++block) {
      add_block(strip, index, cotangent, block, readings + 2 * block, sums);
    }
    return {steps_, prefixes_, blocks.begin * kBlockCells, tables_, open_steps_, open_count_};
  }

 private:
  static constexpr int kGroups = kSlices / kLanes;

  // The weight along one edge of a strip, for each block.
  struct Edge {
    float* start = nullptr;
    float* coefficient[3] = {};
    float* rough = nullptr;  // 1 where the parabola will not do
    int index = -1;
    Range blocks;
  };

  struct BlockState {
    int steps = 1;     // in each cell: one if there is no shadow
    bool lit = false;  // until all of its steps are dropped
    bool has_moments = false;
    float holds_until = kNoLight;    // the cotangent of the highest view ray for which no step is open or newly dropped
    int factor_edges[2] = {-1, -1};  // the even and the odd edge whose factors are held
  };

  template <class T>
  static T* reserve_as(Buffer<float>& buffer, std::size_t count) {
    return reinterpret_cast<T*>(buffer.reserve(count * sizeof(T) / sizeof(float)));
  }

  TYNDALL_FN void add_block(const Strip& strip, int index, float cotangent, int block, const char* readings,
                            RunningSum<Channels>* sums) {
    BlockState& state = states_[block];
    const bool within = readings[1] != 0;
    const int stored = within ? kBlockCells : static_cast<int>(readings[0] != 0);
    if (state.lit) {
      const bool rough = edges_[0].rough[block] + edges_[1].rough[block] > 0;
      const bool by_cells = within || rough || factors_ != nullptr;
      const bool stale = cotangent < state.holds_until;
      if (by_cells || stale || !state.has_moments) fill_tables(strip, block, rough);
      if (stale) review(block, cotangent);
      if (state.lit && by_cells) {
        if (factors_ == nullptr) return add_cells<false>(block, stored, sums);
        find_factors(strip, index, block);
        return add_cells<true>(block, stored, sums);
      }
    }
    for (int i = 0; i < stored; ++i) {
      for (int group = 0; group < kGroups; ++group) {
        store_prefix(prefixes_[block * kBlockCells + i], group * kLanes, sums[group]);
      }
    }
    if (!state.lit) return;
    if (!state.has_moments) find_moments(block);
    const Parabola weight[2] = {parabola(0, block), parabola(1, block)};
    for (int group = 0; group < kGroups; ++group) {
      for (int side = 0; side < 2; ++side)
        add_moments(moments_[block], weight[side], group * kLanes, sums[group].light[side]);
    }
  }

  HWY_NOINLINE void make_all_cells() {
    const Beam beam = beam_;  // Copies, which stores cannot alias.
    const Wedge wedge = wedge_;
    const Sweep sweep = sweep_of(beam, wedge);
    for (int block = 0; block < blocks_; ++block) {
      BlockShadow shadows[kGroups];
      bool shadowed = false;
      bool hidden = true;
      for (int group = 0; group < kGroups; ++group) {
        shadows[group] = block_shadow(beam, Fan(beam.shadow.projection, wedge, group * kLanes), sweep, block);
        shadowed = shadowed || shadows[group].shadowed;
        hidden = hidden && shadows[group].hidden;
      }
      BlockState& state =
          states_[block] = {.steps = shadowed ? wedge.steps : 1, .holds_until = shadowed ? kNoLight : -kNoLight};
      for (int group = 0; group < kGroups && !hidden; ++group) {
        state.lit |= make_cells(beam, wedge, sweep, shadows[group], block, group * kLanes);
      }
    }
  }

  // A stage at a time: the shorter each loop's chain of arithmetic, the more of its turns the processor can overlap.
  TYNDALL_FN bool make_cells(const Beam& beam, const Wedge& wedge, const Sweep& sweep, const BlockShadow& shadow,
                             int block, int slice) {
    const int first = block * kBlockCells;
    const Fan picture(beam.picture, wedge, slice);
    Projected places[kBlockCells];
    for (int i = 0; i < kBlockCells; ++i) places[i] = picture.at(beam, static_cast<float>(first + i) + 0.5F);
    Spectrum<Channels> lights[kBlockCells];
    for (int i = 0; i < kBlockCells; ++i) lights[i] = cell_light<Channels>(beam, places[i]);

    const int count = states_[block].steps;
    LightStep<Channels>* const steps = steps_of(block);
    bool lit = false;
    if (shadow.shadowed) {
      const Fan texels(beam.shadow.projection, wedge, slice);
      for (int i = 0; i < kBlockCells; ++i) {
        lit |= shadow_cell(beam, wedge, texels, sweep, shadow, first + i, slice, lights[i], steps + i * count);
      }
      return lit;
    }
    for (int i = 0; i < kBlockCells; ++i) lit |= unshadowed_cell(lights[i], count, slice, steps + i * count);
    return lit;
  }

  [[nodiscard]] LightStep<Channels>* steps_of(int block) const { return steps_ + block * kBlockCells * wedge_.steps; }

  // Lanes are blocks. A strip's lower edge is the last one's upper edge, so it is often there already.
  TYNDALL_FN void fit_parabolas(const Strip& strip, int side, int index, Range blocks) {
    Edge& edge = edges_[side];
    if (edge.index == index && edge.blocks.begin <= blocks.begin && blocks.end <= edge.blocks.end) return;
    const auto weight = [&](int block, float offset) TYNDALL_LAMBDA {
      const Float j = to_float(lane_index() + block) * kBlockCells + offset;
      return cell_weight(beam_, wedge_, strip.edge[side], strip.line[side], j);
    };
    const int first = std::max(blocks.begin - 1, 0);
    int stop = first;
    for (; stop <= blocks.end; stop += kLanes) store(edge.start + stop, weight(stop, 0));
    store(edge.start + stop, Float(0.F));
    for (int block = first; block < stop; block += kLanes) {
      const Float start = load(edge.start + block);
      const Float middle = weight(block, 0.5F * kBlockCells);
      const Float end = load(edge.start + block + 1);
      const Parabola fit = parabola_through(start, middle, end);
      for (int power = 0; power < 3; ++power) store(edge.coefficient[power] + block, fit.coefficient[power]);
      store(edge.rough + block, where(!is_smooth(start, middle, end), 1.F));
    }
    edge.index = index;
    edge.blocks = {first, stop - 1};
  }

  [[nodiscard]] TYNDALL_FN Parabola parabola(int side, int block) const {
    float* const* const rows = edges_[side].coefficient;
    return {{rows[0][block], rows[1][block], rows[2][block]}};
  }

  // Lanes are cells.
  TYNDALL_FN void fill_tables(const Strip& strip, int block, bool rough) {
    for (int i = 0; i < kBlockCells; i += kLanes) {
      const int cell = block * kBlockCells + i;
      const Float j = to_float(lane_index() + cell) + 0.5F;
      const Float u = to_float(lane_index() + i) - kBlockMiddle;
      for (int side = 0; side < 2; ++side) {
        store(tables_.weight[side] + cell,
              rough ? cell_weight(beam_, wedge_, strip.edge[side], strip.line[side], j) : parabola(side, block).at(u));
      }
      store(tables_.settled + cell, settled_limit(strip, j));
      store(tables_.dropped + cell, dropped_limit(strip, j));
    }
  }

  // Lists a block's open steps, and finds how long the others will stay as they are.
  HWY_NOINLINE void review(int block, float cotangent) {
    const int first = block * kBlockCells;
    const int per_cell = wedge_.steps;
    const LightStep<Channels>* const steps = steps_;
    OpenStep* const open = open_steps_;
    int count = open_count_;
    Float least = kNoLight;
    for (int j = first; j < first + kBlockCells; ++j) {
      const Float settled = tables_.settled[j];
      const Float dropped = tables_.dropped[j];
      for (int k = j * per_cell; k < (j + 1) * per_cell; ++k) {
        Float margin = kNoLight;
        unsigned slices = 0;
        for (int slice = 0; slice < kSlices; slice += kLanes) {
          const Float blocker = load(steps[k].blocker + slice);
          const Float own = select(blocker < dropped, min(settled - blocker, kSkyDepth), kNoLight);
          slices |= lane_bits(own < 0.F) << slice;
          margin = min(margin, own);
        }
        open[count] = {j, k, slices};
        count += slices != 0 ? 1 : 0;
        least = min(least, margin);
      }
    }
    open_count_ = count;

    // A crossing's nearness falls with the view ray's cotangent, in proportion to the light ray's y.
    const float y = wedge_.first.y + static_cast<float>(first) * wedge_.per_cell.y;
    const float rate = std::max(y, y + kBlockCells * wedge_.per_cell.y) / (beam_.sun ? 1 : beam_.distance);
    const float margin = lowest(least);
    BlockState& state = states_[block];
    state.holds_until = margin < 0 ? kNoLight : cotangent - 0.99F * margin / rate;
    state.lit = margin < kNoLight;
    state.has_moments = false;
  }

  HWY_NOINLINE void find_moments(int block) {
    const LightStep<Channels>* const steps = steps_of(block);
    const int count = states_[block].steps;
    for (int slice = 0; slice < kSlices; slice += kLanes) {
      MomentSums<Channels> sums;
      for (int i = 0; i < kBlockCells; ++i) {
        sums.add(i, settled_steps(steps + i * count, count, tables_.settled[block * kBlockCells + i], slice));
      }
      sums.store_in(moments_[block], slice);
    }
    states_[block].has_moments = true;
  }

  HWY_NOINLINE void find_factors(const Strip& strip, int index, int block) {
    alignas(64) float samples[kAirSamples];
    for (int side = 0; side < 2; ++side) {
      if (std::exchange(states_[block].factor_edges[(index + side) % 2], index + side) == index + side) continue;
      const int first = block * kBlockCells;
      find_air_factors({}, beam_, wedge_,
                       {strip.edge[side], strip.line[side], first, samples, tables_.factors[side] + first});
    }
  }

  template <bool Uneven, int Steps>
  TYNDALL_FN void add_cells_as(int block, int stored, RunningSum<Channels>* sums) {
    const int first = block * kBlockCells;
    const int count = Steps > 0 ? Steps : wedge_.steps;
    const StripTables tables = tables_;  // Copies, which stores cannot alias.
    const LightStep<Channels>* const steps = steps_of(block);
    Prefix<Channels>* const prefixes = prefixes_;
    for (int group = 0; group < kGroups; ++group) {
      const int slice = group * kLanes;
      RunningSum<Channels> sum = sums[group];
      for (int j = first; j < first + kBlockCells; ++j) {
        if (j < first + stored) store_prefix(prefixes[j], slice, sum);
        const Spectrum<Channels> light = settled_steps(steps + (j - first) * count, count, tables.settled[j], slice);
        for (int side = 0; side < 2; ++side) {
          const Float weight = tables.weight[side][j];
          sum.light[side] += light * (Uneven ? weight * load(tables.factors[side][j] + slice) : weight);
        }
      }
      sums[group] = sum;
    }
  }

  // The usual numbers of steps are spelt out, for the compiler to unroll.
  template <bool Uneven>
  HWY_NOINLINE void add_cells(int block, int stored, RunningSum<Channels>* sums) {
    switch (states_[block].steps) {
      case 1: return add_cells_as<Uneven, 1>(block, stored, sums);
      case kHardSteps: return add_cells_as<Uneven, kHardSteps>(block, stored, sums);
      default: return add_cells_as<Uneven, 0>(block, stored, sums);
    }
  }

  const Beam& beam_;
  Wedge wedge_;
  int blocks_;
  LightStep<Channels>* steps_ = nullptr;
  Prefix<Channels>* prefixes_ = nullptr;
  SliceRow* factors_ = nullptr;
  StripTables tables_ = {};
  OpenStep* open_steps_ = nullptr;
  int open_count_ = 0;
  Edge edges_[2];
  Moments<Channels>* moments_ = nullptr;
  BlockState* states_ = nullptr;
};

TYNDALL_KERNELS_END

#endif
