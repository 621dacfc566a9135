// Shades one patch by the chosen method.
#if defined(TYNDALL_BACKENDS_CPU_PATCH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_BACKENDS_CPU_PATCH_INL_H
#undef TYNDALL_BACKENDS_CPU_PATCH_INL_H
#else
#define TYNDALL_BACKENDS_CPU_PATCH_INL_H
#endif

#include <algorithm>
#include <cmath>
#include <vector>

#include "backends/cpu/wedge-inl.h"
#include "methods/epipolar/plan-inl.h"
#include "methods/epipolar/rings-inl.h"
#include "methods/reference/reference-inl.h"

TYNDALL_KERNELS_BEGIN

inline void assign_tiles(const LightTask& task, const Rings& rings, int row, TileRow& listed) {
  const View& view = task.beam.view;
  const int columns = task.rays.grid.columns;
  listed.count = 0;
  for (int column = 0; column < columns; column += kLanes) {
    const Mask chosen = (load(task.choices + row * columns + column) > kNoRays) & (lane_index() < columns - column);
    if (!any(chosen)) continue;
    // Parallel rays have no rings, and go by rows.
    const Int patch =
        view.parallel ? Int(row % rings.patches) : patch_of(rings, tile_ray(view, lane_index() + column, row));
    store_where(chosen, listed.patches + listed.count, patch);
    listed.count += store_where(chosen, listed.tiles + listed.count, lane_index() + (row * columns + column));
  }
}

template <int Channels>
float estimate_mean_light(const LightTask& task) {
  Float sum = 0.F;
  for (int i = 0; i < kProbes; i += kLanes)
    sum += probe_light<Channels>(task.beam, task.rays, lane_index() + i, {kProbeSteps, 1});
  return total(sum);
}

template <int Channels>
void shade_each_ray(const LightTask& task, Samples& samples, Range range) {
  const Settings& settings = task.settings;
  const Marching marching = marching_of(settings);
  for (int i = range.begin; i < range.end; i += kLanes) {
    if (task.cancelled()) return;
    const Sample sample = samples.at(i, range.end, task.beam.view.parallel);
    samples.hold(i, range.end,
                 settings.quality == Quality::reference
                     ? reference<Channels>(task.beam, sample.ray, sample.span)
                     : march<Channels>(task.beam, marching, sample.ray, sample.span, pixel_offset(sample.x, sample.y)),
                 0.F);
  }
}

// Divides the samples until each part is one wedge, and again wherever its slices prove too far apart. What slices
// cannot serve, or would serve more slowly, is marched.
template <int Channels>
void shade_by_slices(const LightTask& task, Samples& samples, Scratch& scratch) {
  const Beam& beam = task.beam;
  std::vector<Range> pending{samples.all()};
  while (!pending.empty() && !task.cancelled()) {
    const Range range = pending.back();
    pending.pop_back();
    const Extent extent = samples.extent(range);
    Wedge wedge;
    int parts = plan_samples(beam, extent, samples.heading(), wedge);
    if (parts == kOneWedge) {
      parts = review_wedge(beam, extent, WedgeShader<Channels>(task, wedge, samples, scratch).shade_all(range));
    }
    if (parts == kMarchThem) shade_each_ray<Channels>(task, samples, range);
    if (parts <= kOneWedge) continue;
    const std::vector<int>& starts = samples.sort(range, parts, [&](Float azimuth, Float /*elevation*/) TYNDALL_LAMBDA {
      return part_at(extent.azimuth, parts, azimuth);
    });
    for (int part = parts - 1; part >= 0; --part) {
      if (starts[part] < starts[part + 1])
        pending.push_back({range.begin + starts[part], range.begin + starts[part + 1]});
    }
  }
}

template <int Channels>
void shade_samples(const LightTask& task, Samples& samples, Scratch& scratch) {
  if (uses_slices(task.settings, task.beam)) {
    shade_by_slices<Channels>(task, samples, scratch);
  } else {
    shade_each_ray<Channels>(task, samples, samples.all());
  }
  samples.add_to_output();
}

inline float mean_light(const LightTask& task) {
  return task.beam.cookie.channels == 1 ? estimate_mean_light<1>(task) : estimate_mean_light<3>(task);
}

inline void shade_patch(const LightTask& task, const Patch& patch, Scratch& scratch) {
  Samples samples(task, patch, scratch);
  if (samples.all().size() == 0) return;
  if (task.beam.cookie.channels == 1) {
    shade_samples<1>(task, samples, scratch);
  } else {
    shade_samples<3>(task, samples, scratch);
  }
}

TYNDALL_KERNELS_END

#endif
