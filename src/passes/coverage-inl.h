// How much of a pixel on a silhouette the nearer surface covers.
//
// The plate tells: the pixel's colour lies between those of the two sides. That is weighed against the depth pass's own
// guess, which counts most where the sides are alike, or varied. The constants were fitted to generated and rendered
// scenes together.
#if defined(TYNDALL_PASSES_COVERAGE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_PASSES_COVERAGE_INL_H
#undef TYNDALL_PASSES_COVERAGE_INL_H
#else
#define TYNDALL_PASSES_COVERAGE_INL_H
#endif

#include "passes/sides-inl.h"

TYNDALL_KERNELS_BEGIN

struct Estimate {
  Float coverage;
  Float weight;  // one over its variance
};

// Where a colour lies from the farther side's, at 0, to the nearer one's, at 1.
struct Mixture {
  Float place, variance;
  Float unexplained;  // the square of its distance from that line, in standard deviations
};

// By least squares, weighted by the sides' scatter. Texture and shading mostly change brightness, so hue then decides.
TYNDALL_FN Mixture unmix(const Sides& sides) {
  Float brightness = 1e-12F;
  for (int c = 0; c < 3; ++c) brightness += sides.own.v[c] + abs(sides.near.color.v[c]) + abs(sides.far.color.v[c]);
  // The pixel may be shaded unlike any around it.
  Scatter scatter = sides.scatter;
  scatter.add(0.0049F, sides.own);
  const Float noise =
      2e-4F * abs(scatter.squares[0] + scatter.squares[1] + scatter.squares[2]) + 1e-6F * square(brightness);

  // Each channel less what those before it foretell is independent of them.
  const Float per_red = 1.F / (max(scatter.squares[0], 0.F) + noise);
  const Float green_by_red = scatter.crosses[0] * per_red;
  const Float blue_by_red = scatter.crosses[2] * per_red;
  const Float per_green = 1.F / (max(scatter.squares[1] - green_by_red * scatter.crosses[0], 0.F) + noise);
  const Float cross = scatter.crosses[1] - green_by_red * scatter.crosses[2];
  const Float blue_by_green = cross * per_green;
  const Float per_blue =
      1.F / (max(scatter.squares[2] - blue_by_red * scatter.crosses[2] - blue_by_green * cross, 0.F) + noise);
  const auto independent = [&](const Float4& color) TYNDALL_LAMBDA {
    const Float green = color.v[1] - green_by_red * color.v[0];
    return Vector3{color.v[0], green, color.v[2] - blue_by_red * color.v[0] - blue_by_green * green};
  };
  const auto product = [&](const Vector3& a, const Vector3& b) TYNDALL_LAMBDA {
    return a.x * per_red * b.x + a.y * per_green * b.y + a.z * per_blue * b.z;
  };
  const Vector3 far = independent(sides.far.color);
  const Vector3 contrast = independent(sides.near.color) - far;
  const Float variance = 1.F / max(product(contrast, contrast), 1e-12F);
  const Float along = -product(contrast, far);
  return {along * variance, variance, max(product(far, far) - square(along) * variance, 0.F)};
}

// A thin thing has no witness that is sure to be whole, so the scale of coverage is checked against their brightness.
TYNDALL_FN Float rescaled(const Sides& sides, Float span, Float coverage) {
  const Side& near = sides.near;
  const Side& far = sides.far;
  const Float contrast = sum_of(near.color) - sum_of(far.color);
  const Float slope = span * contrast / (square(contrast) + 1e-6F * square(sum_of(sides.own)) + 1e-30F);
  const Float base = far.coverage - slope * sum_of(far.color);
  const auto least = [&](const Side& side)
                         TYNDALL_LAMBDA { return base + min(slope * side.darkest, slope * side.brightest); };
  const auto most = [&](const Side& side)
                        TYNDALL_LAMBDA { return base + max(slope * side.darkest, slope * side.brightest); };

  // None is less than empty or more than whole.
  const auto allowed = [](Float excess, const Side& side) TYNDALL_LAMBDA {
    const Float error = sqrt(side.variance);
    return clamp(1.3F * excess, -0.11F * error, 0.6F * error);
  };
  const Float below = allowed(-least(far), far);
  const Float above = allowed(most(near) - 1.F, near);
  // Where a wire leaves the pixels' centres it covers half, so the two sides' witnesses should meet there.
  const Float thinness = saturate(5.F * (0.94F - near.coverage));
  const Float astray = (least(near) + most(far) - 1.F) / (1.F + 34.F * square(least(near) - most(far)));
  return (coverage + below) / max(1.F + above + below + clamp(0.76F * thinness * astray, -0.17F, 0.17F), 0.5F);
}

TYNDALL_FN Estimate estimate_by_color(const Sides& sides) {
  const Mixture mixture = unmix(sides);
  const Float span = max(sides.near.coverage - sides.far.coverage, 0.05F);
  const Float coverage = rescaled(sides, span, sides.far.coverage + span * mixture.place);
  // Witnesses differ in coverage too, and that much of their scatter is not texture.
  const Float scatter = square(span) * mixture.variance;
  const Float of_coverage = sides.near.share * sides.near.variance + sides.far.share * sides.far.variance;
  const Float texture = max(scatter - 0.8F * of_coverage, 0.09F * scatter);
  // A colour that is off the line, or beyond its ends, is likely a third surface's.
  const Float misfit = 1.F * scatter * mixture.unexplained + 1.F * square(coverage - saturate(coverage));
  return {saturate(coverage), 1.F / (texture + misfit + 1e-7F)};
}

TYNDALL_FN Estimate estimate_by_alpha(const Sides& sides) {
  const Float contrast = sides.near.color.v[3] - sides.far.color.v[3];
  const Float place = -sides.far.color.v[3] * contrast / (square(contrast) + 1e-12F);
  return {saturate(lerp(sides.far.coverage, sides.near.coverage, place)),
          2.F * square(contrast) / (abs(sides.scatter.squares[3]) + 1e-6F)};
}

// The depth pass's guess, which has that variance, moved toward what the plate shows.
TYNDALL_FN Float corrected(const Sides& sides, Float guess, Float variance) {
  const Estimate color = estimate_by_color(sides);
  const Estimate alpha = estimate_by_alpha(sides);
  // A guess is now and then quite wrong, so one that clear colours deny counts for less.
  const Float surprise = square(color.coverage - guess) / (variance + 1.F / color.weight);
  const Float doubt = variance * (1.7F + 0.84F * min(surprise, 1e6F));
  const Float mean = (guess + doubt * (color.weight * color.coverage + alpha.weight * alpha.coverage)) /
                     (1.F + doubt * (color.weight + alpha.weight));
  return select(sides.are_both_seen(), saturate(mean), guess);
}

// The same mean depth from the pixel's own ray and one neighbour's, where `own` is its depth as a coverage.
TYNDALL_FN EdgeBlend with_own_ray(const EdgeBlend& blend, Mask wanted, Float own) {
  const Mask nearer = blend.coverage > own;
  const Float coverage =
      select(nearer, blend.coverage - own, blend.coverage) / max(select(nearer, 1.F - own, own), 1e-9F);
  return {blend.blended, select(wanted, coverage, blend.coverage), select(wanted & !nearer, Int(kItself), blend.near),
          select(wanted & nearer, Int(kItself), blend.far)};
}

// With sky at 0, coverage gives the surface's true depth. Any ray that went about that far has its light.
TYNDALL_FN Int neighbour_as_deep(const GuessCoverage& pass, const Run& run, const EdgeBlend& blend, Float least,
                                 Float most) {
  const Mask wanted = blend.blended & (most >= 0.9999F * gathering(pass.scale, kSkyDepth));
  if (!any(wanted)) return blend.near;
  const Float truth = gathering(pass.scale, load_depths(pass.depth, run) / max(blend.coverage, 1e-3F));
  Choice best{-0.5F * abs(truth - least), blend.near};
  TYNDALL_ROLLED
  for (int k = 0; k < kWindowArea; ++k) {
    const int dx = k % kWindow - kRadius;
    const int dy = k / kWindow - kRadius;
    const Float depth = load_edge_map(pass.maps, pass.maps.depths, run, dx, dy);
    const Float miss = abs(truth - depth) + 0.01F * static_cast<float>(dx * dx + dy * dy) * truth;
    best.offer(select(wanted & is_in_frame(pass.maps, run, dx, dy) & (depth < most), -miss, -9.F), dx, dy);
  }
  return best.neighbour;
}

// For dimming: the nearer side's share of each of the plate's colours, in ten bits.
TYNDALL_FN Float pack_color_shares(const Sides& sides, Float coverage) {
  const Float per_span = where(sides.are_both_seen(), 1.F / max(sides.near.coverage - sides.far.coverage, 0.5F));
  Int shares = 0;
  for (int c = 0; c < 3; ++c) {
    // Each side's mean has some of the other in it.
    const Float contrast = (sides.near.color.v[c] - sides.far.color.v[c]) * per_span;
    const Float near = sides.own.v[c] + sides.near.color.v[c] + (1.F - sides.near.coverage) * contrast;
    const Float far = sides.own.v[c] + sides.far.color.v[c] - sides.far.coverage * contrast;
    const Float front = coverage * (max(near, 0.F) + 1e-9F);
    const Float back = (1.F - coverage) * (max(far, 0.F) + 1e-9F);
    shares = shares + (to_int(front / (front + back) * 1023.F + 0.5F) << 10 * c);
  }
  return from_bits(shares);
}

TYNDALL_FN void run_pass(const FindCoverage& pass, const Run& run) {
  const EdgeMaps& maps = pass.guess.maps;
  EdgeBlend blend = load_blend(maps, run);
  if (!any(blend.blended)) return;
  const Float least = gather_edge_map(maps, maps.depths, run, blend.near);
  const Float most = gather_edge_map(maps, maps.depths, run, blend.far);
  const Gap gap{most, 1.F / max(most - least, 1e-6F * most + 1e-30F)};
  const Float guess = saturate(gap.coverage(load_edge_map(maps, maps.means, run)));
  const Sides sides = survey_sides(pass, run, blend, gap, guess);
  blend.coverage = corrected(sides, guess, square(load_edge_map(maps, maps.doubts, run) * gap.per_width));

  // A filtered depth is that of no surface, so its ray serves only where the sides are close together.
  const Mask own_serves = most - least < (is_filtered(pass.guess.survey) ? 0.15F : 2.F) * most;
  if (has_sky_at_zero(pass.guess.survey) && !has_long_falls(pass.guess.survey)) {
    blend.near = select(own_serves, blend.near, neighbour_as_deep(pass.guess, run, blend, least, most));
  }
  blend = with_own_ray(blend, own_serves, saturate(gap.coverage(load_edge_map(maps, maps.depths, run))));
  store_edge_map(maps, maps.blends, run, pack_blend(blend));
  if (maps.colors != nullptr) store_edge_map(maps, maps.colors, run, pack_color_shares(sides, blend.coverage));
}

TYNDALL_KERNELS_END

#endif
