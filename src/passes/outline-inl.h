// Coverage from hard depth: a smooth curve is fitted to the staircase of jumps beside a pixel.
//
// The weights and variances here were fitted to random discs, bars and wires.
#if defined(TYNDALL_PASSES_OUTLINE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_PASSES_OUTLINE_INL_H
#undef TYNDALL_PASSES_OUTLINE_INL_H
#else
#define TYNDALL_PASSES_OUTLINE_INL_H
#endif

#include "passes/edges-inl.h"

TYNDALL_KERNELS_BEGIN

// What the depth pass says of a pixel: see EdgeMaps.
struct Guess {
  Mask found;
  Float mean, doubt;
  Int near, far;
};

// A line of pixels through a run: along x on axis 0, where the jumps are above and below, or along y on axis 1.
struct Line {
  const EdgeMaps& maps;
  Run run;
  int axis;

  // The jumps across it, `k` pixels along: two bytes of PackJumps.
  [[nodiscard]] TYNDALL_FN Int jumps(int k) const {
    return (to_bits(load_edge_map(maps, maps.jumps, run, k * (1 - axis), k * axis)) >> 16 * axis) & 65535;
  }

  [[nodiscard]] TYNDALL_FN Mask is_in_frame_at(int k) const { return is_in_frame(maps, run, k * (1 - axis), k * axis); }

  [[nodiscard]] TYNDALL_FN Float depth_across(int offset) const {
    return load_edge_map(maps, maps.depths, run, offset * axis, offset * (1 - axis));
  }
};

// Among a line's jumps: those on its own two sides, and the last that it can see.
inline constexpr int kBefore = 0x0808;
inline constexpr int kAfter = 0x1010;
inline constexpr int kOutermost = 0x8181;

TYNDALL_FN Int either(Int a, Int b) { return a ^ b ^ (a & b); }
TYNDALL_FN Int moved_on(Int jumps) { return (jumps & 0x7F7F) << 1; }
TYNDALL_FN Int moved_back(Int jumps) { return (jumps & 0xFEFE) >> 1; }

// The jumps onto a wire one pixel thick, and into a slit as narrow.
TYNDALL_FN Int onto_wires(Int jumps) { return jumps & ((jumps & 0xFE) << 7); }
TYNDALL_FN Int into_slits(Int jumps) { return jumps & (jumps >> 9); }

// Sums for fitting a parabola to heights.
struct Fit {
  Float places[5];   // of weight times each power of the place
  Float heights[3];  // the same times the height

  TYNDALL_FN Fit() : places{0.F, 0.F, 0.F, 0.F, 0.F}, heights{0.F, 0.F, 0.F} {}

  TYNDALL_FN void add(Float weight, Float place, Float height) {
    const Float squared = place * place;
    const Float first = weight * place;
    const Float second = weight * squared;
    places[0] += weight;
    places[1] += first;
    places[2] += second;
    places[3] += second * place;
    places[4] += second * squared;
    heights[0] += weight * height;
    heights[1] += first * height;
    heights[2] += second * height;
  }
};

// An outline's heights between one pixel and the next, where it steps and where it does not.
struct Staircase {
  Fit steps, flats;
  Float length;

  [[nodiscard]] TYNDALL_FN Float steepness() const {
    return steps.places[0] / (steps.places[0] + flats.places[0] + 1e-9F);
  }
};

// Follows the jump `start` one way, while each pixel has one within a pixel of the last.
TYNDALL_FN void follow(const Line& line, Int start, int direction, Staircase& stairs) {
  Int at = start;
  Float height = 0.F;
  Float weight = 1.F;
  TYNDALL_ROLLED
  for (int k = 1; k <= kReach; ++k) {
    const Int jumps = line.jumps(direction * k);
    const Mask flat = has_bits(jumps & at);
    const Int on = jumps & moved_on(at);
    const Int back = jumps & moved_back(at);
    const Float rise = where(!flat, where(has_bits(on), 1.F) - where(has_bits(back), 1.F));
    const Mask step = abs(rise) > 0.F;
    if (!any(flat | step)) break;
    const float place = static_cast<float>(direction) * (static_cast<float>(k) - 0.5F);
    stairs.steps.add(where(step, weight), place, height + 0.5F * rise);
    stairs.flats.add(where(flat, weight), place, height);
    stairs.length += where(flat | step, 1.F);
    at = select(flat, at, select(step, on + back, Int(0)));
    height += rise;
    weight = select(flat, weight, 0.5F * weight);
  }
}

struct Tangent {
  Float height, slope;
};

// By least squares. A shallow outline is placed exactly by its steps, and a diagonal one by its flats.
TYNDALL_FN Tangent fit_outline(const Staircase& stairs) {
  const Float steepness = stairs.steepness();
  const Float of_steps = 1.F / (square(steepness) + 0.001F);
  const Float of_flats = 0.2F / (square(1.F - steepness) + 0.003F) + 2.F * steepness;
  Float s[5];
  Float h[3];
  for (int i = 0; i < 5; ++i) s[i] = of_steps * stairs.steps.places[i] + of_flats * stairs.flats.places[i];
  for (int i = 0; i < 3; ++i) h[i] = of_steps * stairs.steps.heights[i] + of_flats * stairs.flats.heights[i];
  // The bend is eliminated first. The terms added to the diagonal keep a short outline level and straight.
  const Float per_bend = 1.F / (s[4] + 6.F * of_steps);
  const Float a = s[0] + 0.2F - s[2] * s[2] * per_bend;
  const Float b = s[1] - s[2] * s[3] * per_bend;
  const Float c = s[2] + 0.01F - s[3] * s[3] * per_bend;
  const Float p = h[0] - s[2] * h[2] * per_bend;
  const Float q = h[1] - s[3] * h[2] * per_bend;
  const Float per_determinant = 1.F / (a * c - b * b);
  return {(c * p - b * q) * per_determinant, (a * q - b * p) * per_determinant};
}

// What outlines do to a pixel's mean depth, and how much that counts beside those of the other axis.
struct Shift {
  Float amount, variance, weight;
};

// For the outline through the jump `start`, beyond which the depth differs by `gap`. `inward` is the way into the
// pixel.
TYNDALL_FN Shift trace_outline(const Line& line, Int start, Float inward, Float gap) {
  Staircase stairs{{}, {}, 0.F};
  follow(line, start, -1, stairs);
  follow(line, start, 1, stairs);
  const Tangent tangent = fit_outline(stairs);
  const Float steepness = stairs.steepness();

  // A short, bent outline is that of something small, which seldom fills its pixels.
  const Float shrinkage = where(steepness > 0.F, 0.2F * max(1.F - 0.15F * stairs.length, 0.F));
  const Float height = clamp(inward * tangent.height + shrinkage, -0.4F, 0.4F);
  // The area under a sloping line, which is made steeper to allow for the doubt in its height.
  const Float rise = 0.35F * abs(tangent.slope) + select(steepness > 0.F, 0.55F, Float(1e-4F));
  const Float share = 0.5F * square(clamp(height + 0.5F * rise, 0.F, rise)) / rise + max(height - 0.5F * rise, 0.F);

  // It takes both steps and flats to place an outline, and its place matters little once it is outside the pixel.
  const Float variance =
      0.005F + 0.03F / (1.F + 3.F * steepness * stairs.flats.places[0]) + 0.12F / (1.F + stairs.length);
  const Float exposure = clamp(1.3F + 7.F * height, 0.1F, 1.F);
  return {share * gap, variance * square(exposure * gap),
          square(1.F + stairs.length) * abs(gap) / (0.3F + square(steepness))};
}

// The share of the pixels along a thin line that show it. A wire under a pixel wide shows in as many as it is wide.
TYNDALL_FN Float presence(const Line& line, Int start) {
  Float shown = 1.F;
  Float tried = 1.F;
  Int bands[2] = {start, start};
  TYNDALL_ROLLED
  for (int k = 1; k <= kReach; ++k) {
    for (int end = 0; end < 2; ++end) {
      const int along = (2 * end - 1) * k;
      const Int band = either(bands[end], either(moved_on(bands[end]), moved_back(bands[end])));
      const Int jumps = line.jumps(along) & band;
      tried += where(has_bits(band) & line.is_in_frame_at(along), 1.F);
      shown += where(has_bits(jumps), 1.F);
      bands[end] = select(has_bits(jumps & kOutermost), Int(0), select(has_bits(jumps), jumps, band));
    }
  }
  return shown / tried;
}

// For a pixel in a dash of a broken line, which has no outline to follow. Others get no weight.
TYNDALL_FN Shift shift_of_dash(const Line& line, Float gap_before, Float gap_after) {
  const Int jumps = line.jumps(0);
  const Mask thin = has_bits((onto_wires(jumps) + into_slits(jumps)) & kBefore) &
                    (min(abs(gap_before), abs(gap_after)) > 0.4F * max(abs(gap_before), abs(gap_after)));
  if (!any(thin)) return {0.F, 0.F, 0.F};
  const Float shown = presence(line, jumps & kBefore);
  const Float gap = where(thin & (shown < 0.85F), 0.5F * (gap_before + gap_after));
  const Float filled = max(0.31F + 0.42F * shown, 0.55F);
  return {(1.F - filled) * gap, 0.0053F * square(gap), 150.F * abs(gap) * shown};
}

TYNDALL_FN Shift shift_along(const Line& line, Float own) {
  const Int jumps = line.jumps(0);
  const Mask before = has_bits(jumps & kBefore);
  const Mask after = has_bits(jumps & kAfter);
  if (!any(before | after)) return {0.F, 0.F, 0.F};
  const Float gap_before = line.depth_across(-1) - own;
  const Float gap_after = line.depth_across(1) - own;
  Shift sum = shift_of_dash(line, gap_before, gap_after);
  const Mask whole = !(sum.weight > 0.F);
  // Few pixels have a jump on both sides, so most runs take one turn.
  TYNDALL_ROLLED
  for (int turn = 0; turn < 2; ++turn) {
    const Mask traced = whole & (turn == 0 ? before | after : before & after);
    if (!any(traced)) break;
    const Mask first = turn == 0 ? before : !before;
    const Int start = select(traced, jumps & select(first, Int(kBefore), Int(kAfter)), Int(0));
    const Shift shift = trace_outline(line, start, select(first, 1.F, Float(-1.F)),
                                      where(traced, select(first, gap_before, gap_after)));
    sum = {sum.amount + shift.amount, sum.variance + shift.variance, sum.weight + shift.weight};
  }
  return sum;
}

// The jumps onto a wire that is on a line or next to it.
TYNDALL_FN Int wires_beside(Int jumps) { return onto_wires(jumps) & 0x1C00; }

// The closest dash one way along a line, as 256 times its distance plus its code as a neighbour.
inline constexpr int kNoDash = 256 * (kReach + 1) + kItself;

TYNDALL_FN Int find_dash(const Line& line, Mask wanted, int direction) {
  Int closest = kNoDash;
  Int beyond = 0;
  const Int across = line.axis == 0 ? 16 : 1;
  for (int k = kReach; k > 0; --k) {
    const Int wires = select(wanted, wires_beside(line.jumps(direction * k)), Int(0));
    // Only a shallow wire leaves a long gap, and its dashes are long too.
    const Int dashes = k > 3 ? wires & beyond : wires;
    beyond = wires;
    const Int aside =
        select(has_bits(dashes & kBefore), Int(0), select(has_bits(dashes & kAfter), across, Int(0) - across));
    const int ahead = neighbour_at(direction * k * (1 - line.axis), direction * k * line.axis);
    closest = select(has_bits(dashes), aside + (256 * k + ahead), closest);
  }
  return closest;
}

// A quick test for the pixels that may lie beyond the end of a dash.
TYNDALL_FN Mask may_be_between_dashes(const Line& line) {
  Int ends = 0;
  for (int k = -1; k < 2; ++k) {
    for (int end = 0; end < 2; ++end) {
      const int along = end == 0 ? EdgeMaps::kSpan - kReach : EdgeMaps::kSpan;
      const Run centre = line.run.moved(along * (1 - line.axis), along * line.axis);
      ends = ends + Line{line.maps, centre, 1 - line.axis}.jumps(k);
    }
  }
  const Mask open = has_bits(ends) & !has_bits(line.jumps(0) & (kBefore + kAfter));
  if (!any(open)) return open;
  Int wires = 0;
  for (int k = 1; k <= kReach; ++k) wires = wires + wires_beside(line.jumps(k)) + wires_beside(line.jumps(-k));
  return open & has_bits(wires);
}

// A wire goes on between its dashes, where only the plate shows it.
TYNDALL_FN void bridge_dashes(const Line& line, Float own, Guess& guess) {
  const Mask open = may_be_between_dashes(line);
  if (!any(open)) return;
  const Int ends[2] = {find_dash(line, open, -1), find_dash(line, open, 1)};
  const Int closest = min(ends[0], ends[1]) & 255;
  const Float gap = gather_edge_map(line.maps, line.maps.depths, line.run, closest) - own;
  const Mask between = max(ends[0], ends[1]) < kNoDash;
  const Float doubt = -gap * select(between, Float(0.13F), Float(0.036F));
  const Mask counts = doubt > guess.doubt;
  guess.found = guess.found | counts;
  guess.near = select(counts, closest, guess.near);
  guess.mean = select(counts & between, min(guess.mean, own + 0.16F * gap), guess.mean);
  guess.doubt = max(guess.doubt, doubt);
}

// Whether a pixel is beside a jump, or touches one at a corner.
TYNDALL_FN Mask touches_jump(const EdgeMaps& maps, const Run& run) {
  Int jumps = 0;
  for (int k = 0; k < 6; ++k) jumps = jumps + (Line{maps, run, k / 3}.jumps(k % 3 - 1) & (kBefore + kAfter));
  return has_bits(jumps);
}

// The sides are the neighbours that differ most, in front and behind. One at a corner seldom reaches far in.
TYNDALL_FN Guess guess_beside_jumps(const EdgeMaps& maps, const Run& run, Float own, Mask found) {
  Choice near{0.F, kItself};
  Choice far{0.F, kItself};
  for (int dy = -1; dy < 2; ++dy) {
    for (int dx = -1; dx < 2; ++dx) {
      const Float gap = (load_edge_map(maps, maps.depths, run, dx, dy) - own) * (dx * dy == 0 ? 1.F : 0.13F);
      const Float usable = where(found & is_in_frame(maps, run, dx, dy), gap);
      near.offer(-usable, dx, dy);
      far.offer(usable, dx, dy);
    }
  }
  // At a step the two axes see the same outline, so they are averaged.
  Shift sum{0.F, 0.F, 1e-30F};
  TYNDALL_ROLLED
  for (int axis = 0; axis < 2; ++axis) {
    const Shift shift = shift_along({maps, run, axis}, own);
    sum = {sum.amount + shift.weight * shift.amount, sum.variance + shift.weight * shift.variance,
           sum.weight + shift.weight};
  }
  const Float variance = sum.variance / sum.weight + square(0.03F * max(near.merit, far.merit));
  return {found, own + sum.amount / sum.weight, sqrt(variance), near.neighbour, far.neighbour};
}

TYNDALL_FN Guess guess_from_outline(const EdgeMaps& maps, const Run& run, Float own) {
  Guess guess{touches_jump(maps, run), own, 0.F, kItself, kItself};
  if (any(guess.found)) guess = guess_beside_jumps(maps, run, own, guess.found);
  bridge_dashes({maps, run, 0}, own, guess);
  bridge_dashes({maps, run, 1}, own, guess);
  return guess;
}

TYNDALL_KERNELS_END

#endif
