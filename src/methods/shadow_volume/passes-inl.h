// The light on a ray, between the prisms that it enters and leaves.
#if defined(TYNDALL_METHODS_SHADOW_VOLUME_PASSES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_SHADOW_VOLUME_PASSES_INL_H
#undef TYNDALL_METHODS_SHADOW_VOLUME_PASSES_INL_H
#else
#define TYNDALL_METHODS_SHADOW_VOLUME_PASSES_INL_H
#endif

#include <bit>

#include "methods/shadow_volume/map-inl.h"
#include "methods/shadow_volume/passes.h"
#include "passes/pixels-inl.h"

TYNDALL_KERNELS_BEGIN

// The union of shadows that come nearly in order. A few are held until no later one can start before them. If there
// are too many, the farthest is dropped, and the ray is taken up again from there.
template <int Channels>
class ShadowUnion {
 public:
  TYNDALL_FN ShadowUnion(OpenAir<Channels>& air, const Span& span) : done(span.start), limit(span.end), air_(air) {
    for (Span& slot : slots_) slot = {kSkyDepth, -1.F};
  }

  // No later shadow starts before `settled`.
  TYNDALL_FN void add(Span shadow, Float settled) {
    const Mask wanted = (shadow.start < shadow.end) & (shadow.start < limit) & (shadow.end > done);
    const Mask follows = wanted & (shadow.start <= past_crack(done));
    done = select(follows, shadow.end, done);
    Mask homeless = wanted & !follows;
    if (!any(homeless)) return;
    for (Span& slot : slots_) {
      const Mask meets = homeless & (shadow.start <= past_crack(slot.end)) & (slot.start <= past_crack(shadow.end));
      shadow = {select(meets, min(shadow.start, slot.start), shadow.start),
                select(meets, max(shadow.end, slot.end), shadow.end)};
      clear(slot, meets);
    }
    for (Span& slot : slots_) {
      const Mask takes = homeless & (slot.end < 0.F);
      slot = {select(takes, shadow.start, slot.start), select(takes, shadow.end, slot.end)};
      homeless = homeless & !takes;
    }
    if (any(latest() < kSkyDepth)) make_room(settled);
  }

  // Adds the light as far as the limit.
  TYNDALL_FN void finish() {
    while (release(limit)) {
    }
    add_air(limit);
  }

  Float done;   // the light before this has been added
  Float limit;  // shadows beyond this are not all known

 private:
  TYNDALL_FN static void clear(Span& slot, Mask which) {
    slot = {select(which, kSkyDepth, slot.start), select(which, -1.F, slot.end)};
  }

  // kSkyDepth while there is an empty slot.
  [[nodiscard]] TYNDALL_FN Float latest() const {
    Float start = slots_[0].start;
    for (const Span& slot : slots_) start = max(start, slot.start);
    return start;
  }

  TYNDALL_FN void add_air(Float end) {
    const Mask gap = end > past_crack(done);
    if (any(gap)) add_between_columns(air_, min(done, limit), select(gap, end, min(done, limit)));
    done = max(done, end);
  }

  // Passes the first shadow, if that starts by `settled`. Returns whether any did.
  TYNDALL_FN bool release(Float settled) {
    Float first = kSkyDepth;
    for (const Span& slot : slots_) first = min(first, slot.start);
    const Mask ready = first <= min(settled, limit);
    if (!any(ready)) return false;
    add_air(where(ready, first));
    for (Span& slot : slots_) {
      const Mask passed = ready & (slot.start <= first);
      done = select(passed, max(done, slot.end), done);
      clear(slot, passed);
    }
    return true;
  }

  TYNDALL_BIG_FN void make_room(Float settled) {
    release(settled);
    const Float last = latest();
    limit = min(limit, last);
    for (Span& slot : slots_) clear(slot, slot.start >= last);
  }

  OpenAir<Channels>& air_;
  Span slots_[6];
};

TYNDALL_FN Float distance_at(const Ray& ray, Float nearness) {
  return ray.parallel ? -nearness : ray.length / max(nearness, 1e-25F);
}

// Lanes are pixels of one tile.
template <int Channels>
TYNDALL_FN void add_between_prisms(OpenAir<Channels>& air, const PrismLists& lists, int tile, Float x, Float y,
                                   Span span) {
  const int first = std::bit_cast<int>(lists.starts[tile]);
  const int stop = std::bit_cast<int>(lists.starts[tile + 1]);
  while (any(span.start < span.end)) {
    ShadowUnion<Channels> shadows(air, span);
    // Neighbouring triangles come one after another, and are joined here at little cost.
    Span run{kSkyDepth, 0.F};
    for (int i = first; i < stop; ++i) {
      const Prism& prism = lists.prisms[std::bit_cast<int>(lists.entries[2 * i])];
      Float enters = kSkyDepth;
      Float leaves = air.ray.parallel ? -kSkyDepth : 0;
      for (const PrismFace& face : prism.faces) {
        const Float nearness = face.per_x * x + (face.per_y * y + face.at_corner);
        const Mask entering = Float(face.entering) > 0.F;
        enters = min(enters, select(entering, nearness, kSkyDepth));
        leaves = max(leaves, select(entering, -kSkyDepth, nearness));
      }
      if (!any(leaves < enters)) continue;
      const Float settled = distance_at(air.ray, lists.entries[2 * i + 1]);
      if (all((settled >= shadows.limit) | (shadows.done >= shadows.limit))) break;
      const Span next{distance_at(air.ray, enters), distance_at(air.ray, leaves)};
      const Mask crossed = leaves < enters;
      const Mask joins = crossed & (next.start <= past_crack(run.end)) & (run.start <= past_crack(next.end));
      const Mask breaks = crossed & !joins;
      if (any(breaks))
        shadows.add({run.start, where(breaks, run.end)}, min(settled, select(breaks, next.start, run.start)));
      run = {select(breaks, next.start, select(joins, min(run.start, next.start), run.start)),
             select(breaks, next.end, select(joins, max(run.end, next.end), run.end))};
    }
    shadows.add(run, shadows.limit);
    shadows.finish();
    span.start = min(shadows.done, span.end);
  }
}

template <int Channels>
TYNDALL_BIG_FN Float4 volume_light(const ShadeVolumes& pass, const Run& run, Float depth) {
  const Beam& beam = pass.beam;
  Ray ray = view_ray(beam.view, run.columns(), run.row());
  ray.surface = surface_distance(ray, depth);
  Span span = lit_span(beam, ray, depth);
  const Mask reached = span.start < span.end;
  if (!any(reached)) return {{0.F, 0.F, 0.F, 0.F}};
  span = {where(reached, span.start), where(reached, span.end)};
  OpenAir<Channels> air(beam, ray, span);
  if (const PrismLists& lists = pass.lists; lists.prisms != nullptr) {
    const int tile =
        (run.y / PrismLists::kSide - lists.tiles.y) * lists.tiles.width + run.x / PrismLists::kSide - lists.tiles.x;
    add_between_prisms(air, lists, tile, run.columns(), run.row(), span);
  } else {
    add_between_columns(air, span.start, span.end);
  }
  return {{air.light[0] * beam.power.x, air.light[Channels / 2] * beam.power.y, air.light[Channels - 1] * beam.power.z,
           0.F}};
}

TYNDALL_FN Float4 volume_light_of_any_color(const ShadeVolumes& pass, const Run& run, Float depth) {
  return pass.beam.cookie.channels == 1 ? volume_light<1>(pass, run, depth) : volume_light<3>(pass, run, depth);
}

TYNDALL_FN void run_pass(const ShadeVolumes& pass, const Run& run) {
  Float4 light = volume_light_of_any_color(pass, run, load_pixels(pass.rays.depths.read_only(), run));
  const Int x = lane_index() + (run.x - pass.region.x);
  for (Float& channel : light.v) channel = where((Int(-1) < x) & (x < pass.region.width), channel);
  add_colors(pass.target, run, light);
}

// The first sample of each pixel takes them all, so that they add up in one order.
TYNDALL_FN void run_pass(const ShadeSampledVolumes& pass, const Run& run) {
  const Rays& rays = pass.shade.rays;
  for (int first = run.x; first < run.x + run.count; ++first) {
    const Run pixel{static_cast<int>(rays.samples[4 * first]), static_cast<int>(rays.samples[4 * first + 1]), 1};
    const auto is_here = [&](int i) TYNDALL_LAMBDA {
      return i >= 0 && i < rays.sample_count && rays.samples[4 * i] == rays.samples[4 * first] &&
             rays.samples[4 * i + 1] == rays.samples[4 * first + 1];
    };
    if (is_here(first - 1) || !pass.shade.region.contains(pixel.x, pixel.y)) continue;
    for (int i = first; is_here(i); ++i) {
      Float4 light = volume_light_of_any_color(
          pass.shade, pixel, planar_depth(rays.decoder, rays.samples[4 * i + 2], pixel.columns(), pixel.row()));
      for (Float& channel : light.v) channel *= rays.samples[4 * i + 3];
      add_colors(pass.shade.target, pixel, light);
    }
  }
}

TYNDALL_KERNELS_END

#endif
