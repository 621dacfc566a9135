// The first and last of Mitchell's three steps: the occlusion image, and the blend.
#if defined(TYNDALL_METHODS_RADIAL_PASSES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_RADIAL_PASSES_INL_H
#undef TYNDALL_METHODS_RADIAL_PASSES_INL_H
#else
#define TYNDALL_METHODS_RADIAL_PASSES_INL_H
#endif

#include "methods/radial/fans-inl.h"
#include "optics/cookie-inl.h"
#include "optics/noise-inl.h"

TYNDALL_KERNELS_BEGIN

// What is negative, NaN or infinite gives no light.
TYNDALL_FN Float usable(Float value) { return where((value > 0.F) & (value < 1e20F), value); }

TYNDALL_FN Float load_matte(const ImageView& matte, const Run& run, int right = 0, int down = 0) {
  return clamp(load_pixels(matte, {run.x + right, run.y + down, run.count}), 0.F, 1.F);
}

// 1 where light gets by and 0 where it is blocked, for any source but luminance.
TYNDALL_FN Float openness(const Occlude& pass, const Run& run) {
  if (pass.source == RaySource::sky) return where(load_depths(pass.depth, run) >= pass.sky_distance, 1.F);
  if (pass.source != RaySource::edges) return load_matte(pass.matte, run);
  return min(sqrt(square(load_matte(pass.matte, run, 1, 0) - load_matte(pass.matte, run, -1, 0)) +
                  square(load_matte(pass.matte, run, 0, 1) - load_matte(pass.matte, run, 0, -1))),
             1.F);
}

struct Offset {
  Float x, y, length;
};

// In pixels' widths.
TYNDALL_FN Offset offset_from(const RayCenter& center, const Run& run) {
  const Float x = run.columns() - center.x;
  const Float y = (run.row() - center.y) / center.pixel_aspect;
  return {x, y, sqrt(x * x + y * y)};
}

TYNDALL_FN void run_pass(const Occlude& pass, const Run& run) {
  Float4 color{{1.F, 1.F, 1.F, 0.F}};
  Float share = 1.F;  // of the colour, that shines
  Float open = 1.F;
  if (pass.source == RaySource::luminance || pass.source == RaySource::sky) {
    color = load_colors(pass.plate, run);
    for (int c = 0; c < 3; ++c) color.v[c] = usable(color.v[c]);
    const Float level = luminance(color.v[0], color.v[1], color.v[2]);
    const Float excess = max(level - pass.threshold, 0.F);
    if (pass.threshold > 0) share = excess / max(level, pass.threshold);
    open = min(excess / std::max(pass.threshold, 1e-9F), 1.F);
  }
  if (pass.source != RaySource::luminance) {
    open = pass.invert ? 1.F - openness(pass, run) : openness(pass, run);
    share *= open;
  }
  const float leak = 1 - pass.contrast;
  share = lerp(share, 1.F, leak) * pass.brightness;
  open = lerp(open, 1.F, leak);
  Float disc = 0.F;
  if (pass.disc_radius > 0) {
    disc = saturate(pass.disc_radius + 0.5F - offset_from(pass.center, run).length) * open * pass.disc_brightness;
  }
  for (int c = 0; c < 3; ++c) color.v[c] = color.v[c] * share + disc;
  color.v[3] = 1.F - open;
  store_framed(pass.to, run, color);
}

// The same all along a ray, with a mean of 1.
TYNDALL_FN Float shimmer_at(const AddRays& pass, const Run& run) {
  const Streaks& streaks = pass.streaks;
  if (streaks.parallel) {
    const Float across = (run.columns() * streaks.normal[0] + run.row() * streaks.normal[1]) * streaks.frequency;
    return 1.F + streaks.strength * noise_at(streaks.lattice, {across, 0.F, streaks.age});
  }
  const Offset offset = offset_from(pass.center, run);
  const Float cells = streaks.frequency / max(offset.length, 1.F);  // to a pixel
  // Streaks narrower than a pixel would make moire around the centre.
  const Float strength = streaks.strength * saturate(1.F / cells - 0.5F);
  return 1.F + strength * noise_at(streaks.lattice, {offset.x * cells, offset.y * cells, streaks.age});
}

// Not inlined, so that a region's last pixels go through the very instructions that the frame's do.
TYNDALL_BIG_FN void run_pass(const AddRays& pass, const Run& run) {
  const float scale = 1.F / static_cast<float>(pass.factor);
  Float4 light = pass.summed.records == nullptr
                     ? sum_rays(pass.sum, run.columns(), run.y)
                     : bilinear(pass.summed, (run.columns() + 0.5F) * scale - 0.5F, (run.row() + 0.5F) * scale - 0.5F);
  const Float shimmer = pass.streaks.strength > 0 ? shimmer_at(pass, run) : Float(1.F);
  for (int c = 0; c < 3; ++c) light.v[c] = min(light.v[c] * shimmer * channel_of(pass.gain, c), 1e30F);
  const Float kept = 1.F - pass.dark * saturate(light.v[3]);

  if (!pass.light.empty()) store_colors(pass.light, run, light);
  if (!pass.group.empty()) store_colors(pass.group, run, light);
  if (!pass.transmittance.empty()) store_colors(pass.transmittance, run, {{kept, kept, kept, kept}});
  if (!pass.plate.empty()) add_scaled(light, load_colors(pass.plate, run), kept);
  store_colors(pass.output, run, light);
}

TYNDALL_KERNELS_END

#endif
