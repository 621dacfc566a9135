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
struct Shaded {
  Spectrum<Channels> light;
  Float doubt;  // the likely error of blending between slices, summed over the channels
};

// Between slice `index` and the next, and between the strip's edges.
struct Blend {
  Int index;
  Float across, up;
};

TYNDALL_FN Blend blend_at(const Wedge& wedge, const Strip& strip, const Ray& ray) {
  const Float slice =
      clamp((azimuth(ray, wedge.heading) - wedge.first_azimuth) * wedge.slices_per_azimuth, 0.F, kSlices - 1.001F);
  const Float up = saturate((elevation(ray) - strip.elevation[0]) / (strip.elevation[1] - strip.elevation[0]));
  return {to_int(slice), slice - floor(slice), up};
}

// A ray's light, and the second differences on either side that tell how far from linear it is between its slices.
template <int Channels>
struct SliceSums {
  Spectrum<Channels> light;
  Spectrum<Channels> bend[2];

  TYNDALL_FN SliceSums() { light = bend[0] = bend[1] = grey<Channels>(0.F); }

  // The prefixes must be readable a float past either end.
  TYNDALL_FN void add_prefix(const Prefix<Channels>* prefixes, const Blend& blend, Float cell, Float share) {
    const Int index = to_int(cell) * (2 * Channels * kSlices) + blend.index - 1;
    for (int c = 0; c < Channels; ++c) {
      const Float4 low = gather4(prefixes->light[0][c], index);
      const Float4 high = gather4(prefixes->light[1][c], index);
      Float v[4];
      for (int k = 0; k < 4; ++k) v[k] = lerp(low.v[k], high.v[k], blend.up);
      light[c] += share * lerp(v[1], v[2], blend.across);
      for (int k = 0; k < 2; ++k) bend[k][c] += share * (v[k] - 2.F * v[k + 1] + v[k + 2]);
    }
  }
};

inline constexpr int kFadeRuns = 8;

// A ray's settled light is the sum of the prefixes that tap(cell, share) is called for, less that at its first cell. A
// soft holdout's fade is taken in a few runs of cells, each with its mean.
template <class Tap>
TYNDALL_FN void for_each_end_tap(const Beam& beam, const Wedge& wedge, const Ray& ray, const WholeCells& cells,
                                 Tap tap) {
  if (beam.holdout_softness == 0) return tap(cells.last, 1.F);
  const Crossings line = crossings(beam, wedge, ray);
  const auto distance = [&](Float cell) TYNDALL_LAMBDA {
    return clamp(crossing_distance(beam, wedge, ray, line, cell), cells.span.start, cells.span.end);
  };
  const Float start = clamp(ray.surface - beam.holdout_softness, cells.span.start, cells.span.end);
  Float cell = select(start < cells.span.end,
                      floor(clamp(cell_through(beam, wedge, ray, start), cells.first, cells.last)), cells.last);
  Float t = distance(cell);
  Float share = 1.F;
  for (int run = 1; run <= kFadeRuns && any(cell < cells.last); ++run) {
    const Float aim = cell_through(beam, wedge, ray, lerp(start, cells.span.end, static_cast<float>(run) / kFadeRuns));
    const Float next = run == kFadeRuns ? cells.last : floor(clamp(aim + 0.5F, cell, cells.last));
    const Float next_t = distance(next);
    const Float next_share = select(cell < next, holdout_fade(beam, ray, t, next_t), share);
    tap(cell, share - next_share);
    cell = next;
    t = next_t;
    share = next_share;
  }
  tap(cells.last, share);
}

// What a strip knows of a cell that has an open step.
struct OpenCell {
  int index;
  float weight[2];
  float settled;
  const float* factors[2];  // null in even air
};

// Adds the light of a step's open slices.
template <int Channels>
TYNDALL_FN void add_open_step(const Beam& beam, const Wedge& wedge, const Ray& ray, const Crossings& line,
                              const WholeCells& cells, const Blend& blend, const OpenCell& cell,
                              const LightStep<Channels>& step, Spectrum<Channels>& light) {
  const Float middle = static_cast<float>(cell.index) + 0.5F;
  Float weights[2] = {cell.weight[0], cell.weight[1]};
  for (int side = 0; side < 2 && cell.factors[0] != nullptr; ++side) {
    weights[side] *=
        lerp(lookup16(cell.factors[side], blend.index), lookup16(cell.factors[side] + 1, blend.index), blend.across);
  }
  Float weight = where((middle > cells.first) & (middle < cells.last), lerp(weights[0], weights[1], blend.up));
  if (beam.holdout_softness > 0) {
    const Float t = crossing_distance(beam, wedge, ray, line, middle);
    weight *= holdout_fade(beam, ray, t, t);
  }
  const Float shares[2] = {weight - weight * blend.across, weight * blend.across};
  for (int s = 0; s < 2; ++s) {
    const Float blocker = lookup16(step.blocker + s, blend.index);
    const Float lit = where(blocker > cell.settled,
                            lit_share(line.nearness(middle), steepness_of(line.per_cell), blocker) * shares[s]);
    for (int c = 0; c < Channels; ++c) light[c] += lit * lookup16(step.light[c] + s, blend.index);
  }
}

// The light of a ray's whole cells.
template <int Channels>
TYNDALL_FN Shaded<Channels> whole_light(const Ray& ray, const WholeCells& cells, const Blend& blend,
                                        const SliceSums<Channels>& sums) {
  const Mask has_before = Int(0) < blend.index;
  const Mask has_after = blend.index < kSlices - 2;
  const Float per_sine = where(cells.first < cells.last, 1.F / ray.sine);
  Shaded<Channels> shaded;
  shaded.doubt = 0.F;
  for (int c = 0; c < Channels; ++c) {
    shaded.light[c] = max(sums.light[c], 0.F) * per_sine;
    shaded.doubt += max(where(has_before, abs(sums.bend[0][c])), where(has_after, abs(sums.bend[1][c])));
  }
  // Linear blending errs by 0.09 of a smooth curve's second difference, and by 0.24 of a jump's.
  shaded.doubt *= 0.15F * per_sine;
  return shaded;
}

// As a share of the light plus the frame's mean.
template <int Channels>
TYNDALL_FN Float doubt_squared(const Shaded<Channels>& shaded, float mean_light) {
  Float scale = mean_light + 1e-30F;
  for (int c = 0; c < Channels; ++c) scale += shaded.light[c];
  return square(min(shaded.doubt / scale, 1.F));
}

// The part cells at a span's ends are marched on the sample's own ray, so a surface or a hard cone cuts it exactly.
template <int Channels>
TYNDALL_FN Spectrum<Channels> end_light(const Beam& beam, const Ray& ray, const Span& span, const WholeCells& cells) {
  constexpr float kLongRay = 48;  // cells, beside which a part cell's penumbra does not show
  const Passage lamp = passage(beam, ray);
  Spectrum<Channels> light = grey<Channels>(0.F);
  TYNDALL_ROLLED
  for (int side = 0; side < 2; ++side) {
    const Span end = side == 0 ? Span{span.start, cells.span.start} : Span{cells.span.end, span.end};
    if (!any(end.start < end.end)) continue;
    // Where a span ends on a faded outline, there is nothing to add.
    const Projected place = project(beam, beam.picture, point_at(beam, ray, 0.5F * (end.start + end.end)));
    if (!any((end.start < end.end) & (cone(beam, place) > 2e-3F))) continue;
    light += step_light<Channels>(beam, ray, lamp, station_at(beam, ray, lamp, end.start),
                                  station_at(beam, ray, lamp, end.end), 0.F, beam.shadow.texels != nullptr,
                                  cells.last - cells.first >= kLongRay, rows_for_an_estimate(beam.shadow));
  }
  return light;
}

TYNDALL_KERNELS_END

#endif
