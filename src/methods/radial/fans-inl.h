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

TYNDALL_FN float* means_of(const Fan& fan, int block, int term, int channel) {
  return fan.means + ((block * kTerms + term) * 4 + channel) * fan.rays;
}

TYNDALL_FN int breadth_of(const Fan& fan, const Canvas& picture) {
  return fan.vertical ? picture.width : picture.height;
}

// One block of some neighbouring rays.
template <bool Second>
TYNDALL_FN void scan_block(const RaySum& sum, const Fan& fan, int block, const Run& run) {
  const Canvas& picture = sum.picture;
  const int breadth = breadth_of(fan, picture);
  const Float end = fan.across + run.columns() * fan.spacing;
  const Float slope = fan.slope + run.columns() * fan.spread;
  const auto across = [&](int step) TYNDALL_LAMBDA { return end - slope * static_cast<float>(fan.last - step); };
  const auto sample = [&](int step) TYNDALL_LAMBDA {
    const int along = fan.first + fan.sign * step;
    const Between side = between(across(step), breadth);
    return fan.vertical
               ? blend_records(picture.records, place_in(picture, side.pixel, along), 1, side.fraction)
               : blend_records(picture.records, place_in(picture, along, side.pixel), picture.width + 2, side.fraction);
  };
  const int start = block * Fan::kBlock;
  const int before = std::max(start - 1, 0);
  const int last = std::min(start + Fan::kBlock - 1, fan.last);
  // No look-up strays this far from the picture.
  constexpr float kMargin = 6;
  const bool seen = any((max(across(before), across(last)) > -kMargin) &
                        (min(across(before), across(last)) < static_cast<float>(breadth) + kMargin));

  Float4 means[kTerms];
  for (int m = 0; m < kTerms; ++m) {
    for (int c = 0; c < 4; ++c) means[m].v[c] = Second && seen ? load(means_of(fan, block, m, c) + run.x) : Float(0.F);
  }
  const auto write = [&](float* records, int step, const float(&weights)[kTerms][4]) TYNDALL_LAMBDA {
    Float4 mix = no_light();
    for (int m = 0; m < kTerms; ++m) {
      for (int c = 0; c < 4; ++c) mix.v[c] += means[m].v[c] * weights[m][c];
    }
    store4(aligned(records) + 4 * (step * fan.rays + run.x), mix);
  };
  Float4 previous = sample(before);
  for (int step = start; seen && step <= last; ++step) {
    const Float4 next = sample(step);
    const Float4 middle = lerp(previous, next, 0.5F);
    previous = next;
    for (int m = 0; m < kTerms; ++m) means[m] = lerp(means[m], middle, rates_of(fan, m)[step]);
    if constexpr (Second) {
      write(fan.heads, step, sum.head_weights);
      if (step < fan.tail_steps) write(fan.tails, step, sum.tail_weights);
    }
  }
  for (int m = 0; !Second && m < kTerms; ++m) {
    for (int c = 0; c < 4; ++c) store(means_of(fan, block, m, c) + run.x, means[m].v[c]);
  }
}

template <bool Second>
TYNDALL_FN void run_pass(const ScanBlocks<Second>& pass, const Run& run) {
  int index = 0;
  int block = run.y;
  while (block >= pass.sum.fans[index].blocks) block -= pass.sum.fans[index++].blocks;
  // A copy, which the stores cannot be feared to change.
  const Fan fan = pass.sum.fans[index];
  if (run.x < fan.rays) scan_block<Second>(pass.sum, fan, block, run);
}

TYNDALL_FN void run_pass(const CarryMeans& pass, const Run& run) {
  const Fan& fan = pass.sum.fans[run.y / kTerms];
  if (run.x >= fan.rays) return;
  const int term = run.y % kTerms;
  Float4 carried = no_light();
  for (int block = 0; block < fan.blocks; ++block) {
    const float kept = 1 - rates_of(fan, term)[fan.blocks * Fan::kBlock + block];
    Float4 added;
    for (int c = 0; c < 4; ++c) added.v[c] = load(means_of(fan, block, term, c) + run.x);
    for (int c = 0; c < 4; ++c) store(means_of(fan, block, term, c) + run.x, carried.v[c]);
    add_scaled(added, carried, kept);
    carried = added;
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
  Float4 found = blend_records(fan.heads, to_int(step) * fan.rays + side.pixel, 1, side.fraction);

  // A ray that ends outside the picture has no tail.
  const Float end = step - length;
  const Mask cut = chosen & (end > 0.F) & (across + aside > -3.F) &
                   (across + aside < static_cast<float>(breadth_of(fan, sum.picture) + 2));
  if (fan.tail_steps > 1 && any(cut)) {
    const Between ending = between(max(end, 0.F), fan.tail_steps - 1);
    const Int index = ending.pixel * fan.rays + side.pixel;
    // Past a source the means fall as 1 / radius, so it is their product with the radius that is blended.
    const Float fraction = ending.fraction * (1.F + (1.F - ending.fraction) / max(fan.radius + end, 1.F));
    const Float4 tail = lerp(blend_records(fan.tails, index, 1, side.fraction),
                             blend_records(fan.tails, index + fan.rays, 1, side.fraction), fraction);
    for (int c = 0; c < 4; ++c) found.v[c] = found.v[c] - where(cut, tail.v[c]);
  }
  for (int c = 0; c < 4; ++c) result.v[c] = select(chosen, max(found.v[c], 0.F), result.v[c]);
}

TYNDALL_FN Float4 take_taps(const RaySum& sum, const PixelRay& ray) {
  Float4 result = no_light();
  double weight = sum.taps.weight;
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
