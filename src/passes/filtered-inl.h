// Coverage from filtered depth, and telling whether a depth pass was filtered.
#if defined(TYNDALL_PASSES_FILTERED_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_PASSES_FILTERED_INL_H
#undef TYNDALL_PASSES_FILTERED_INL_H
#else
#define TYNDALL_PASSES_FILTERED_INL_H
#endif

#include "passes/outline-inl.h"

TYNDALL_KERNELS_BEGIN

// Depth as a filter would have averaged it, rising away from the eye. Sky keeps the value that it was stored with,
// since a pixel that is part sky holds that part of it.
TYNDALL_FN Float load_linear(const DepthImage& source, const Run& run) {
  const DepthDecoder& decoder = source.decoder;
  if (decoder.kind == DepthKind::position) return load_depths(source, run);
  const Float meant = decoder.offset + load_pixels(source.image, run) * decoder.gain;
  if (decoder.kind == DepthKind::inverse) return -clamp(meant, 0.F, kSkyDepth);
  return select((meant > decoder.least) & (meant < kSkyDepth), meant, kSkyDepth);
}

// Only a jump between two even surfaces counts, since one in clutter could be either kind.
TYNDALL_FN void count_ramps(const SurveyDepth& pass, const Run& run, int axis) {
  const auto value = [&](int k) TYNDALL_LAMBDA { return load_linear(pass.depth, run.moved(k * axis, k * (1 - axis))); };
  const Float own = value(0);
  const Float next = value(1);
  const Mask large = run.active() & (abs(next - own) > 0.15F * max(abs(own), abs(next))) & (max(own, next) < kSkyDepth);
  if (!any(large)) return;
  const Float per_step = 1.F / select(large, next - own, 1.F);
  const Float before = value(-1);
  const Float after = value(2);
  const Float beside = max((own - before) * per_step, (after - next) * per_step);
  const Float beyond = max(abs(before - value(-2)), abs(value(3) - after)) * abs(per_step);
  add_to(pass.found + SurveyDepth::steps, count(large & (abs(beside) < 0.05F) & (beyond < 0.05F)));
  add_to(pass.found + SurveyDepth::ramps,
         count(large & (beside > 0.05F) & (beside < 1.001F) & (beyond < 0.25F * beside)));
}

TYNDALL_FN void count_falls(const SurveyDepth& pass, const Run& run, int axis) {
  const Float before = load_depths(pass.depth, run.moved(-axis, axis - 1));
  const Float after = load_depths(pass.depth, run.moved(axis, 1 - axis));
  const Mask between = run.active() & (max(before, after) >= kSkyDepth) & (min(before, after) < kSkyDepth);
  if (!any(between)) return;
  const Float own = load_depths(pass.depth, run);
  add_to(pass.found + SurveyDepth::shores, count(between & (own < kSkyDepth)));
  const Float inland = min(before, after);
  const Mask falls = between & (own < 0.9F * inland);
  add_to(pass.found + SurveyDepth::falls, count(falls));
  const Float beyond = select(before < after, load_depths(pass.depth, run.moved(-2 * axis, 2 * axis - 2)),
                              load_depths(pass.depth, run.moved(2 * axis, 2 - 2 * axis)));
  add_to(pass.found + SurveyDepth::long_falls, count(falls & (inland < 0.9F * beyond) & (beyond < kSkyDepth)));
}

// Some hundred rows are enough.
TYNDALL_FN void run_pass(const SurveyDepth& pass, const Run& run) {
  if (run.y % (1 + pass.depth.image.height / 128) != 0) return;
  TYNDALL_ROLLED
  for (int axis = 0; axis < 2; ++axis) {
    count_ramps(pass, run, axis);
    count_falls(pass, run, axis);
  }
}

TYNDALL_FN bool has_sky_at_zero(const int* survey) {
  return survey[SurveyDepth::falls] >= 4 && 5 * survey[SurveyDepth::falls] >= 2 * survey[SurveyDepth::shores];
}

// The depth pass may then be blurred more than the plate is.
TYNDALL_FN bool has_long_falls(const int* survey) {
  return 2 * survey[SurveyDepth::long_falls] > survey[SurveyDepth::falls];
}

TYNDALL_FN bool is_filtered(const int* survey) {
  return has_sky_at_zero(survey) ||
         (survey[SurveyDepth::ramps] >= 4 && 2 * survey[SurveyDepth::ramps] > survey[SurveyDepth::steps]);
}

// The pixels around that show a silhouette's sides, and their colours.
inline constexpr int kRadius = 2;
inline constexpr int kWindow = 2 * kRadius + 1;
inline constexpr int kWindowArea = kWindow * kWindow;

// The closest pixel that is sky, or that is not, or else kItself. Only those that ask `widely` look beyond the window.
TYNDALL_FN Int find_closest(const GuessCoverage& pass, const Run& run, bool of_sky, Mask wanted, Mask widely) {
  Choice closest{0.F, kItself};
  for (int ring = 1; ring <= kReach && any(wanted); ++ring) {
    for (int dy = -ring; dy <= ring; ++dy) {
      const int stride = dy * dy == ring * ring ? 1 : 2 * ring;
      for (int dx = -ring; dx <= ring; dx += stride) {
        const Mask is_sky = load_depths(pass.depth, run.moved(dx, dy)) >= kSkyDepth;
        const Mask fits = wanted & (of_sky ? is_sky : !is_sky) & is_in_frame(pass.maps, run, dx, dy);
        closest.offer(where(fits, 1 / static_cast<float>(dx * dx + dy * dy)), dx, dy);
      }
    }
    wanted = wanted & !(closest.merit > 0.F);
    if (ring == kRadius) wanted = wanted & widely;
  }
  return closest.neighbour;
}

// A share of a very distant sky is still sky to the rays, but is less than the sky beside it.
TYNDALL_FN Mask is_partly_sky(const DepthImage& depth, const Run& run) {
  const Mask is_sky = load_depths(depth, run) >= kSkyDepth;
  if (!any(is_sky)) return is_sky;
  const auto value = [&](int dx, int dy) TYNDALL_LAMBDA { return load_linear(depth, run.moved(dx, dy)); };
  const Float most = max(max(value(-1, 0), value(1, 0)), max(value(0, -1), value(0, 1)));
  return is_sky & (most > 0.F) & (most < kSkyDepth) & (value(0, 0) < 0.98F * most);
}

// A mixed pixel's depth lies between those of its sides.
TYNDALL_FN Guess guess_from_ramp(const GuessCoverage& pass, const Run& run, Float own, Mask found, Mask partly_sky) {
  const EdgeMaps& maps = pass.maps;
  const float limit = has_sky_at_zero(pass.survey) ? kSkyDepth : 2 * kSkyDepth;
  const Float value = load_linear(pass.depth, run);
  Choice near{0.F, kItself};
  Choice far{0.F, kItself};
  Float lowest = value;
  Float highest = value;
  TYNDALL_ROLLED
  for (int k = 0; k < kWindowArea; ++k) {
    const int dx = k % kWindow - kRadius;
    const int dy = k / kWindow - kRadius;
    // The outer pixels may well show a third surface, and are only for wide filters.
    const auto squared = static_cast<float>(dx * dx + dy * dy);
    const Float its_value = load_linear(pass.depth, run.moved(dx, dy));
    const Float closeness = where(is_in_frame(maps, run, dx, dy) & (its_value < limit),
                                  squared < 3 ? 1 - 0.01F * squared : 0.5F - 0.02F * squared);
    lowest = select(near.offer(closeness * (own - load_edge_map(maps, maps.depths, run, dx, dy)), dx, dy), its_value,
                    lowest);
    highest = select(far.offer(closeness * (its_value - value), dx, dy), its_value, highest);
  }
  // Something thin has no pixel to itself, and is taken to be as deep as the closest thing that has.
  const Mask lost = partly_sky & !(near.merit > 0.F);
  near.neighbour = select(lost, find_closest(pass, run, false, lost, lost), near.neighbour);
  const Float least = gather_edge_map(maps, maps.depths, run, near.neighbour);
  const Float most = gather_edge_map(maps, maps.depths, run, far.neighbour);
  const Float coverage =
      select(least < own, saturate((highest - value) / max(highest - where(!lost, lowest), 1e-30F)), 1.F);
  // Infinity swallows any share of the nearer side.
  const Float doubt = select(value < kSkyDepth, 0.004F + 0.06F * coverage * (1.F - coverage), Float(0.3F));
  const Mask mixed = found | (partly_sky & (least < own));
  return {mixed, lerp(most, least, coverage), doubt * (most - least), near.neighbour, far.neighbour};
}

// Where sky is 0, a pixel's depth is its surface's times its coverage, so the deepest nearby is nearest the truth.
TYNDALL_FN Guess guess_from_fall(const GuessCoverage& pass, const Run& run, Mask found) {
  const auto depth_at = [&](int dx, int dy) TYNDALL_LAMBDA { return load_depths(pass.depth, run.moved(dx, dy)); };
  const Float own = depth_at(0, 0);
  const Float in_row = min(depth_at(-1, 0), depth_at(1, 0));
  const Float in_column = min(depth_at(0, -1), depth_at(0, 1));
  // A dip is a crack that is too narrow for a pixel of sky, so its light is sought farther off.
  const Mask dips = own < 0.97F * max(in_row, in_column);
  const Int sky = find_closest(pass, run, true, found & (own < kSkyDepth), dips);
  Choice deepest{own, kItself};
  Float whole = own;
  TYNDALL_ROLLED
  for (int k = 0; k < kWindowArea; ++k) {
    const int dx = k % kWindow - kRadius;
    const int dy = k / kWindow - kRadius;
    const Float depth = depth_at(dx, dy);
    const Float merit = depth * (1 - 0.01F * static_cast<float>(dx * dx + dy * dy));
    whole = select(deepest.offer(where(is_in_frame(pass.maps, run, dx, dy) & (depth < kSkyDepth), merit), dx, dy),
                   depth, whole);
  }
  // Farther from the sky, a shortfall is more often the surface's own shape.
  const Mask falls = dips | (apart(sky) < 3) | (min(in_row, in_column) < 0.35F * own);
  const Float shortfall = 1.F - own / whole;
  const Float coverage = 1.F - select(falls, shortfall, 0.3F * shortfall);
  const Float least = gathering(pass.scale, own / coverage);
  const Float most = gathering(pass.scale, kSkyDepth);
  return {has_bits(sky ^ kItself), lerp(most, least, coverage), (0.002F + 0.4F * shortfall) * (most - least),
          deepest.neighbour, sky};
}

TYNDALL_FN Guess guess_from_filtered(const GuessCoverage& pass, const Run& run, Float own) {
  const Mask found = touches_jump(pass.maps, run);
  const Mask partly_sky = is_partly_sky(pass.depth, run);
  if (!any(found | partly_sky)) return {found, own, 0.F, kItself, kItself};
  const Guess ramp = guess_from_ramp(pass, run, own, found, partly_sky);
  if (!has_sky_at_zero(pass.survey)) return ramp;
  const Guess fall = guess_from_fall(pass, run, found);
  const Mask mixed = found & (load_depths(pass.depth, run) < kSkyDepth);
  return {mixed, select(fall.found, fall.mean, ramp.mean), select(fall.found, fall.doubt, ramp.doubt),
          select(fall.found, fall.near, ramp.near), select(fall.found, fall.far, ramp.far)};
}

TYNDALL_FN void run_pass(const GuessCoverage& pass, const Run& run) {
  const EdgeMaps& maps = pass.maps;
  const Float own = load_edge_map(maps, maps.depths, run);
  const Guess guess =
      is_filtered(pass.survey) ? guess_from_filtered(pass, run, own) : guess_from_outline(maps, run, own);
  store_edge_map(maps, maps.means, run, select(guess.found, guess.mean, own));
  store_edge_map(maps, maps.doubts, run, where(guess.found, guess.doubt));
  store_edge_map(maps, maps.blends, run, pack_blend({guess.found, 0.F, guess.near, guess.far}));
}

TYNDALL_KERNELS_END

#endif
