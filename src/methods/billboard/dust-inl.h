// Motes and sparkles, where two layers of Worley noise are both high.
#if defined(TYNDALL_METHODS_BILLBOARD_DUST_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_BILLBOARD_DUST_INL_H
#undef TYNDALL_METHODS_BILLBOARD_DUST_INL_H
#else
#define TYNDALL_METHODS_BILLBOARD_DUST_INL_H
#endif

#include "methods/billboard/passes.h"
#include "methods/reference/reference-inl.h"
#include "optics/span-inl.h"
#include "passes/pixels-inl.h"

TYNDALL_KERNELS_BEGIN

TYNDALL_FN Float along(const Ramp& ramp, Float x) { return (x - ramp.start) * ramp.steepness; }

// A map that covers -1..1, with y up.
TYNDALL_FN CookieMap plain_map(const float* texels, int width, int height) {
  return {texels, width, height, 1, {{1, 0, 0}, 0}, {{0, 1, 0}, 0}};
}

// A grey map, which repeats at each whole x and y.
TYNDALL_FN Float sample_repeating(const float* texels, int width, int height, Float x, Float y) {
  const Projected place{2.F * (x - floor(x)) - 1.F, 2.F * (y - floor(y)) - 1.F, 0.F, 0.F};
  return sample_cookie<1>(plain_map(texels, width, height), place)[0];
}

// 1 at each cell's own point, and 0 from a third of a cell away.
TYNDALL_FN Float worley(Float column, int row) {
  constexpr float kPerTexel = 1.F * MakeWorley::kCells / MakeWorley::kSide;
  const Float x = (column - 0.5F) * kPerTexel;
  const Float y = (static_cast<float>(row) - 0.5F) * kPerTexel;
  Float nearest = 1.F;
  // Only the four cells around the nearest corner have points that near.
  for (int k = 0; k < 4; ++k) {
    const Float left = floor(x + (k % 2 == 0 ? -0.5F : 0.5F));
    const Float top = floor(y + (k < 2 ? -0.5F : 0.5F));
    Int hash = (to_int(left) & (MakeWorley::kCells - 1)) + ((to_int(top) & (MakeWorley::kCells - 1)) << 8) + 1;
    for (int round = 0; round < 3; ++round) hash = wrapping_multiply(hash ^ (hash >> 15), 0x2C9277B5);
    const auto jitter = [&](int shift) TYNDALL_LAMBDA { return to_float((hash >> shift) & 1023) * (1.F / 1024); };
    nearest = min(nearest, square(left + jitter(12) - x) + square(top + jitter(22) - y));
  }
  return max(1.F - 3.F * sqrt(nearest), 0.F);
}

TYNDALL_FN void run_pass(const MakeWorley& pass, const Run& run) {
  store_pairs(pass.texels + 2 * (run.y * (MakeWorley::kSide + 2) + run.x), run.count, worley(run.columns(), run.y),
              worley(run.columns(), run.y + 1));
}

// The light of the dust, as a multiple of its beam's. `pixel` is a pixel's width in cells: motes that pixels would miss
// are faded out, or they would flicker.
TYNDALL_FN Float dust_at(const DustField& dust, const Vector3& point, float pixel) {
  Float pattern = 2.F;
  for (int i = 0; i < 2; ++i) {
    pattern *= sample_repeating(dust.worley, MakeWorley::kSide, MakeWorley::kSide, value(dust.x[i], point),
                                value(dust.y[i], point));
  }
  return (dust.mote_gain * smoothstep(along(dust.motes, pattern)) +
          dust.sparkle_gain * smoothstep(along(dust.sparkles, pattern))) *
         saturate(2 - 8 * pixel);
}

// Each shell stands for the air half-way to its neighbours.
TYNDALL_BIG_FN void run_pass(const AddDust& pass, const Run& run) {
  const Beam& beam = pass.beam;
  Ray ray = view_ray(beam.view, run.columns(), run.row());
  const Float depth = load_depths(pass.depth, run);
  ray.surface = surface_distance(ray, depth);
  const Span span = lit_span(beam, ray, depth);
  const Passage lamp = passage(beam, ray);
  Float4 gains{{0.F, 0.F, 0.F, 0.F}};
  TYNDALL_ROLLED
  for (int shell = 0; shell < pass.shells; ++shell) {
    const float t = beam.air.near + (static_cast<float>(shell) + 0.5F) * pass.spacing;
    const Mask lit = (span.start < t) & (span.end > t);
    if (!any(lit)) continue;
    const Float dust = where(lit, dust_at(pass.dust, point_at(beam, ray, t), pass.pixel * (ray.parallel ? 1 : t)));
    if (!any(dust > 0.F)) continue;
    const Spectrum<3> light =
        beam.cookie.channels == 3 ? integrand<3>(beam, ray, lamp, t) : grey<3>(integrand<1>(beam, ray, lamp, t)[0]);
    for (int c = 0; c < 3; ++c)
      gains.v[c] += where(dust > 0.F, dust * light[c] * (pass.spacing * channel_of(beam.power, c)));
  }
  add_colors(pass.target, run, gains);
}

TYNDALL_KERNELS_END

#endif
