// Shades one patch by the chosen method.
#if defined(TYNDALL_BACKENDS_CPU_PATCH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_BACKENDS_CPU_PATCH_INL_H
#undef TYNDALL_BACKENDS_CPU_PATCH_INL_H
#else
#define TYNDALL_BACKENDS_CPU_PATCH_INL_H
#endif

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "backends/cpu/wedge-inl.h"
#include "methods/march/march-inl.h"
#include "methods/reference/reference-inl.h"

TYNDALL_KERNELS_BEGIN

// A tile that the light cannot reach is given rings.patches, which is no patch.
inline void assign_tiles(const LightTask& task, const Rings& rings, int row, int* patch_of_tile) {
  const Beam& beam = task.beam;
  const View& view = beam.view;
  const TileGrid& grid = task.grid;
  const auto length = [](const Float3& a) { return std::hypot(a.x, a.y, a.z); };
  const float radius = 0.5F * kTileSide * std::hypot(length(view.per_x), length(view.per_y));
  constexpr float kCentre = (kTileSide - 1) / 2.F;
  for (int column = 0; column < grid.columns; column += kLanes) {
    const Float x = to_float(lane_index() + column) * kTileSide + kCentre;
    const Ray ray = view_ray(view, x, static_cast<float>(row * kTileSide) + kCentre);
    const Int from_middle = (to_bits(elevation(ray)) >> 24) - Rings::kMiddle;
    const Int ring = min(max(from_middle + rings.each_side, Int(0)), Int(2 * rings.each_side));
    const Float sectors = lookup16(rings.sectors, ring);
    const Float sector = clamp((0.25F * azimuth(ray, 1) + 0.5F) * sectors, 0.F, sectors - 1.F);
    int patches[kLanes];
    const Mask reached = may_be_lit(beam, ray, radius, load(task.deepest + row * grid.columns + column));
    store(patches, select(reached, to_int(lookup16(rings.first_patch, ring) + floor(sector)), Int(rings.patches)));
    std::copy_n(patches, std::min(kLanes, grid.columns - column), patch_of_tile + row * grid.columns + column);
  }
}

// From a few hundred rays in a few steps each.
template <int Channels>
float estimate_mean_light(const LightTask& task) {
  constexpr int kRays = 512;
  const int width = task.grid.columns * kTileSide;
  const int height = task.grid.rows * kTileSide;
  Float sum = 0.F;
  for (int i = 0; i < kRays; i += kLanes) {
    const Float n = to_float(lane_index() + i) + 0.5F;
    const Float turns = n * 0.61803399F;
    const Float x = floor((turns - floor(turns)) * static_cast<float>(width - 1));
    const Float y = floor(n * (static_cast<float>(height) / kRays));
    const Int tile = (to_int(y) >> 2) * task.grid.columns + (to_int(x) >> 2);
    const Float depth = gather(task.depths, (tile << 4) + ((to_int(y) & 3) << 2) + (to_int(x) & 3));
    const Ray ray = view_ray(task.beam.view, x, y);
    Span span = lit_span(task.beam, ray, depth);
    const Mask reached = span.start < span.end;
    if (!any(reached)) continue;
    span = {where(reached, span.start), where(reached, span.end)};
    const Spectrum<Channels> light = march<Channels>(task.beam, {32, 1}, ray, span, pixel_offset(x, y));
    for (int c = 0; c < Channels; ++c) sum += where(reached, light[c]);
  }
  return total(sum) / (kRays * Channels);
}

template <int Channels>
void shade_each_ray(const LightTask& task, Samples& samples, Range range) {
  const Settings& settings = task.settings;
  const Marching marching =
      settings.method == Method::march ? Marching{settings.steps, static_cast<float>(settings.jitter)} : Marching{};
  for (int i = range.begin; i < range.end; i += kLanes) {
    if (task.cancelled()) return;
    const Sample sample = samples.at(i, range.end);
    samples.hold(i, range.end,
                 settings.quality == Quality::reference
                     ? reference<Channels>(task.beam, sample.ray, sample.span)
                     : march<Channels>(task.beam, marching, sample.ray, sample.span, pixel_offset(sample.x, sample.y)));
  }
}

// Divides the samples until each part is one wedge, and again wherever its slices prove too far apart. What slices
// cannot serve, or would serve more slowly, is marched.
template <int Channels>
void shade_by_slices(const LightTask& task, Samples& samples, Scratch& scratch) {
  const Beam& beam = task.beam;
  const float most_doubt = tolerated_doubt(beam);
  std::vector<Range> pending{samples.all()};
  while (!pending.empty() && !task.cancelled()) {
    const Range range = pending.back();
    pending.pop_back();
    const Extent extent = samples.extent(range);
    const float turn = extent.azimuth.high - extent.azimuth.low;
    int parts = range.size() > 2 * kSlices ? wedges_needed(beam, extent) : 0;
    if (parts == 1) {
      std::optional<Wedge> wedge = aim_wedge(beam, extent, samples.heading());
      if (wedge) wedge = divide_wedge(beam, extent, *wedge, texels_crossed(beam, *wedge));
      parts = 0;
      if (wedge) {
        const float doubt = WedgeShader<Channels>(task, *wedge, samples, scratch).shade_all(range);
        if (doubt <= most_doubt) continue;
        parts = doubt <= 3 * most_doubt ? 2 : 4;
      }
    }
    if (parts == 0 || !(turn > 1e-6F)) {
      shade_each_ray<Channels>(task, samples, range);
      continue;
    }
    const float scale = static_cast<float>(parts) / turn;
    const std::vector<int>& starts = samples.sort(range, parts, [&](Float azimuth, Float /*elevation*/) TYNDALL_LAMBDA {
      return to_int((azimuth - extent.azimuth.low) * scale);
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
  samples.add_to_output<Channels>();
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
