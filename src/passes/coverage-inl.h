// How much of a pixel on a silhouette the nearer surface covers.
//
// The plate tells: the pixel's colour lies between those of the two sides. Where they are too alike for that, or too
// varied, the depth pass's own outline does.
#if defined(TYNDALL_PASSES_COVERAGE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_PASSES_COVERAGE_INL_H
#undef TYNDALL_PASSES_COVERAGE_INL_H
#else
#define TYNDALL_PASSES_COVERAGE_INL_H
#endif

#include "passes/edges-inl.h"

TYNDALL_KERNELS_BEGIN

TYNDALL_FN Float depth_beside(const EdgeMaps& maps, const Run& run, int dx, int dy) {
  return load_edge_map(maps, maps.depths, {run.x + dx, run.y + dy, run.count});
}

// What the pixels around show of one surface. Those that are beside no jump are wholly that surface, and count most.
struct Side {
  Float weight, squares;
  Float4 sum;
  Float best;  // the weight of the neighbour that stands for it
  Int neighbour;
  Float depth;

  TYNDALL_FN Side()
      : weight(1e-20F), squares(0.F), sum{{0.F, 0.F, 0.F, 0.F}}, best(0.F), neighbour(kItself), depth(0.F) {}

  TYNDALL_FN void add(Float share, const Float4& color, Float square_sum, int code, Float its_depth) {
    weight += share;
    squares += share * square_sum;
    for (int c = 0; c < 4; ++c) sum.v[c] += share * color.v[c];
    const Mask better = share > best;
    best = max(best, share);
    neighbour = select(better, Int(code), neighbour);
    depth = select(better, its_depth, depth);
  }

  [[nodiscard]] TYNDALL_FN Float color(int c) const { return sum.v[c] / weight; }

  [[nodiscard]] TYNDALL_FN Float variance() const {
    Float variance = squares / weight;
    for (int c = 0; c < 4; ++c) variance = variance - square(color(c));
    return max(variance, 0.F);
  }
};

TYNDALL_FN Float4 plate_colors(const ImageView& plate, const Run& run) {
  Float4 colors = load_colors(plate, run);
  for (Float& value : colors.v) value = clamp(value, 0.F, 1e6F);
  if (plate.channels == 3) colors.v[3] = 0.F;
  return colors;
}

// Colours are counted from the pixel's own. A depth that is `too_near` is mostly sky.
TYNDALL_FN void survey_sides(const FindCoverage& pass, const Run& run, const Float4& own, Float middle,
                             Float per_half_gap, Float too_near, Side& near, Side& far) {
  const Int x = lane_index() + run.x;
  for (int dy = -kReach; dy <= kReach; ++dy) {
    if (run.y + dy < 0 || run.y + dy >= pass.maps.height) continue;
    TYNDALL_ROLLED
    for (int dx = -kReach; dx <= kReach; ++dx) {
      const int apart = dx * dx + dy * dy;
      Float4 color = plate_colors(pass.plate, {run.x + dx, run.y + dy, run.count});
      Float squares = 0.F;
      for (int c = 0; c < 4; ++c) {
        color.v[c] = color.v[c] - own.v[c];
        squares += square(color.v[c]);
      }
      const Float marked = depth_beside(pass.maps, run, dx, dy);
      const Float lean = select(abs(marked) < too_near, 0.F, (abs(marked) - middle) * per_half_gap);
      const Mask inside = (Int(-1 - dx) < x) & (x < pass.maps.width - dx);
      // Of those that may be mixed, the farther off are the likelier not to be.
      const Float mixed = 1e-5F * (0.01F + static_cast<float>(apart * apart)) * min(square(lean) + 0.01F, 1.F);
      const Float weight =
          where(inside, select(marked < (apart == 0 ? 2.F : 0.F), mixed, 1 / static_cast<float>(1 + apart * apart)));
      near.add(where(lean < 0.F, weight), color, squares, kItself + 8 * dy + dx, abs(marked));
      far.add(where(lean >= 0.F, weight), color, squares, kItself + 8 * dy + dx, abs(marked));
    }
  }
}

// The share of a pixel that the other side takes, if the outline runs straight between the steps at the ends of its
// level stretch. A corner or a thin line has no steps: one counts only where the pixel's own surface goes on behind it.
TYNDALL_FN Float share_cut_off(const EdgeMaps& maps, const Run& run, Float own, Float middle) {
  const auto other = [&](int dx, int dy) TYNDALL_LAMBDA {
    return where((abs(depth_beside(maps, run, dx, dy)) - middle) * (own - middle) < 0.F, 1.F);
  };
  Float longest = 0.F;
  Float share = 0.F;
  TYNDALL_ROLLED
  for (int across = 0; across < 2; ++across) {
    const Float toward = other(across, 1 - across) - other(-across, across - 1);
    Float lengths[2];
    Mask cuts_in[2];
    for (int end = 0; end < 2; ++end) {
      Mask level = abs(toward) > 0.F;
      lengths[end] = where(level, 0.5F);
      cuts_in[end] = toward > 1.F;
      for (int k = 1; k <= EdgeMaps::kRun && any(level); ++k) {
        const int dx = (2 * end - 1) * k * (1 - across);
        const int dy = (2 * end - 1) * k * across;
        level = level & (toward * (other(dx + across, dy + 1 - across) - other(dx - across, dy + across - 1)) > 0.F);
        cuts_in[end] = cuts_in[end] | (level & (other(dx, dy) > 0.F));
        level = level & !cuts_in[end];
        lengths[end] += where(level, 1.F);
      }
    }
    // The outline is half a pixel in at a step, and leaves the pixels' row in the middle of the stretch.
    const Float length = lengths[0] + lengths[1];
    Float cut = 0.F;
    for (int end = 0; end < 2; ++end) {
      const auto area_beyond = [&](Float x) TYNDALL_LAMBDA {
        return square(max(0.5F * length - x, 0.F)) / max(2.F * length, 1.F);
      };
      cut += where(cuts_in[end], area_beyond(lengths[end] - 0.5F) - area_beyond(lengths[end] + 0.5F));
    }
    share = select(length > longest, cut, select(length < longest, share, max(cut, share)));
    longest = max(longest, length);
  }
  return share;
}

// Depth that was filtered with sky at 0 is too near all along the sky. The deepest that is not sky is nearest the
// truth.
struct SkyEdge {
  Mask found;
  Float depth;
  Int neighbour;
};

TYNDALL_FN SkyEdge find_sky_edge(const FindCoverage& pass, const Run& run) {
  constexpr int kSide = 2 * kReach + 1;
  SkyEdge edge{lane_index() < 0, 0.F, kItself};
  if (pass.falls[1] < 4 || 5 * pass.falls[1] < 2 * pass.falls[0]) return edge;
  Float best = 0.F;
  for (int k = 0; k < kSide * kSide; ++k) {
    const int dx = k % kSide - kReach;
    const int dy = k / kSide - kReach;
    const Int x = lane_index() + (run.x + dx);
    const Mask inside = (Int(-1) < x) & (x < (run.y + dy >= 0 && run.y + dy < pass.maps.height ? pass.maps.width : 0));
    const Float depth = where(inside, abs(depth_beside(pass.maps, run, dx, dy)));
    const Mask is_sky = depth >= 0.9999F * gathering(pass.scale, kSkyDepth);
    // Of those nearly as deep, the closest has the likest light.
    const Float merit = where(!is_sky, depth * (1 - 0.003F * static_cast<float>(dx * dx + dy * dy)));
    const Mask deeper = merit > best;
    best = max(best, merit);
    edge.found = edge.found | is_sky;
    edge.depth = select(deeper, depth, edge.depth);
    edge.neighbour = select(deeper, Int(kItself + 8 * dy + dx), edge.neighbour);
  }
  return edge;
}

TYNDALL_FN void run_pass(const FindCoverage& pass, const Run& run) {
  // Of the coverage that the outline gives, and that filtered depth does.
  constexpr float kOutlineVariance = 0.04F;
  constexpr float kFilteredVariance = 0.01F;
  const EdgeMaps& maps = pass.maps;
  const Float marked = depth_beside(maps, run, 0, 0);
  // A pixel that touches the other surface only at a corner has marked ones beside it.
  EdgeBlend blend{min(marked, min(depth_beside(maps, run, -1, 0), depth_beside(maps, run, 1, 0))) < 0.F, 0.F, kItself,
                  kItself};
  if (!any(blend.blended)) return store_edge_map(maps, maps.blends, run, pack_blend(blend));

  const Float depth = abs(marked);
  Float least = depth;
  Float most = depth;
  for (int k = 0; k < 9; ++k) {
    const Float beside = abs(depth_beside(maps, run, k % 3 - 1, k / 3 - 1));
    least = min(least, beside);
    most = max(most, beside);
  }
  blend.blended = (marked < 0.F) | (blend.blended & (most > 1.2F * least) &
                                    (min(depth_beside(maps, run, 0, -1), depth_beside(maps, run, 0, 1)) < 0.F));
  if (!any(blend.blended)) return store_edge_map(maps, maps.blends, run, pack_blend(blend));
  const SkyEdge sky = find_sky_edge(pass, run);
  most = select(sky.found, gathering(pass.scale, kSkyDepth), most);
  const Float middle = 0.5F * (least + most);
  const Float4 own = plate_colors(pass.plate, run);
  Side near;
  Side far;
  survey_sides(pass, run, own, middle, 2.F / max(most - least, 1e-20F), where(sky.found, 0.6F * sky.depth), near, far);
  near.neighbour = select(sky.found, sky.neighbour, near.neighbour);

  Float contrast = 0.F;
  Float along = 0.F;
  Float from_far = 0.F;
  Float brightness = 0.F;
  for (int c = 0; c < 4; ++c) {
    const Float difference = near.color(c) - far.color(c);
    contrast += square(difference);
    along += -far.color(c) * difference;
    from_far += square(far.color(c));
    brightness += square(own.v[c]);
  }
  const Float by_color = saturate(along / max(contrast, 1e-30F));
  const Float unexplained = max(from_far - by_color * (2.F * along - by_color * contrast), 0.F);
  const Float texture = lerp(far.variance(), near.variance(), lerp(0.2F, 0.8F, by_color)) + 1e-4F * brightness + 1e-20F;

  // Filtered depth lies between the sides, or, where sky is 0, is the nearer one's times its coverage. A third
  // surface may lie between them too, but would have a colour of its own.
  const auto stored = [&](Float gathered) TYNDALL_LAMBDA {
    return pass.inverse ? 1.F - 1.F / gathered : gathered / max(1.F - gathered, 1e-7F);
  };
  const Float by_depth = (stored(far.depth) - stored(depth)) / max(stored(far.depth) - stored(near.depth), 1e-20F);
  const Mask between =
      (!sky.found) & (by_depth > 0.02F) & (by_depth < 0.98F) & (unexplained < 9.F * texture + 0.01F * contrast);
  const Float by_scale = stored(depth) / stored(max(sky.depth, 1e-20F));
  const Mask scaled = sky.found & (depth < 0.97F * sky.depth);
  const Mask filtered = between | scaled;
  const Mask in_front = depth < middle;
  const Float cut_off = share_cut_off(maps, run, depth, middle);
  const Float by_outline =
      select(between, by_depth, select(scaled, by_scale, select(in_front, 1.F - cut_off, cut_off)));

  const Float trust = select(filtered, Float(kFilteredVariance), Float(kOutlineVariance)) * contrast;
  blend.blended = blend.blended & (near.best > 0.F) & (far.best > 0.F);
  // Hard depth is mostly that at the pixel's centre, whose surface covers about half at least. Only colours that leave
  // no doubt say otherwise.
  const Float confidence = 1.F / (1.F + square(min((texture + unexplained) / max(trust, 1e-30F), 1e9F)));
  const Float likely =
      clamp(by_color, where(in_front & !filtered, 0.4F), select(in_front | filtered, 1.F, Float(0.6F)));
  blend.coverage = lerp(by_outline, lerp(likely, by_color, square(confidence)), confidence);
  blend.near = select(in_front & !filtered, Int(kItself), near.neighbour);
  blend.far = select(in_front | filtered, far.neighbour, Int(kItself));
  store_edge_map(maps, maps.blends, run, pack_blend(blend));

  if (maps.colors == nullptr) return;
  Int shares = 0;
  for (int c = 0; c < 3; ++c) {
    const Float front = blend.coverage * (max(own.v[c] + near.color(c), 0.F) + 1e-9F);
    const Float back = (1.F - blend.coverage) * (max(own.v[c] + far.color(c), 0.F) + 1e-9F);
    shares = shares + (to_int(front / (front + back) * 1023.F + 0.5F) << 10 * c);
  }
  store_edge_map(maps, maps.colors, run, from_bits(shares));
}

TYNDALL_KERNELS_END

#endif
