// The CPU's schedule for one wedge: make its cells, then sum and shade a strip at a time, all within the cache.
#if defined(TYNDALL_BACKENDS_CPU_WEDGE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_BACKENDS_CPU_WEDGE_INL_H
#undef TYNDALL_BACKENDS_CPU_WEDGE_INL_H
#else
#define TYNDALL_BACKENDS_CPU_WEDGE_INL_H
#endif

#include <algorithm>
#include <cmath>

#include "backends/cpu/samples-inl.h"
#include "methods/epipolar/cells-inl.h"
#include "methods/epipolar/shade-inl.h"

TYNDALL_KERNELS_BEGIN

template <int Channels>
class WedgeShader {
 public:
  WedgeShader(const LightTask& task, const Wedge& wedge, Samples& samples, Scratch& scratch)
      : task_(task),
        beam_(task.beam),
        wedge_(wedge),
        samples_(samples),
        scratch_(scratch),
        blocks_(wedge.cells / kBlockCells + 1) {
    const std::size_t cells = std::size_t{kBlockCells} * blocks_;
    cells_ = reinterpret_cast<Cell<Channels>*>(scratch.cells.reserve(cells * sizeof(Cell<Channels>) / sizeof(float)));
    prefixes_ = reinterpret_cast<Prefix<Channels>*>(
        scratch.prefixes.reserve(cells * sizeof(Prefix<Channels>) / sizeof(float) + kSlices) + kSlices);
    float* const tables = scratch.tables.reserve(4 * cells);
    tables_ = {{tables, tables + cells}, tables + 2 * cells, tables + 3 * cells};
    bounds_ = scratch.block_bounds.reserve(2 * blocks_);
    scratch.open_steps.reserve(kStepsPerCell * cells);
  }

  // Holds the samples' light. Returns the rms of its likely error, as a share of that light plus the frame's mean.
  float shade_all(Range range) {
    make_all_cells();
    const Int first_bits = wedge_.first_strip_bits;
    const int shift = wedge_.strip_shift;
    const std::vector<int>& starts = samples_.sort(
        range, wedge_.strips,
        [&](Float /*azimuth*/, Float elevation) TYNDALL_LAMBDA { return (to_bits(elevation) - first_bits) >> shift; });
    float doubt = 0;
    for (int strip = 0; strip < wedge_.strips; ++strip) {
      const Range part{range.begin + starts[strip], range.begin + starts[strip + 1]};
      if (part.size() > 0) doubt += shade_strip(strip_of(beam_, wedge_, strip), part);
    }
    return std::sqrt(doubt / static_cast<float>(range.size()));
  }

 private:
  static constexpr int kGroups = kSlices / kLanes;

  HWY_NOINLINE void make_all_cells() {
    const Beam beam = beam_;  // Copies, which stores cannot alias.
    const Wedge wedge = wedge_;
    const Sweep sweep = sweep_of(beam, wedge);
    for (int block = 0; block < blocks_; ++block) {
      Blockers bounds{kNoLight, -kNoLight};
      for (int slice = 0; slice < kSlices; slice += kLanes) {
        const Blockers part = make_cells(beam, wedge, sweep, block, slice, cells_ + block * kBlockCells);
        bounds = {min(bounds.farthest, part.farthest), max(bounds.nearest, part.nearest)};
      }
      bounds_[2 * block] = lowest(bounds.farthest);
      bounds_[2 * block + 1] = highest(bounds.nearest);
    }
  }

  // Finds each sample's whole cells, and marks the blocks in which a prefix will be read. Returns the cells' range.
  HWY_NOINLINE Range find_whole_cells(Range range) {
    float* const found = scratch_.whole_cells.reserve(4 * (range.size() + kLanes));
    scratch_.wanted_blocks.assign(blocks_, 0);
    char* const wanted = scratch_.wanted_blocks.data();
    Float first = kSkyDepth;
    Float last = 0.F;
    for (int i = range.begin; i < range.end; i += kLanes) {
      const Sample sample = samples_.at(i, range.end);
      const WholeCells cells = whole_cells(beam_, wedge_, view_ray(beam_.view, sample.x, sample.y), sample.span);
      const Float values[4] = {cells.first, cells.last, cells.span.start, cells.span.end};
      for (int k = 0; k < 4; ++k) store(found + 4 * (i - range.begin) + k * kLanes, values[k]);
      first = min(first, cells.first);
      last = max(last, cells.last);
      int blocks[kLanes];
      store(blocks, to_int(cells.last * (1.F / kBlockCells)));
      for (const int block : blocks) wanted[block] = 1;
      if (!any(cells.first > 0.F)) continue;
      store(blocks, to_int(cells.first * (1.F / kBlockCells)));
      for (const int block : blocks) wanted[block] = 1;
    }
    const Range cells{static_cast<int>(lowest(first)), static_cast<int>(highest(last))};
    wanted[cells.begin / kBlockCells] = 1;
    return cells;
  }

  template <bool Wanted, bool AllSettled>
  TYNDALL_FN void add_block(int block, const StripTables& tables, RunningSum<Channels>* sums, int*& open_end) {
    const Cell<Channels>* const cells = cells_;
    Prefix<Channels>* const prefixes = prefixes_;
#pragma GCC unroll 2
    for (int j = block * kBlockCells; j < (block + 1) * kBlockCells; ++j) {
      unsigned open = 0;
      for (int group = 0; group < kGroups; ++group) {
        if constexpr (Wanted) store_prefix(prefixes[j], group * kLanes, sums[group]);
        open |= add_cell<Channels, AllSettled>(cells[j], tables, j, group * kLanes, sums[group]);
      }
      for (int k = 0; k < kStepsPerCell && !AllSettled; ++k) {
        *open_end = j * kStepsPerCell + k;
        open_end += open >> k & 1U;
      }
    }
  }

  HWY_NOINLINE StripSums<Channels> sum_strip(const Strip& strip, Range cells) {
    const int first_block = cells.begin / kBlockCells;
    const int last_block = cells.end / kBlockCells;
    const StripTables tables = tables_;
    {
      const Beam beam = beam_;
      const Wedge wedge = wedge_;
      for (int j = first_block * kBlockCells; j < (last_block + 1) * kBlockCells; j += kLanes) {
        fill_tables(beam, wedge, strip, j, tables);
      }
    }
    RunningSum<Channels> sums[kGroups];
    for (auto& sum : sums) sum.light[0] = sum.light[1] = grey<Channels>(0.F);
    int* open_end = scratch_.open_steps.data();
    for (int block = first_block; block <= last_block; ++block) {
      const int first = block * kBlockCells;
      const int last = first + kBlockCells - 1;
      if (scratch_.wanted_blocks[block] != 0) {
        add_block<true, false>(block, tables, sums, open_end);
      } else if (bounds_[2 * block] >= std::max(tables.dropped[first], tables.dropped[last])) {
        continue;
      } else if (bounds_[2 * block + 1] <= std::min(tables.settled[first], tables.settled[last])) {
        add_block<false, true>(block, tables, sums, open_end);
      } else {
        add_block<false, false>(block, tables, sums, open_end);
      }
    }
    const int* const open = scratch_.open_steps.data();
    return {cells_, prefixes_, first_block * kBlockCells, tables, open, static_cast<int>(open_end - open)};
  }

  // Returns the sum of the squares of the samples' doubts.
  HWY_NOINLINE float shade_strip(const Strip& strip, Range range) {
    const StripSums<Channels> sums = sum_strip(strip, find_whole_cells(range));
    Float doubt = 0.F;
    for (int i = range.begin; i < range.end; i += kLanes) {
      const Sample sample = samples_.at(i, range.end);
      const float* const found = scratch_.whole_cells.data() + 4 * (i - range.begin);
      const WholeCells cells{load(found), load(found + kLanes), {load(found + 2 * kLanes), load(found + 3 * kLanes)}};
      const Shaded<Channels> shaded =
          shade(beam_, wedge_, strip, sums, view_ray(beam_.view, sample.x, sample.y), sample.span, cells);
      samples_.hold(i, shaded.light);
      Float scale = Channels * task_.mean_light + 1e-30F;
      for (int c = 0; c < Channels; ++c) scale += shaded.light[c];
      doubt += where(lane_index() < range.end - i, square(min(shaded.doubt / scale, 1.F)));
    }
    return total(doubt);
  }

  const LightTask& task_;
  const Beam& beam_;
  const Wedge& wedge_;
  Samples& samples_;
  Scratch& scratch_;
  int blocks_;
  Cell<Channels>* cells_ = nullptr;
  Prefix<Channels>* prefixes_ = nullptr;
  float* bounds_ = nullptr;  // for each block, the farthest and nearest blocker that has light before it
  StripTables tables_ = {};
};

TYNDALL_KERNELS_END

#endif
