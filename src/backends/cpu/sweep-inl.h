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
#include "methods/epipolar/cells-inl.h"
#include "methods/epipolar/shade-inl.h"

TYNDALL_KERNELS_BEGIN

// Where a strip's samples read the prefix sums of a block.
inline constexpr char kUnread = 0;
inline constexpr char kAtStart = 1;
inline constexpr char kWithin = 2;

template <int Channels>
class StripSweep {
 public:
  StripSweep(const Beam& beam, const Wedge& wedge, Scratch& scratch)
      : beam_(beam), wedge_(wedge), blocks_(wedge.cells / kBlockCells + 1) {
    const std::size_t cells = std::size_t{kBlockCells} * blocks_;
    cells_ = reserve_as<Cell<Channels>>(scratch.cells, cells);
    prefixes_ = reserve_as<Prefix<Channels>>(scratch.prefixes, cells + 1) + 1;
    moments_ = reserve_as<Moments<Channels>>(scratch.moments, blocks_);
    float* const tables = scratch.tables.reserve(4 * cells);
    tables_ = {{tables, tables + cells}, tables + 2 * cells, tables + 3 * cells};
    open_steps_ = scratch.open_steps.reserve(kStepsPerCell * cells);
    const int row = blocks_ + 2 * kLanes;
    float* next = scratch.block_rows.reserve(std::size_t{13} * row);
    for (Edge& edge : edges_) {
      for (float** values :
           {&edge.start, &edge.coefficient[0], &edge.coefficient[1], &edge.coefficient[2], &edge.rough}) {
        *values = std::exchange(next, next + row);
      }
    }
    holds_until_ = next;
    lit_ = next + row;
    make_all_cells();
  }

  [[nodiscard]] int blocks() const { return blocks_; }

  HWY_NOINLINE StripSums<Channels> sum(int index, const Strip& strip, Range cells, const char* readings) {
    const Range blocks{cells.begin / kBlockCells, cells.end / kBlockCells + 1};
    std::swap(edges_[0], edges_[1]);
    for (int side = 0; side < 2; ++side) fit_parabolas(strip, side, index + side, blocks);
    const float cotangent = lowest(strip.edge[1].direction.x / strip.edge[1].sine);

    open_count_ = 0;
    RunningSum<Channels> sums[kGroups];
    for (auto& sum : sums) sum.light[0] = sum.light[1] = grey<Channels>(0.F);
    for (int block = blocks.begin; block < blocks.end; ++block) {
      const bool stale = cotangent < holds_until_[block];
      const bool dark = lit_[block] == 0;
      const bool rough = edges_[0].rough[block] + edges_[1].rough[block] > 0;
      const bool within = (readings[block] & kWithin) != 0;
      if (!dark && (within || rough)) {
        add_cells(strip, block, rough, stale, sums);
        continue;
      }
      for (int i = 0; i < (within ? kBlockCells : readings[block]); ++i) {
        for (int group = 0; group < kGroups; ++group) {
          store_prefix(prefixes_[block * kBlockCells + i], group * kLanes, sums[group]);
        }
      }
      if (dark) continue;
      if (stale) find_moments(strip, block, cotangent);
      const Parabola weight[2] = {parabola(0, block), parabola(1, block)};
      for (int group = 0; group < kGroups; ++group) add_moments(moments_[block], weight, group * kLanes, sums[group]);
    }
    return {cells_, prefixes_, blocks.begin * kBlockCells, tables_, open_steps_, open_count_};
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

  template <class T>
  static T* reserve_as(Buffer<float>& buffer, std::size_t count) {
    return reinterpret_cast<T*>(buffer.reserve(count * sizeof(T) / sizeof(float)));
  }

  HWY_NOINLINE void make_all_cells() {
    const Beam beam = beam_;  // Copies, which stores cannot alias.
    const Wedge wedge = wedge_;
    const Sweep sweep = sweep_of(beam, wedge);
    for (int block = 0; block < blocks_; ++block) {
      bool lit = false;
      for (int slice = 0; slice < kSlices; slice += kLanes) {
        lit |= make_cells(beam, wedge, sweep, block, slice, cells_ + block * kBlockCells);
      }
      lit_[block] = lit ? 1 : 0;
      holds_until_[block] = kNoLight;
    }
  }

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
      const Float u = to_float(lane_index() + i) - 0.5F * (kBlockCells - 1);
      for (int side = 0; side < 2; ++side) {
        store(tables_.weight[side] + cell,
              rough ? cell_weight(beam_, wedge_, strip.edge[side], strip.line[side], j) : parabola(side, block).at(u));
      }
      store(tables_.settled + cell, settled_limit(strip, j));
      store(tables_.dropped + cell, dropped_limit(strip, j));
    }
  }

  // Lists a block's open steps. Returns by how much nearness the others are settled: below 0 if one is open, and
  // kNoLight if all are dropped.
  TYNDALL_FN float list_open_steps(int block) {
    Float least = kNoLight;
    int* const open = open_steps_;
    int count = open_count_;
    for (int j = block * kBlockCells; j < (block + 1) * kBlockCells; ++j) {
      const Float settled = tables_.settled[j];
      const Float dropped = tables_.dropped[j];
      for (int k = 0; k < kStepsPerCell; ++k) {
        Float margin = kNoLight;
        for (int slice = 0; slice < kSlices; slice += kLanes) {
          const Float blocker = load(cells_[j].steps[k].blocker + slice);
          margin = min(margin, select(blocker < dropped, min(settled - blocker, kSkyDepth), kNoLight));
        }
        open[count] = j * kStepsPerCell + k;
        count += any(margin < 0.F) ? 1 : 0;
        least = min(least, margin);
      }
    }
    open_count_ = count;
    return lowest(least);
  }

  HWY_NOINLINE void find_moments(const Strip& strip, int block, float cotangent) {
    fill_tables(strip, block, false);
    const float margin = list_open_steps(block);
    const int first = block * kBlockCells;
    // A crossing's nearness falls with the view ray's cotangent, in proportion to the light ray's y.
    const float y = wedge_.first.y + static_cast<float>(first) * wedge_.per_cell.y;
    const float rate = std::max(y, y + kBlockCells * wedge_.per_cell.y) / (beam_.sun ? 1 : beam_.distance);
    holds_until_[block] = margin < 0 ? kNoLight : cotangent - 0.99F * margin / rate;
    lit_[block] = margin < kNoLight ? 1 : 0;

    for (int slice = 0; slice < kSlices; slice += kLanes) {
      Spectrum<Channels> sums[3] = {grey<Channels>(0.F), grey<Channels>(0.F), grey<Channels>(0.F)};
      for (int i = 0; i < kBlockCells; ++i) {
        const float u = static_cast<float>(i) - 0.5F * (kBlockCells - 1);
        const Spectrum<Channels> light = settled_steps(cells_[first + i], tables_.settled[first + i], slice);
        sums[0] += light;
        sums[1] += light * u;
        sums[2] += light * (u * u);
      }
      for (int power = 0; power < 3; ++power) {
        for (int c = 0; c < Channels; ++c) store(moments_[block].light[power][c] + slice, sums[power][c]);
      }
    }
  }

  TYNDALL_FN void add_cells(const Strip& strip, int block, bool rough, bool stale, RunningSum<Channels>* sums) {
    fill_tables(strip, block, rough);
    if (stale && list_open_steps(block) == kNoLight) lit_[block] = 0;
    const StripTables tables = tables_;
    const Cell<Channels>* const cells = cells_;
    Prefix<Channels>* const prefixes = prefixes_;
    for (int group = 0; group < kGroups; ++group) {
      RunningSum<Channels> sum = sums[group];
      for (int j = block * kBlockCells; j < (block + 1) * kBlockCells; ++j) {
        store_prefix(prefixes[j], group * kLanes, sum);
        const Spectrum<Channels> light = settled_steps(cells[j], tables.settled[j], group * kLanes);
        for (int side = 0; side < 2; ++side) sum.light[side] += light * tables.weight[side][j];
      }
      sums[group] = sum;
    }
  }

  const Beam& beam_;
  const Wedge& wedge_;
  int blocks_;
  Cell<Channels>* cells_ = nullptr;
  Prefix<Channels>* prefixes_ = nullptr;
  StripTables tables_ = {};
  int* open_steps_ = nullptr;
  int open_count_ = 0;
  Edge edges_[2];
  // For each block:
  Moments<Channels>* moments_ = nullptr;
  float* holds_until_ = nullptr;  // the cotangent of the highest view ray for which its moments are right
  float* lit_ = nullptr;          // 0 once all of its steps are dropped
};

TYNDALL_KERNELS_END

#endif
