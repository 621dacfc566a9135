// The march: each ray on its own, in even steps across the shadow map, skipping what the map's pyramid settles.
#if defined(TYNDALL_METHODS_MARCH_MARCH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_MARCH_MARCH_INL_H
#undef TYNDALL_METHODS_MARCH_MARCH_INL_H
#else
#define TYNDALL_METHODS_MARCH_MARCH_INL_H
#endif

#include "methods/march/step-inl.h"

TYNDALL_KERNELS_BEGIN

struct Marching {
  int steps = 0;  // 0: as many as each ray needs
  float jitter = 0;
  int part = 0;  // Threads that share a ray each take every `parts`th run of steps.
  int parts = 1;
  int run = 16;  // steps between looks at the pyramid
};

// Other methods march with the defaults what they cannot serve.
constexpr Marching marching_of(const Settings& settings) {
  return settings.method == Method::march ? Marching{settings.steps, static_cast<float>(settings.jitter)} : Marching{};
}

// An offset in -0.5..0.5 from the plastic number's sequence: neighbours differ widely, so the grain is fine and even.
TYNDALL_FN Float pixel_offset(Float x, Float y) {
  const Float sum = x * 0.75487767F + y * 0.56984029F;
  return sum - floor(sum) - 0.5F;
}

TYNDALL_FN Float steps_across(const Detail& detail, Float texels) {
  constexpr float kManySteps = 256;
  return texels / select(texels > kManySteps * detail.long_step, Float(detail.long_step), Float(detail.step));
}

TYNDALL_FN Float steps_needed(const Beam& beam, const Station& first, const Station& last) {
  constexpr float kMostSteps = 65536;
  constexpr float kStepsPerOpticalDepth = 8;
  if (beam.detail.fewest_steps == 1) return 1.F;  // The light is even.
  const Detail& detail = beam.detail;
  Float across = beam.has_texels() ? steps_across(detail, texels_between(first.place, last.place)) : 0.F;
  // A spot's steps are uneven in length.
  const Float length = (last.t - first.t) * (beam.sun ? 1.F : 2.F);
  across = max(across, min(length * (4 * detail.variation), 1024.F));
  for (const Grain& grain : detail.grains) {
    if (grain.most > 0) across = max(across, min(length * (1 / grain.size), grain.most));
  }
  const Float deep = (last.optical_depth - first.optical_depth) * kStepsPerOpticalDepth;
  return ceil(clamp(max(across, deep), static_cast<float>(detail.fewest_steps), kMostSteps));
}

// The light on a ray, before the beam's power. `offset` is its pixel_offset().
template <int Channels>
TYNDALL_BIG_FN Spectrum<Channels> march(const Beam& beam, const Marching& marching, const Ray& ray, const Span& span,
                                        Float offset) {
  const Passage lamp = passage(beam, ray);
  Station from = station_at(beam, ray, lamp, span.start);
  const Station last = station_at(beam, ray, lamp, span.end);
  const Divider divider = divide(beam, from, last);
  const Float steps = marching.steps > 0 ? Float(static_cast<float>(marching.steps)) : steps_needed(beam, from, last);
  const Float shift = offset * marching.jitter;
  // Rays that have finished take steps of no length.
  const auto station = [&](int step) TYNDALL_LAMBDA {
    return station_at(beam, ray, lamp, divider.at(min(static_cast<float>(step) / steps, 1.F)));
  };

  Spectrum<Channels> light = grey<Channels>(0.F);
  const int most = static_cast<int>(highest(steps));
  for (int step = marching.part * marching.run; step < most; step += marching.parts * marching.run) {
    if (marching.parts > 1) from = station(step);
    const int stop = step + marching.run < most ? step + marching.run : most;
    bool shadowed = beam.shadow.texels != nullptr;
    if (shadowed) {
      const Station to = station(stop);
      const Blockers blockers =
          blockers_around(beam, from.place, to.place, min(from.place.nearness, to.place.nearness));
      const Mask done = steps <= static_cast<float>(step);
      if (all(done | (max(from.place.nearness, to.place.nearness) < blockers.farthest))) {
        from = to;
        continue;
      }
      shadowed = !all(done | (min(from.place.nearness, to.place.nearness) >= blockers.nearest));
    }
    for (int i = step; i < stop; ++i) {
      const Station to = station(i + 1);
      light += step_light<Channels>(beam, ray, lamp, from, to, shift, shadowed, steps <= static_cast<float>(i));
      from = to;
    }
  }
  return light;
}

TYNDALL_KERNELS_END

#endif
