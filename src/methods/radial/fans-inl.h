// The running means along the fans, and a pixel's sum from them. fans.h has the idea.
#if defined(TYNDALL_METHODS_RADIAL_FANS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_RADIAL_FANS_INL_H
#undef TYNDALL_METHODS_RADIAL_FANS_INL_H
#else
#define TYNDALL_METHODS_RADIAL_FANS_INL_H
#endif

#include "methods/radial/canvas-inl.h"

TYNDALL_KERNELS_BEGIN

inline constexpr int kTerms = RaySum::kTerms;

// The share of a running mean that comes from the last `steps` before `step`: 1 - (1 - steps / radius) ^ power.
TYNDALL_FN Float renewed_share(const Fan& fan, float power, Float step, float steps) {
  const Float radius = fan.radius + step;
  const Float part = min(steps / max(radius, steps), 0.999999F);
  // The centre may be so far away that 1 - part rounds to 1.
  const Float series = part * (1.F + part * (1.F / 2 + part * (1.F / 3 + part * (1.F / 4))));
  const Float depth = power * select(part < 0.03F, series, -log(1.F - part));
  return select((radius > steps) & (step >= steps), depth * mean_transmittance(depth), 1.F);
}

TYNDALL_FN float* rates_of(const Fan& fan, int term) { return fan.rates + term * fan.blocks * (Fan::kBlock + 1); }

// Those of whole blocks follow those of the steps.
TYNDALL_FN void run_pass(const RateSteps& pass, const Run& run) {
  const Fan& fan = pass.sum.fans[run.y / kTerms];
  const int term = run.y % kTerms;
  const int steps = fan.blocks * Fan::kBlock;
  const auto write = [&](int offset, int count, Float step, float span) TYNDALL_LAMBDA {
    if (run.x >= count) return;
    store_strided(rates_of(fan, term) + offset + run.x, 1, std::min(run.count, count - run.x),
                  renewed_share(fan, pass.sum.powers[term], step, span));
  };
  write(0, steps, run.columns(), 1);
  write(steps, fan.blocks, (run.columns() + 1.F) * float{Fan::kBlock} - 1.F, Fan::kBlock);
}

TYNDALL_FN int breadth_of(const Fan& fan, const Canvas& picture) {
  return fan.vertical ? picture.width : picture.height;
}

struct Means {
  Float4 terms[kTerms];
};

TYNDALL_FN Means no_means() {
  Means means;
  for (Float4& term : means.terms) term = no_light();
  return means;
}

TYNDALL_FN void store_mix(float* records, int index, const Means& means, const float (&weights)[kTerms][4]) {
  Float4 mix = no_light();
  for (int m = 0; m < kTerms; ++m) {
    for (int c = 0; c < 4; ++c) mix.v[c] += means.terms[m].v[c] * weights[m][c];
  }
  store4(aligned(records) + 4 * index, mix);
}

// Takes the means of a vector of rays, from `ray` on, through one block. It `Writes` heads and tails, or not.
template <bool Writes>
TYNDALL_FN void scan_block(const RaySum& sum, const Fan& fan, int block, int ray, Means& means) {
  const Canvas picture = sum.picture;
  const int breadth = breadth_of(fan, picture);
  const Float end = fan.across + to_float(lane_index() + ray) * fan.spacing;
  const Float slope = fan.slope + to_float(lane_index() + ray) * fan.spread;
  const auto across = [&](int step) TYNDALL_LAMBDA { return end - slope * static_cast<float>(fan.last - step); };
  const int start = block * Fan::kBlock;
  const int before = std::max(start - 1, 0);
  const int last = std::min(start + Fan::kBlock - 1, fan.last);
  // No look-up strays this far from the picture.
  constexpr float kMargin = 6;
  if (!any((max(across(before), across(last)) > -kMargin) &
           (min(across(before), across(last)) < static_cast<float>(breadth) + kMargin))) {
    return;
  }

  constexpr int kAhead = 12;  // steps, to be fetched
  const int sideways = fan.vertical ? 1 : picture.width + 2;
  const int onward = fan.vertical ? picture.width + 2 : 1;
  const Int lead = to_int(slope * float{kAhead}) * sideways + kAhead * fan.sign * onward;
  const auto sample = [&](int step) TYNDALL_LAMBDA {
    const Between side = between(min(max(across(step), fan.least), fan.most), breadth);
    const Int index = (side.pixel + 1) * sideways + (fan.first + fan.sign * step + 1) * onward;
    if (fan.vertical || step % 4 == 0) prefetch(picture.records, (index + lead) * 4);
    return blend_records(picture.records, index, sideways, side.fraction);
  };
  Float4 previous = sample(before);
  for (int step = start; step <= last; ++step) {
    const Float4 next = sample(step);
    const Float4 middle = lerp(previous, next, 0.5F);
    previous = next;
    for (int m = 0; m < kTerms; ++m) means.terms[m] = lerp(means.terms[m], middle, rates_of(fan, m)[step]);
    if constexpr (Writes) {
      const int index = step * fan.pitch() + ray;
      const Int later = (lane_index() + (index + kAhead * fan.pitch())) * 4;
      prefetch(fan.heads, later);
      store_mix(fan.heads, index, means, sum.head_weights);
      if (step >= fan.tail_steps) continue;
      prefetch(fan.tails, later);
      store_mix(fan.tails, index, means, sum.tail_weights);
    }
  }
}

// A pixel's place, and the way from it to its ray's end.
struct PixelRay {
  Float at[2];
  Float reach[2];
};

// Lanes that are not `chosen` are left as they are.
TYNDALL_FN void look_up(const RaySum& sum, const Fan& fan, const PixelRay& ray, Mask chosen, Float4& result) {
  const Float along = fan.vertical ? ray.at[1] : ray.at[0];
  const Float across = fan.vertical ? ray.at[0] : ray.at[1];
  const Float aside = fan.vertical ? ray.reach[0] : ray.reach[1];
  const Float length = max(abs(fan.vertical ? ray.reach[1] : ray.reach[0]), 1.F);
  const auto last = static_cast<float>(fan.last);
  const Float step = clamp((along - static_cast<float>(fan.first)) * static_cast<float>(fan.sign), 0.F, last);
  const Between side =
      between(max((across - fan.across - aside / length * (last - step)) / fan.spacing, 0.F), fan.rays - 1);
  // Each pixel of a row is in a cache line of its own in a level fan, and the rows below will want the next.
  const auto on_ray = [&](float* records, Int at) TYNDALL_LAMBDA {
    const Int index = at * fan.pitch() + side.pixel;
    if (!fan.vertical) prefetch(records, (index + 6) * 4);
    return blend_records(records, index, 1, side.fraction);
  };
  Float4 found = on_ray(fan.heads, to_int(step));

  // A ray that ends outside the picture has no tail.
  const Float end = step - length;
  const Mask cut = chosen & (end > 0.F) & (across + aside > -3.F) &
                   (across + aside < static_cast<float>(breadth_of(fan, sum.picture) + 2));
  if (fan.tail_steps > 1 && any(cut)) {
    const Between ending = between(max(end, 0.F), fan.tail_steps - 1);
    // Past a source the means fall as 1 / radius, so it is their product with the radius that is blended.
    const Float fraction = ending.fraction * (1.F + (1.F - ending.fraction) / max(fan.radius + end, 1.F));
    const Float4 tail = lerp(on_ray(fan.tails, ending.pixel), on_ray(fan.tails, ending.pixel + 1), fraction);
    for (int c = 0; c < 4; ++c) found.v[c] = found.v[c] - where(cut, tail.v[c]);
  }
  for (int c = 0; c < 4; ++c) result.v[c] = select(chosen, max(found.v[c], 0.F), result.v[c]);
}

TYNDALL_FN Float4 take_taps(const RaySum& sum, const PixelRay& ray) {
  Float4 result = no_light();
  double weight = sum.taps.weight;
  // NOLINTNEXTLINE(bugprone-float-loop-counter): the weight only ends the loop early.
  for (int i = 0; i < sum.taps.count && weight > 1e-25; ++i, weight *= sum.taps.decay) {
    const float t = sum.taps.first + static_cast<float>(i) * sum.taps.step;
    const Float4 tap = bilinear(sum.picture, ray.at[0] + t * ray.reach[0], ray.at[1] + t * ray.reach[1]);
    for (int c = 0; c < 4; ++c)
      result.v[c] += tap.v[c] * (static_cast<float>(weight) * (1 + (sum.far_tint[c] - 1) * t));
  }
  return result;
}

// Of pixels in the picture.
TYNDALL_FN Float4 sum_rays(const RaySum& sum, Float x, int y) {
  const auto row = static_cast<float>(y);
  const PixelRay ray{{x, row}, {sum.reach[0] - sum.density * x, sum.reach[1] - sum.density * row}};
  Float4 result = no_light();
  Mask left = x >= 0.F;
  const Mask level = abs(ray.reach[1]) <= 1.008F * abs(ray.reach[0]);
  for (int i = 0; i < sum.fan_count; ++i) {
    const Fan& fan = sum.fans[i];
    const Float length = (fan.vertical ? ray.reach[1] : ray.reach[0]) * static_cast<float>(-fan.sign);
    const Mask chosen = (fan.vertical ? !level : level) & (length > float{RaySum::kShort});
    if (any(chosen)) look_up(sum, fan, ray, chosen, result);
    left = left & !chosen;
  }
  if (any(left)) {
    const Float4 taps = take_taps(sum, ray);
    for (int c = 0; c < 4; ++c) result.v[c] = select(left, taps.v[c], result.v[c]);
  }
  add_scaled(result, record_at(sum.picture.records, place_in(sum.picture, to_int(x), y)), sum.own_weight);
  return result;
}

TYNDALL_FN void run_pass(const SumRays& pass, const Run& run) {
  const Float x = clamp(run.columns(), 0.F, static_cast<float>(pass.to.width - 1));
  store_canvas(pass.to, run, sum_rays(pass.sum, x, held_to(run.y, pass.to.height)));
}

TYNDALL_KERNELS_END

#endif
