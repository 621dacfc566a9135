// The CPU's schedule for one wedge: make its cells, then sum and shade a strip at a time, all within the cache.
#if defined(TYNDALL_BACKENDS_CPU_WEDGE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_BACKENDS_CPU_WEDGE_INL_H
#undef TYNDALL_BACKENDS_CPU_WEDGE_INL_H
#else
#define TYNDALL_BACKENDS_CPU_WEDGE_INL_H
#endif

#include "backends/cpu/sweep-inl.h"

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
        sweep_(beam_, wedge, scratch) {}

  // Holds the samples' light. Returns the sum of their doubt_squared().
  float shade_all(Range range) {
    const std::vector<int>& starts =
        samples_.sort(range, wedge_.strips,
                      [&](Float /*azimuth*/, Float elevation) TYNDALL_LAMBDA { return strip_at(wedge_, elevation); });
    float doubt = 0;
    for (int strip = 0; strip < wedge_.strips; ++strip) {
      const Range part{range.begin + starts[strip], range.begin + starts[strip + 1]};
      if (part.size() > 0) doubt += shade_strip(strip, part);
    }
    return doubt;
  }

 private:
  // Finds each sample's whole cells, and marks the blocks in which a prefix will be read. Returns the cells' range.
  HWY_NOINLINE Range find_whole_cells(Range range) {
    float* const found = scratch_.whole_cells.reserve(4 * (range.size() + kLanes));
    scratch_.readings.assign(2 * wedge_.blocks(), 0);
    char* const readings = scratch_.readings.data();
    const auto mark = [&](Float cell) TYNDALL_LAMBDA {
      int places[kLanes];
      store(places, ((to_int(cell) >> 4) << 1) + min(to_int(cell) & (kBlockCells - 1), Int(1)));
      for (const int place : places) readings[place] = 1;
    };
    Float first = kSkyDepth;
    Float last = 0.F;
    for (int i = range.begin; i < range.end; i += kLanes) {
      const Sample sample = samples_.at(i, range.end);
      const WholeCells cells = whole_cells(beam_, wedge_, sample.ray, sample.span);
      const Float values[4] = {cells.first, cells.last, cells.span.start, cells.span.end};
      for (int k = 0; k < 4; ++k) store(found + 4 * (i - range.begin) + k * kLanes, values[k]);
      first = min(first, cells.first);
      last = max(last, cells.last);
      for_each_end_tap(beam_, wedge_, sample.ray, cells,
                       [&](Float cell, Float /*share*/) TYNDALL_LAMBDA { mark(cell); });
      if (any(cells.first > 0.F)) mark(cells.first);
    }
    const Range cells{static_cast<int>(lowest(first)), static_cast<int>(highest(last))};
    readings[cells.begin / kBlockCells * 2] = 1;
    return cells;
  }

  // Lists the open steps that are in the rays' own slices, and before their ends.
  TYNDALL_FN static int find_met_steps(const StripSums<Channels>& sums, const WholeCells& cells, const Blend& blend,
                                       int* met) {
    const int stop = static_cast<int>(highest(cells.last));
    const Float slice = to_float(blend.index);
    const unsigned slices =
        (4U << static_cast<unsigned>(highest(slice))) - (1U << static_cast<unsigned>(lowest(slice)));
    int count = 0;
    for (int i = 0; i < sums.open_count; ++i) {
      met[count] = i;
      count += static_cast<int>((sums.open_steps[i].slices & slices) != 0) &
               static_cast<int>(sums.open_steps[i].cell < stop);
    }
    return count;
  }

  [[nodiscard]] TYNDALL_FN Shaded<Channels> shade(const Strip& strip, const StripSums<Channels>& sums, const Ray& ray,
                                                  const WholeCells& cells) const {
    const Blend blend = blend_at(wedge_, strip, ray);
    SliceSums<Channels> light;
    const Crossings line = crossings(beam_, wedge_, ray);
    const StripTables& tables = sums.tables;
    int* const met = scratch_.met_steps.data();
    const int count = sums.open_count > 0 ? find_met_steps(sums, cells, blend, met) : 0;
    for (const int i : std::span(met, count)) {
      const int j = sums.open_steps[i].cell;
      OpenCell cell{j, {tables.weight[0][j], tables.weight[1][j]}, tables.settled[j], {}};
      for (int side = 0; side < 2 && tables.factors[0] != nullptr; ++side) cell.factors[side] = tables.factors[side][j];
      add_open_step(beam_, wedge_, ray, line, cells, blend, cell, sums.steps[sums.open_steps[i].step], light.light);
    }

    for_each_end_tap(beam_, wedge_, ray, cells, [&](Float cell, Float share) TYNDALL_LAMBDA {
      light.add_prefix(sums.prefixes, blend, cell, share);
    });
    if (any(cells.first > static_cast<float>(sums.first_cell)))
      light.add_prefix(sums.prefixes, blend, cells.first, -1.F);
    return whole_light(ray, cells, blend, light);
  }

  HWY_NOINLINE float shade_strip(int index, Range range) {
    const Strip strip = strip_of(beam_, wedge_, index);
    const Range spanned = find_whole_cells(range);
    const StripSums<Channels> sums = sweep_.sum(index, strip, spanned, scratch_.readings.data());
    scratch_.met_steps.reserve(sums.open_count);
    Float doubt = 0.F;
    for (int i = range.begin; i < range.end; i += kLanes) {
      const Sample sample = samples_.at(i, range.end);
      const float* const found = scratch_.whole_cells.data() + 4 * (i - range.begin);
      const WholeCells cells{load(found), load(found + kLanes), {load(found + 2 * kLanes), load(found + 3 * kLanes)}};
      Shaded<Channels> shaded = shade(strip, sums, sample.ray, cells);
      const Float doubts = doubt_squared(shaded, task_.mean_light);
      doubt += where(lane_index() < range.end - i, doubts);
      shaded.light += end_light<Channels>(beam_, sample.ray, sample.span, cells);
      samples_.hold(i, range.end, shaded.light, doubts);
    }
    return total(doubt);
  }

  const LightTask& task_;
  const Beam& beam_;
  const Wedge& wedge_;
  Samples& samples_;
  Scratch& scratch_;
  StripSweep<Channels> sweep_;
};

TYNDALL_KERNELS_END

#endif
