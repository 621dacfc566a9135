// Billboard beams: the light on each, the tiles that each touches, and their masks.
#if defined(TYNDALL_METHODS_BILLBOARD_QUADS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_BILLBOARD_QUADS_INL_H
#undef TYNDALL_METHODS_BILLBOARD_QUADS_INL_H
#else
#define TYNDALL_METHODS_BILLBOARD_QUADS_INL_H
#endif

#include "methods/billboard/dust-inl.h"
#include "passes/splash-inl.h"

TYNDALL_KERNELS_BEGIN

TYNDALL_FN void run_pass(const AverageDepth& pass, const Run& run) {
  const auto spread_over = [](int size, int i)
                               TYNDALL_LAMBDA { return (2 * i + 1) * size / (2 * AverageDepth::kSide); };
  const ImageView& image = pass.depth.image;
  for (int i = run.x; i < run.x + run.count; ++i) {
    const Float depth = load_depths(pass.depth, {spread_over(image.width, i), spread_over(image.height, run.y), 1});
    if (first_lane(depth) >= kSkyDepth) continue;
    // Whole numbers sum to the same in any order.
    add_to(pass.sums, 1);
    const Float units = log(clamp(depth, 1e-6F, pass.far)) * +AverageDepth::kPerLog;
    add_to(pass.sums + 1, static_cast<int>(first_lane(floor(units + 0.5F))));
  }
}

TYNDALL_FN void run_pass(const MakeRepeating& pass, const Run& run) {
  const ImageView& image = pass.image;
  for (int i = 2 * run.x; i < 2 * (run.x + run.count); ++i) {
    const float texel =
        *image.at((i / 2 - 1 + image.width) % image.width, (run.y + i % 2 - 1 + image.height) % image.height);
    pass.texels[2 * run.y * (image.width + 2) + i] = first_lane(clamp(texel, 0.F, 1e9F));
  }
}

TYNDALL_BIG_FN void run_pass(const LightSheets& pass, const Run& run) {
  const Beam& beam = pass.beam;
  const Sheet& sheet = pass.sheets[run.y];
  const auto columns = static_cast<float>(pass.maps.columns);
  const Float row = floor((run.columns() + 0.5F) / columns);
  const Float u = 2.F * saturate((run.columns() - row * columns - 0.5F) / (columns - 2)) - 1.F;
  const float per_row = 1 / static_cast<float>(pass.maps.rows - 2);
  // Short of the very top, which may be the lamp itself.
  const Float v = clamp(1.F - (row - 0.5F) * per_row, 0.F, 0.999F);
  const auto point_up = [&](Float way) TYNDALL_LAMBDA {
    return value(pass.to_beam, to_lanes(sheet.foot) + to_lanes(sheet.along) * way +
                                   to_lanes(sheet.across) * (u * (1.F - sheet.taper * way)));
  };
  const Vector3 point = point_up(v);
  const Projected place = project(beam, beam.picture, point);
  const Mask reached = is_in_beam(beam, point, place);
  if (!any(reached)) return;

  // Shadows are those of the next row from the light, or smoothing the map would carry light through a wall.
  Float share = cone(beam, place) * visibility(beam, point_up(v - per_row), beam.shadow.softness);
  if (beam.shaping.active) {
    const Ray here{{0.F, 0.F, 0.F}, 0.F, 1.F, 0.F, {point.x + beam.distance, point.y, point.z}, true};
    share *= shaping_at(beam, here, {0.F, 0.F, 0.F}, 0.F, sqrt(dot(point, point)));
  }
  const Spectrum<3> filter = beam.cookie.channels == 3 ? cookie<3>(beam, place) : grey<3>(cookie<1>(beam, place)[0]);
  float* const texels = pass.maps.of(run.y) + 2 * run.x;
  // Not gather4(), which would read on into the sheet that another thread is writing.
  const Spectrum<3> before = unpack_color(load_strided(texels, 2, run.count), load_strided(texels + 1, 2, run.count));
  Float4 sum;
  for (int c = 0; c < 3; ++c) sum.v[c] = before[c] + where(reached, share * filter[c] * channel_of(beam.power, c));
  Float packed[2];
  pack_color(sum, packed);
  store_pairs(texels, run.count, packed[0], packed[1]);
}

// The greatest of a f + b g + c h over the tiles with these centres.
TYNDALL_FN Float greatest(const Quad& quad, float a, float b, float c, Float x, float y) {
  const auto mixed = [&](float f, float g, float h) TYNDALL_LAMBDA { return a * f + b * g + c * h; };
  const float per_x = mixed(quad.weight.gradient.x, quad.across.gradient.x, quad.along.gradient.x);
  const float per_y = mixed(quad.weight.gradient.y, quad.across.gradient.y, quad.along.gradient.y);
  return x * per_x + (y * per_y + mixed(quad.weight.offset, quad.across.offset, quad.along.offset) +
                      0.5F * (fabsf(per_x) * Bins::kWidth + fabsf(per_y) * Bins::kHeight));
}

// A tile is left out if it is wholly beyond one of the quad's four edges.
TYNDALL_FN void run_pass(const BinQuads& pass, const Run& run) {
  const Bins& bins = pass.bins;
  const int tile_row = run.y / bins.words();
  const int first = run.y % bins.words() * Bins::kWordBits;
  const Float x = run.columns() * Bins::kWidth + 0.5F * (Bins::kWidth - 1);
  const float y = static_cast<float>(tile_row * Bins::kHeight) + 0.5F * (Bins::kHeight - 1);
  Int word = 0;
  for (int bit = 0; bit < Bins::kWordBits && first + bit < bins.count; ++bit) {
    const Quad& quad = bins.quads[first + bit];
    const Float least = min(min(greatest(quad, 1, 1, -quad.taper, x, y), greatest(quad, 1, -1, -quad.taper, x, y)),
                            min(greatest(quad, 0, 0, 1, x, y), greatest(quad, 1, 0, -1, x, y)));
    word = word ^ select(least > 0.F, Int(static_cast<int>(1U << static_cast<unsigned>(bit))), Int(0));
  }
  store(bins.bits + std::ptrdiff_t{run.y} * bins.columns + run.x, word);
}

TYNDALL_FN Float on_screen(const Affine& f, Float x, float y) {
  return x * f.gradient.x + (y * f.gradient.y + f.offset);
}

// In 0..1, unless a picture is brighter.
TYNDALL_FN Float stripes_at(const DrawQuads& pass, const Quad& quad, Float u, Float v) {
  const Float place = (u + 1.F) * (0.5F * pass.stripe_frequency) + quad.stripe_offset;
  const CookieMap& map = pass.stripes;
  if (map.texels != nullptr) return sample_repeating(map.texels, map.width, map.height, place, v);
  const LatticeAxis cell = lattice_axis(place, quad.stripe_origin, 0x2C9277B5);
  const auto level = [](Int hash) TYNDALL_LAMBDA {
    return abs(to_float(wrapping_multiply(hash * hash, 0x5F356495))) * 0x1p-31F;
  };
  return lerp(level(cell.hash[0]), level(cell.hash[1]), cell.across);
}

// The light's shadows, cone and cookie, as colour and, in the fourth place, as the greatest of its channels.
TYNDALL_FN Float4 light_mask(const DrawQuads& pass, const Quad& quad, Float u, Float v) {
  const CookieMap map = plain_map(pass.maps.of(quad.sheet), pass.maps.columns - 2, pass.maps.rows - 2);
  const Spectrum<3> color = sample_cookie<3>(map, {u, 2.F * v - 1.F, 0.F, 0.F});
  Float4 mask{{color[0], color[1], color[2], max(max(color[0], color[1]), color[2])}};
  const Float gain = pass.toon > 0 ? where(mask.v[3] >= pass.toon, pass.shadow / mask.v[3]) : Float(pass.shadow);
  for (Float& part : mask.v) part = part * gain + (1 - pass.shadow);
  return mask;
}

// The sum so far, from the nearest quad back, and the share of the next that shows through them.
struct Blending {
  Float4 sum;
  Float clear;
};

TYNDALL_FN void blend_quad(const DrawQuads& pass, const Quad& quad, Float x, float y, Float surface, Blending& blend) {
  constexpr float kNarrowest = 0.1F;  // a beam brightens as it tapers, until it is this share of its width
  const Float weight = on_screen(quad.weight, x, y);
  const Float per_weight = 1.F / weight;
  const Float v = on_screen(quad.along, x, y) * per_weight;
  const Float depth = on_screen(quad.depth, x, y) * per_weight;
  const Float narrowing = quad.taper > 0 ? 1.F / (1.F - quad.taper * v) : Float(1.F);
  const Float u = on_screen(quad.across, x, y) * per_weight * narrowing;
  const Float from_side = 1.F - abs(u);
  const Float from_end = 1.F - abs(2.F * v - 1.F);
  const Mask seen = (min(min(weight, from_side), from_end) > 0.F) & (depth > pass.camera.start) & (depth < surface);
  if (!any(seen)) return;
  const Float4 mask = light_mask(pass, quad, u, v);
  if (!any(seen & (mask.v[3] > 0.F))) return;

  Float alpha = quad.alpha * smoothstep(along(pass.sides, from_side)) * smoothstep(along(pass.ends, from_end)) *
                min(along(pass.camera, depth), 1.F) * min(along(pass.surface, surface - depth), 1.F) *
                lerp(1.F, stripes_at(pass, quad, u, v), pass.stripe_strength);
  if (pass.dust.worley != nullptr) {
    const Vector3 place{on_screen(quad.dust_x, x, y), on_screen(quad.dust_y, x, y), 0.F};
    alpha *= 1.F + dust_at(pass.dust, place, quad.dust_x.gradient.x);
  }
  if (pass.group < 0 || pass.group == quad.group) {
    Float gain = blend.clear * alpha * min(narrowing, 1 / kNarrowest);
    if (pass.drawn == Drawn::moment) gain *= depth;
    for (int c = 0; c < 3; ++c) blend.sum.v[c] += where(seen, gain * mask.v[c] * channel_of(quad.color, c));
  }
  if (pass.hides) blend.clear *= 1.F - where(seen, min(alpha * mask.v[3], 1.F));
}

TYNDALL_BIG_FN void run_pass(const DrawQuads& pass, const Run& run) {
  const Bins& bins = pass.bins;
  const int* const bits =
      bins.bits + std::ptrdiff_t{run.y / Bins::kHeight} * bins.words() * bins.columns + run.x / Bins::kWidth;
  const Float x = run.columns();
  const Float surface = load_depths(pass.depth, run);
  Blending blend{{{0.F, 0.F, 0.F, 0.F}}, 1.F};
  for (int word = 0; word < bins.words(); ++word) {
    for (auto left = static_cast<unsigned>(bits[word * bins.columns]); left != 0; left &= left - 1) {
      const Quad& quad = bins.quads[word * Bins::kWordBits + first_bit(left)];
      blend_quad(pass, quad, x, static_cast<float>(run.y), surface, blend);
    }
  }
  for (int c = 0; c < 3; ++c) {
    if (pass.drawn == Drawn::cover) blend.sum.v[c] = 1.F - blend.clear;
    if (pass.drawn == Drawn::moment) blend.sum.v[c] *= view_ray(pass.view, x, run.row()).length;
  }
  add_colors(pass.target, run, blend.sum);
}

TYNDALL_FN void run_pass(const HideShare& pass, const Run& run) {
  const Float kept = max(1.F - load_pixels(pass.share, run), 0.F);
  Float4 colors = load_colors(pass.target.read_only(), run);
  for (int c = 0; c < 3; ++c) colors.v[c] = select(kept < 1.F, where(kept > 0.F, colors.v[c] * kept), colors.v[c]);
  store_colors(pass.target, run, colors);
}

TYNDALL_KERNELS_END

#endif
