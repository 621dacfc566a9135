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

template <int Channels>
struct StripSums {
  const Cell<Channels>* cells;
  const Prefix<Channels>* prefixes;  // valid at each sample's first and last cell; readable a row past either end
  int first_cell;                    // where they start from 0
  StripTables tables;
  const int* open_steps;  // cell * kStepsPerCell + step, in order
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

template <int Channels>
TYNDALL_FN Shaded<Channels> settled_light(const StripSums<Channels>& sums, const WholeCells& cells,
                                          const Blend& blend) {
  constexpr int kFloats = 2 * Channels * kSlices;
  // Four slices, so that second differences can tell how far the light is from linear between the middle two.
  const Int at_first = to_int(cells.first) * kFloats + blend.index - 1;
  const Int at_last = to_int(cells.last) * kFloats + blend.index - 1;
  const bool late_start = any(cells.first > static_cast<float>(sums.first_cell));
  const Mask has_before = Int(0) < blend.index;
  const Mask has_after = blend.index < kSlices - 2;

  Shaded<Channels> shaded;
  shaded.doubt = 0.F;
  for (int c = 0; c < Channels; ++c) {
    Float4 sides[2];
    for (int side = 0; side < 2; ++side) {
      const float* row = sums.prefixes->light[side][c];
      sides[side] = gather4(row, at_last);
      if (!late_start) continue;
      const Float4 before = gather4(row, at_first);
      for (int k = 0; k < 4; ++k) sides[side].v[k] = sides[side].v[k] - before.v[k];
    }
    Float v[4];
    for (int k = 0; k < 4; ++k) v[k] = lerp(sides[0].v[k], sides[1].v[k], blend.up);
    shaded.light[c] = max(lerp(v[1], v[2], blend.across), 0.F);
    shaded.doubt +=
        max(where(has_before, abs(v[0] - 2.F * v[1] + v[2])), where(has_after, abs(v[1] - 2.F * v[2] + v[3])));
  }
  // Linear blending errs by 0.09 of a smooth curve's second difference, and by 0.24 of a jump's.
  shaded.doubt *= 0.15F;
  return shaded;
}

template <int Channels>
TYNDALL_FN Spectrum<Channels> open_light(const StripSums<Channels>& sums, const WholeCells& cells, const Blend& blend,
                                         const Crossings& line) {
  Spectrum<Channels> light = grey<Channels>(0.F);
  const Float steepness = steepness_of(line.per_cell);
  const Int slices[2] = {blend.index, blend.index + 1};
  const Float shares[2] = {1.F - blend.across, blend.across};
  const int stop = static_cast<int>(highest(cells.last)) * kStepsPerCell;
  for (int i = 0; i < sums.open_count && sums.open_steps[i] < stop; ++i) {
    const int j = sums.open_steps[i] / kStepsPerCell;
    const LightStep<Channels>& step = sums.cells[j].steps[sums.open_steps[i] % kStepsPerCell];
    const Float middle = static_cast<float>(j) + 0.5F;
    const Float weight = where((middle > cells.first) & (middle < cells.last),
                               lerp(sums.tables.weight[0][j], sums.tables.weight[1][j], blend.up));
    const Float nearness = line.nearness(middle);
    for (int s = 0; s < 2; ++s) {
      const Float blocker = lookup16(step.blocker, slices[s]);
      const Float lit =
          where(blocker > sums.tables.settled[j], lit_share(nearness, steepness, blocker) * weight * shares[s]);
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

  Shaded<Channels> shaded = settled_light(sums, cells, blend);
  shaded.light += open_light(sums, cells, blend, crossings(beam, wedge, ray));
  const Float per_sine = 1.F / ray.sine;
  shaded.light = shaded.light * per_sine;
  shaded.doubt *= per_sine;
  shaded.light += end_light<Channels>(beam, ray, span, cells);
  return shaded;
}

TYNDALL_KERNELS_END

#endif
