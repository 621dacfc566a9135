// The light on a view ray, from its strip's sums. Lanes are samples.
#if defined(TYNDALL_METHODS_EPIPOLAR_SHADE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_EPIPOLAR_SHADE_INL_H
#undef TYNDALL_METHODS_EPIPOLAR_SHADE_INL_H
#else
#define TYNDALL_METHODS_EPIPOLAR_SHADE_INL_H
#endif

#include "methods/epipolar/strip-inl.h"
#include "methods/march/step-inl.h"

TYNDALL_KERNELS_BEGIN

// The cells that lie wholly within a span: from `first` to before `last`.
struct WholeCells {
  Float first, last;
  Span span;
};

TYNDALL_FN WholeCells whole_cells(const Beam& beam, const Wedge& wedge, const Ray& ray, const Span& span) {
  const auto cells = static_cast<float>(wedge.cells);
  const Float first = ceil(clamp(cell_through(beam, wedge, ray, span.start), 0.F, cells));
  const Float last = floor(clamp(cell_through(beam, wedge, ray, span.end), 0.F, cells));
  const Crossings line = crossings(beam, wedge, ray);
  const Float start = clamp(crossing_distance(beam, wedge, ray, line, first), span.start, span.end);
  const Float end = clamp(crossing_distance(beam, wedge, ray, line, last), start, span.end);
  return {first, max(first, last), {start, end}};
}

// The first whole cell that a soft holdout fades.
TYNDALL_FN Float first_faded_cell(const Beam& beam, const Wedge& wedge, const Ray& ray, const WholeCells& cells) {
  const Float t = clamp(ray.surface - beam.holdout_softness, cells.span.start, cells.span.end);
  return select(t < cells.span.end, floor(clamp(cell_through(beam, wedge, ray, t), cells.first, cells.last)),
                cells.last);
}

struct OpenStep {
  int cell;
  int step;  // among all of the wedge's
};

template <int Channels>
struct StripSums {
  const LightStep<Channels>* steps;
  const Prefix<Channels>* prefixes;  // valid at each sample's first and last cell; readable a row past either end
  int first_cell;                    // where they start from 0
  StripTables tables;
  const OpenStep* open_steps;  // in order
  int open_count;
};

template <int Channels>
struct Shaded {
  Spectrum<Channels> light;
  Float doubt;  // the likely error of blending between slices, summed over the channels
};

// Between slice `index` and the next, and between the strip's edges.
struct Blend {
  Int index;
  Float across, up;
};

// Light in four neighbouring slices, so that second differences can tell how far it is from linear between the middle
// two.
template <int Channels>
struct SliceSums {
  Float4 light[Channels];

  TYNDALL_FN void add_prefix(const Prefix<Channels>* prefixes, const Blend& blend, Float cell, Float share) {
    const Int index = to_int(cell) * (2 * Channels * kSlices) + blend.index - 1;
    const Float upper = share * blend.up;
    for (int c = 0; c < Channels; ++c) {
      const Float4 low = gather4(prefixes->light[0][c], index);
      const Float4 high = gather4(prefixes->light[1][c], index);
      for (int k = 0; k < 4; ++k) light[c].v[k] += low.v[k] * (share - upper) + high.v[k] * upper;
    }
  }
};

// A soft holdout's fade is taken in a few runs of cells, each with its mean.
template <int Channels>
TYNDALL_BIG_FN void add_faded_cells(const Beam& beam, const Wedge& wedge, const Ray& ray,
                                    const StripSums<Channels>& sums, const WholeCells& cells, const Blend& blend,
                                    SliceSums<Channels>& slices) {
  constexpr int kRuns = 8;
  const Crossings line = crossings(beam, wedge, ray);
  const auto distance = [&](Float cell) TYNDALL_LAMBDA {
    return clamp(crossing_distance(beam, wedge, ray, line, cell), cells.span.start, cells.span.end);
  };
  Float cell = first_faded_cell(beam, wedge, ray, cells);
  const Float start = distance(cell);
  Float t = start;
  Float share = 1.F;
  for (int run = 1; run <= kRuns && any(cell < cells.last); ++run) {
    const Float aim = cell_through(beam, wedge, ray, lerp(start, cells.span.end, static_cast<float>(run) / kRuns));
    const Float next = run == kRuns ? cells.last : floor(clamp(aim + 0.5F, cell, cells.last));
    const Float next_t = distance(next);
    const Float next_share = select(cell < next, holdout_fade(beam, ray, t, next_t), share);
    slices.add_prefix(sums.prefixes, blend, cell, share - next_share);
    cell = next;
    t = next_t;
    share = next_share;
  }
  slices.add_prefix(sums.prefixes, blend, cells.last, share);
}

template <int Channels>
TYNDALL_FN Shaded<Channels> settled_light(const Beam& beam, const Wedge& wedge, const Ray& ray,
                                          const StripSums<Channels>& sums, const WholeCells& cells,
                                          const Blend& blend) {
  SliceSums<Channels> slices;
  for (Float4& light : slices.light) light = {{0.F, 0.F, 0.F, 0.F}};
  if (beam.holdout_softness > 0) {
    SliceSums<Channels> faded = slices;  // A copy, so that the usual way can keep its sums in registers.
    add_faded_cells(beam, wedge, ray, sums, cells, blend, faded);
    slices = faded;
  } else {
    slices.add_prefix(sums.prefixes, blend, cells.last, 1.F);
  }
  if (any(cells.first > static_cast<float>(sums.first_cell)))
    slices.add_prefix(sums.prefixes, blend, cells.first, -1.F);

  const Mask has_before = Int(0) < blend.index;
  const Mask has_after = blend.index < kSlices - 2;
  Shaded<Channels> shaded;
  shaded.doubt = 0.F;
  for (int c = 0; c < Channels; ++c) {
    const Float* const v = slices.light[c].v;
    shaded.light[c] = where(cells.first < cells.last, lerp(v[1], v[2], blend.across));
    shaded.doubt +=
        max(where(has_before, abs(v[0] - 2.F * v[1] + v[2])), where(has_after, abs(v[1] - 2.F * v[2] + v[3])));
  }
  // Linear blending errs by 0.09 of a smooth curve's second difference, and by 0.24 of a jump's.
  shaded.doubt *= 0.15F;
  return shaded;
}

template <int Channels>
TYNDALL_FN Spectrum<Channels> open_light(const Beam& beam, const Wedge& wedge, const Ray& ray,
                                         const StripSums<Channels>& sums, const WholeCells& cells, const Blend& blend) {
  Spectrum<Channels> light = grey<Channels>(0.F);
  if (sums.open_count == 0) return light;
  const Crossings line = crossings(beam, wedge, ray);
  const Float steepness = steepness_of(line.per_cell);
  const StripTables& tables = sums.tables;
  const Int slices[2] = {blend.index, blend.index + 1};
  const Float shares[2] = {1.F - blend.across, blend.across};
  const int stop = static_cast<int>(highest(cells.last));
  for (int i = 0; i < sums.open_count && sums.open_steps[i].cell < stop; ++i) {
    const int j = sums.open_steps[i].cell;
    const LightStep<Channels>& step = sums.steps[sums.open_steps[i].step];
    const Float middle = static_cast<float>(j) + 0.5F;
    Float weights[2] = {tables.weight[0][j], tables.weight[1][j]};
    if (tables.factors[0] != nullptr) {
      for (int side = 0; side < 2; ++side) {
        const float* const row = tables.factors[side][j];
        weights[side] *= lerp(lookup16(row, slices[0]), lookup16(row, slices[1]), blend.across);
      }
    }
    Float weight = where((middle > cells.first) & (middle < cells.last), lerp(weights[0], weights[1], blend.up));
    if (beam.holdout_softness > 0) {
      const Float t = crossing_distance(beam, wedge, ray, line, middle);
      weight *= holdout_fade(beam, ray, t, t);
    }
    const Float nearness = line.nearness(middle);
    for (int s = 0; s < 2; ++s) {
      const Float blocker = lookup16(step.blocker, slices[s]);
      const Float lit =
          where(blocker > tables.settled[j], lit_share(nearness, steepness, blocker) * weight * shares[s]);
      for (int c = 0; c < Channels; ++c) light[c] += lit * lookup16(step.light[c], slices[s]);
    }
  }
  return light;
}

// The part cells at a span's ends are marched on the sample's own ray, so a surface or a hard cone cuts it exactly.
template <int Channels>
TYNDALL_FN Spectrum<Channels> end_light(const Beam& beam, const Ray& ray, const Span& span, const WholeCells& cells) {
  const Passage lamp = passage(beam, ray);
  Spectrum<Channels> light = grey<Channels>(0.F);
#pragma GCC unroll 1
  for (int side = 0; side < 2; ++side) {
    const Span end = side == 0 ? Span{span.start, cells.span.start} : Span{cells.span.end, span.end};
    // Where a span ends on a faded outline, there is nothing to add.
    const Projected place = project(beam, beam.picture, point_at(beam, ray, 0.5F * (end.start + end.end)));
    if (!any((end.start < end.end) & (cone(beam, place) > 2e-3F))) continue;
    light += step_light<Channels>(beam, ray, lamp, station_at(beam, ray, lamp, end.start),
                                  station_at(beam, ray, lamp, end.end), 0.F, beam.shadow.texels != nullptr);
  }
  return light;
}

template <int Channels>
TYNDALL_FN Shaded<Channels> shade(const Beam& beam, const Wedge& wedge, const Strip& strip,
                                  const StripSums<Channels>& sums, const Ray& ray, const Span& span,
                                  const WholeCells& cells) {
  const Float slice =
      clamp((azimuth(ray, wedge.heading) - wedge.first_azimuth) * wedge.slices_per_azimuth, 0.F, kSlices - 1.001F);
  const Float up = saturate((elevation(ray) - strip.elevation[0]) / (strip.elevation[1] - strip.elevation[0]));
  const Blend blend{to_int(slice), slice - floor(slice), up};

  Shaded<Channels> shaded = settled_light(beam, wedge, ray, sums, cells, blend);
  shaded.light += open_light(beam, wedge, ray, sums, cells, blend);
  const Float per_sine = 1.F / ray.sine;
  for (int c = 0; c < Channels; ++c) shaded.light[c] = max(shaded.light[c], 0.F) * per_sine;
  shaded.doubt *= per_sine;
  shaded.light += end_light<Channels>(beam, ray, span, cells);
  return shaded;
}

TYNDALL_KERNELS_END

#endif
