// The parts of the picture that are not beams: haze, dimming, and the light's depth.
#if defined(TYNDALL_PASSES_COMPOSITE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_PASSES_COMPOSITE_INL_H
#undef TYNDALL_PASSES_COMPOSITE_INL_H
#else
#define TYNDALL_PASSES_COMPOSITE_INL_H
#endif

#include "optics/cookie-inl.h"
#include "optics/scattering-inl.h"
#include "passes/edges-inl.h"

TYNDALL_KERNELS_BEGIN

struct Veiled {
  Float haze;   // the share of its colour that is added
  Float plate;  // the share that is kept
};

TYNDALL_FN Veiled veiled(const Beam& beam, const Veil& veil, const Ray& ray, Float depth) {
  const Float end = min(depth * ray.length, beam.air.far);
  const Float haze = veil.haze_density > 0 ? veil.haze_density * view_column(beam, ray, veil.haze_distance, end) : 0.F;
  if (veil.dimming == 0) return {haze * mean_transmittance(haze), 1.F};
  const Float air = beam.air.extinction * view_column(beam, ray, beam.air.near, end);
  return {haze * mean_transmittance(haze), 1 - veil.dimming + veil.dimming * transmittance(air + haze)};
}

TYNDALL_FN void write_background(const Background& pass, const Run& run, Float haze_share, const Float4& kept) {
  Float4 haze;
  for (int c = 0; c < 3; ++c) haze.v[c] = haze_share * channel_of(pass.veil.haze_color, c);
  if (!pass.haze.empty()) store_colors(pass.haze, run, haze);
  if (!pass.transmittance.empty()) store_colors(pass.transmittance, run, kept);
  if (pass.output.empty()) return;
  Float4 colors = load_colors(pass.plate, run);
  for (int c = 0; c < 3; ++c) {
    const Float plate = select(kept.v[c] < 1.F, where(kept.v[c] > 0.F, colors.v[c] * kept.v[c]), colors.v[c]);
    colors.v[c] = select(haze.v[c] > 0.F, plate + haze.v[c], plate);
  }
  store_colors(pass.output, run, colors);
}

// At the depth of each lane's neighbour.
TYNDALL_FN Veiled veiled_beside(const Background& pass, const Run& run, const Ray& ray, Int neighbour) {
  int codes[kLanes];
  float depths[kLanes] = {};
  store(codes, neighbour);
  for (int i = 0; i < run.count; ++i) {
    depths[i] = first_lane(load_depths(pass.depth, {run.x + i + dx_of(codes[i]), run.y + dy_of(codes[i]), 1}));
  }
  return veiled(pass.beam, pass.veil, ray, load(depths));
}

TYNDALL_FN void run_pass(const Background& pass, const Run& run) {
  const Ray ray = view_ray(pass.beam.view, run.columns(), run.row());
  const EdgeBlend blend = load_blend(pass.edges, run);
  if (!any(blend.blended)) {
    const Veiled shares = veiled(pass.beam, pass.veil, ray, load_depths(pass.depth, run));
    return write_background(pass, run, shares.haze, {{shares.plate, shares.plate, shares.plate, 1.F}});
  }
  const Veiled near = veiled_beside(pass, run, ray, blend.near);
  const Veiled far = veiled_beside(pass, run, ray, blend.far);
  // Each surface's own colour is dimmed by its own depth.
  const Int colors = pass.edges.colors == nullptr ? Int(0) : to_bits(load_edge_map(pass.edges, pass.edges.colors, run));
  Float4 kept;
  for (int c = 0; c < 3; ++c)
    kept.v[c] = lerp(far.plate, near.plate, to_float((colors >> 10 * c) & 1023) * (1.F / 1023));
  write_background(pass, run, lerp(far.haze, near.haze, blend.coverage), kept);
}

// Each lane sums from its sample to the last of the pixel's, and those that began at the first are written.
TYNDALL_FN void run_pass(const SampledBackground& pass, const Run& run) {
  const Background& background = pass.background;
  const Int index = to_int(run.columns());
  const Float4 first = gather4(pass.samples, index << 2);
  const auto is_here = [&](const Float4& sample) TYNDALL_LAMBDA {
    return abs(sample.v[0] - first.v[0]) + abs(sample.v[1] - first.v[1]) < 0.5F;
  };
  const Mask leads = (index < 1) | !is_here(gather4(pass.samples, max(index - 1, Int(0)) << 2));
  const Ray ray = view_ray(background.beam.view, first.v[0], first.v[1]);
  Float haze = 0.F;
  Float lost = 0.F;
  Mask summing = leads;
  for (Int next = index; any(summing); next = next + 1) {
    const Float4 sample = gather4(pass.samples, min(next, Int(pass.count - 1)) << 2);
    summing = summing & (next < pass.count) & is_here(sample);
    const Veiled shares = veiled(background.beam, background.veil, ray,
                                 planar_depth(background.depth.decoder, sample.v[2], sample.v[0], sample.v[1]));
    haze += where(summing, sample.v[3] * shares.haze);
    lost += where(summing, sample.v[3] * (1.F - shares.plate));
  }
  float records[4 * kLanes];
  store4(records, {{select(leads, first.v[0], -1.F), first.v[1], haze, 1.F - lost}});
  for (const float* record = records; record < records + 4 * run.count; record += 4) {
    const Run pixel{static_cast<int>(record[0]), static_cast<int>(record[1]), 1};
    if (pass.region.contains(pixel.x, pixel.y))
      write_background(background, pixel, record[2], {{record[3], record[3], record[3], 1.F}});
  }
}

TYNDALL_FN void run_pass(const MeanDepth& pass, const Run& run) {
  const auto brightness = [&](const ImageView& image) TYNDALL_LAMBDA {
    return luminance(load_pixels(image, run, 0), load_pixels(image, run, 1), load_pixels(image, run, 2));
  };
  const Float light = brightness(pass.light) * view_ray(pass.view, run.columns(), run.row()).length;
  store_pixels(pass.target, run, 0, where(light > 1e-30F, brightness(pass.moment) / max(light, 1e-30F)));
}

TYNDALL_KERNELS_END

#endif
