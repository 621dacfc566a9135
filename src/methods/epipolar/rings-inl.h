// What is found of a whole frame before it is divided.
#if defined(TYNDALL_METHODS_EPIPOLAR_RINGS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_EPIPOLAR_RINGS_INL_H
#undef TYNDALL_METHODS_EPIPOLAR_RINGS_INL_H
#else
#define TYNDALL_METHODS_EPIPOLAR_RINGS_INL_H
#endif

#include "methods/epipolar/coordinates-inl.h"
#include "methods/epipolar/rings.h"
#include "methods/march/march-inl.h"

TYNDALL_KERNELS_BEGIN

// Through the middle of a tile.
TYNDALL_FN Ray tile_ray(const View& view, Int column, int row) {
  constexpr float kCentre = (kTileSide - 1) / 2.F;
  return view_ray(view, to_float(column) * kTileSide + kCentre, static_cast<float>(row * kTileSide) + kCentre);
}

TYNDALL_FN Int patch_of(const Rings& rings, const Ray& ray) {
  const Int from_middle = (to_bits(elevation(ray)) >> 24) - Rings::kMiddle;
  const Int ring = min(max(from_middle + rings.each_side, Int(0)), Int(2 * rings.each_side));
  const Float sectors = lookup16(rings.sectors, ring);
  const Float sector = clamp((0.25F * azimuth(ray, 1) + 0.5F) * sectors, 0.F, sectors - 1.F);
  return to_int(lookup16(rings.first_patch, ring) + floor(sector));
}

// An error is small if it is small beside the frame's mean light, which is the sum of a few hundred rough probes.
inline constexpr int kProbes = 512;
inline constexpr int kProbeSteps = 32;

// Summed over the channels.
template <int Channels>
TYNDALL_FN Float probe_light(const Beam& beam, const Rays& rays, Int probe, const Marching& marching) {
  const TileGrid& grid = rays.grid;
  const Float n = to_float(probe) + 0.5F;
  const Float turns = n * 0.61803399F;
  const Float x = floor((turns - floor(turns)) * static_cast<float>(grid.columns * kTileSide - 1));
  const Float y = floor(n * (static_cast<float>(grid.rows * kTileSide) / kProbes));
  const Ray ray = view_ray(beam.view, x, y);
  const Span span = lit_span(beam, ray, gather(rays.depths.data, to_int(y) * rays.depths.width + to_int(x)));
  const Mask reached = span.start < span.end;
  if (!any(reached)) return 0.F;
  const Spectrum<Channels> light =
      march<Channels>(beam, marching, ray, {where(reached, span.start), where(reached, span.end)}, pixel_offset(x, y));
  Float sum = 0.F;
  for (int c = 0; c < Channels; ++c) sum += where(reached, light[c]);
  return sum * (1.F / kProbes);
}

TYNDALL_KERNELS_END

#endif
