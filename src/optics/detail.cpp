#include "optics/detail.h"

#include <algorithm>

#include "optics/geometry.h"

namespace tyndall {
namespace {

void add_map_detail(const Beam& beam, Detail& detail) {
  const ShadowMap& map = beam.shadow;
  const double side = std::min(map.picture_width, map.picture_height);
  const double fade = beam.edge_fade > 0 ? beam.edge_fade : 1;
  double step = side * std::clamp(fade / 8, 1. / 1024, 1. / 64);
  double spacing = step;

  // Samples of a filter that are a whole fraction of its width apart give every texel the same weight.
  double filter_width = 0;
  if (const CookieMap& cookie = beam.cookie; cookie.texels != nullptr) {
    filter_width = std::min(double{map.picture_width} / cookie.width, double{map.picture_height} / cookie.height);
    step = std::min(step, filter_width);
    spacing = std::min(spacing, 2 * filter_width);
  }
  if (const CookieMap& filter = beam.filter; filter.texels != nullptr) {
    step = std::min(step, 1. * map.width / filter.width);
    spacing = std::min(spacing, 2. * map.width / filter.width);
  }
  double long_step = step;
  if (map.texels != nullptr) {
    // A soft source leaves nothing as fine as a texel but at the blockers themselves.
    const double finest = map.penumbra.layers != nullptr ? 1.6 : 1;
    step = std::min(step, std::max(finest, double{map.softness}));
    long_step = std::min(long_step, std::max(finest, 2. * map.softness));
    // No wider than a texel is once filtered, so that some slice sees it. With noise, slices cost more and
    // their doubt is judged more loosely, so neither extreme will do.
    const double texel = beam.air.noise_count > 0 ? 1 + map.softness : 0.7 + 2.3 * map.softness;
    // The larger a source looks from the eye, the sooner its shadows blur.
    const double half_angle = map.penumbra.per_nearness * map.texel / (beam.sun ? 1 : beam.distance + beam.least_miss);
    spacing = std::min(spacing, texel + (map.penumbra.layers != nullptr ? std::clamp(30 * half_angle, 1.3, 3.7) : 0));
    if (map.taps > 0) filter_width = 2. * map.softness;
  }
  const auto tiled = [&](double most) {
    return filter_width > 0 ? filter_width / std::ceil(filter_width / most - 1e-6) : most;
  };
  detail.step = single(tiled(step) * detail.coarseness);
  detail.long_step = single(tiled(long_step) * detail.coarseness);
  detail.slice_spacing = single(spacing * detail.coarseness);
  detail.texels_per_unit = single((beam.sun ? 1 : std::hypot(1, beam.half_width)) / map.texel);
}

void add_air_detail(const Air& air, const View& view, Detail& detail) {
  // Noise that is too fine for a few pixels of a 2K frame has averaged out along the ray, whatever the frame's own
  // size.
  const float noise_angle = std::min(3 * view.pixel_angle, 2.6e-3F * detail.coarseness * detail.coarseness);
  for (int i = 0; i < air.noise_count; ++i) {
    // A layer's deviation is 0.37 of its strength, and a sum over n features has 1 / sqrt(n) of that.
    const double strength = air.noise[i].strength;
    detail.grains[i] = {single(air.noise[i].scale / std::max(1., 1.5 * strength)),
                        single(1536 * strength * strength / detail.coarseness), noise_angle};
  }
  if (!air.varies) return;
  // A height falloff is smooth at any angle, while a volume has an outline.
  const float angle = air.volume_count > 0 ? std::min(2 * view.pixel_angle, noise_angle) : 1.4F * noise_angle;
  detail.grains[2] = {air.edge / 6 * detail.coarseness, 1280 / detail.coarseness, angle};
}

// Seen from beside a lamp, all the far air lies in a ray's last few cells. rates_at() lets those be coarse, as an
// inverse square leaves them little light. This is how much finer a falloff below 1.5 needs them.
double crowding_of(const Beam& beam) {
  if (beam.sun || !(beam.distance > 0)) return 1;
  const double reach = std::min(double{beam.air.far}, 1. / beam.air.extinction);
  return std::pow(std::clamp(reach / (24 * beam.distance), 1., 1e3),
                  std::clamp(2. * beam.shaping.spread_power - 0.5, 0., 1.));
}

}  // namespace

Detail make_detail(const Beam& beam, double coarseness) {
  Detail detail;
  detail.coarseness = single(coarseness);
  if (beam.even()) return detail;
  if (beam.has_texels()) add_map_detail(beam, detail);
  add_air_detail(beam.air, beam.view, detail);
  detail.closest_pixels = single(0.75 * coarseness);
  // What the rates do not foresee needs a margin.
  const bool foreseen = beam.air.noise_count == 0 && !beam.air.varies && !beam.shaping.by_distance;
  const double crowding = coarseness > 1 ? 1 : crowding_of(beam);
  detail.change_per_strip = single((coarseness > 1 ? 0.3 : (foreseen ? 0.2 : 0.14)) / crowding);
  detail.change_per_cell = single((foreseen ? 0.25 : 0.1) / crowding);
  const Shaping& shaping = beam.shaping;
  detail.variation = 4 * shaping.per_reach + 0.7F * shaping.per_tint;

  // A spot's rays also turn through the phase function's peak, and through 1 / r^2 across a wide picture.
  const double turning =
      beam.sun ? 0 : std::max(6 / (1 - std::abs(double{beam.air.anisotropy})), 16. * beam.half_width);
  detail.fewest_steps =
      static_cast<int>(std::max(64., turning) * (shaping.active ? 4 : 1) * std::min(crowding, 8.) / coarseness);
  return detail;
}

}  // namespace tyndall
