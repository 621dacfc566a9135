// The light on a stretch of ray, between the faces of the extruded shadow map.
#if defined(TYNDALL_METHODS_SHADOW_VOLUME_MAP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_SHADOW_VOLUME_MAP_INL_H
#undef TYNDALL_METHODS_SHADOW_VOLUME_MAP_INL_H
#else
#define TYNDALL_METHODS_SHADOW_VOLUME_MAP_INL_H
#endif

#include "methods/march/march-inl.h"
#include "methods/reference/reference-inl.h"
#include "optics/span-inl.h"

TYNDALL_KERNELS_BEGIN

// Integrates stretches of one ray that no shadow touches.
template <int Channels>
class OpenAir {
 public:
  TYNDALL_FN OpenAir(const Beam& lit_by, const Ray& along, const Span& span)
      : beam(lit_by), ray(along), lamp_(passage(lit_by, along)) {
    const Station first = station(span.start);
    const Station last = station(span.end);
    whole_ = divide(beam, first, last);
    steps_ = steps_needed(beam, first, last);
    light = grey<Channels>(0.F);
  }

  [[nodiscard]] TYNDALL_FN Station station(Float t) const { return station_at(beam, ray, lamp_, t); }

  // In steps no longer than the whole span's would be.
  TYNDALL_BIG_FN void add(Float start, Float end) {
    Station from = station(start);
    const Station last = station(max(start, end));
    const Float steps = max(ceil(where(start < end, steps_ * (fraction_at(end) - fraction_at(start)))), 1.F);
    const Divider divider = divide(beam, from, last);
    const int most = static_cast<int>(highest(steps));
    for (int i = 1; i <= most; ++i) {
      const Station to =
          i == most ? last
                    : station(select(steps > static_cast<float>(i), divider.at(static_cast<float>(i) / steps), last.t));
      light += step_light<Channels>(beam, ray, lamp_, from, to, 0.F, false, start < end);
      from = to;
    }
  }

  const Beam& beam;
  const Ray& ray;
  Spectrum<Channels> light;

 private:
  // Undoes Divider::at().
  [[nodiscard]] TYNDALL_FN Float fraction_at(Float t) const {
    const Float along = saturate((t - whole_.start) / max(whole_.length, 1e-30F));
    return along * whole_.end_depth / lerp(whole_.start_depth, whole_.end_depth, along);
  }

  Passage lamp_;
  Divider whole_;
  Float steps_;
};

// A gap this small a share of its distance is the rounding between two faces that meet.
TYNDALL_FN Float past_crack(Float t) { return t * (1 + 2e-6F) + 1e-20F; }

// Takes a ray's shadows in order, and adds the air between them.
template <int Channels>
TYNDALL_FN void pass_shadow(OpenAir<Channels>& air, Float& done, Float start, Float end) {
  const Mask shadowed = start < end;
  const Mask gap = shadowed & (start > past_crack(done));
  if (any(gap)) air.add(done, select(gap, start, done));
  done = select(shadowed, max(done, end), done);
}

// Each texel's shadow is a column behind it, which a ray enters by a wall or through its flat top.
template <int Channels>
TYNDALL_FN void cross_texels(OpenAir<Channels>& air, Float& done, const Station& first, const Station& last,
                             Mask wanted) {
  const Beam& beam = air.beam;
  const ShadowMap& map = beam.shadow;
  TexelLines columns = texel_lines(beam, air.ray, map.projection.x, map.width, first.place.x, last.place.x);
  TexelLines rows = texel_lines(beam, air.ray, map.projection.y, map.height, first.place.y, last.place.y);
  const Float depth_at_start = value(map.projection.z, start_of(beam, air.ray));
  const Float depth_rate = slope(map.projection.z, air.ray.direction);
  for (Float t = select(wanted, first.t, last.t); any(t < last.t);) {
    const Float column = columns.next_crossing();
    const Float row = rows.next_crossing();
    const Float next = clamp(min(column, row), t, last.t);
    const auto within = [](const TexelLines& lines, int size) TYNDALL_LAMBDA {
      return to_int(clamp(lines.next - 0.5F * lines.stride, 0.F, static_cast<float>(size) - 0.5F));
    };
    const Float blocker = gather(
        map.texels, (within(rows, map.height) + map.border) * map.stride + within(columns, map.width) + map.border);
    Span shadow{t, next};
    keep_positive(shadow, depth_at_start - (beam.sun ? -blocker : 1.F / max(blocker, 1 / kSkyDepth)), depth_rate);
    pass_shadow(air, done, shadow.start, shadow.end);
    columns.next += where(column <= next, columns.stride);
    rows.next += where(row <= next, rows.stride);
    t = next;
  }
}

// The pyramid passes over runs of texels that are all lit or all dark.
template <int Channels>
TYNDALL_BIG_FN void add_between_columns(OpenAir<Channels>& air, Float start, Float end) {
  constexpr float kRun = 16;  // texels
  const ShadowMap& map = air.beam.shadow;
  if (map.texels == nullptr) return air.add(start, end);
  Station from = air.station(start);
  const Station last = air.station(max(start, end));
  const Divider divider = divide(air.beam, from, last);
  const Float runs = ceil(clamp(where(start < end, texels_between(from.place, last.place)) * (1 / kRun), 1.F, 4096.F));
  Float done = start;
  const int most = static_cast<int>(highest(runs));
  for (int i = 1; i <= most; ++i) {
    const Station to =
        air.station(select(runs > static_cast<float>(i), divider.at(static_cast<float>(i) / runs), last.t));
    const Blockers blockers = blockers_between(map, from.place, to.place);
    const Mask dark = max(from.place.nearness, to.place.nearness) < blockers.farthest;
    const Mask mixed = (!dark) & (from.t < to.t) & (min(from.place.nearness, to.place.nearness) < blockers.nearest);
    pass_shadow(air, done, from.t, select(dark, to.t, from.t));
    if (any(mixed)) cross_texels(air, done, from, to, mixed);
    from = to;
  }
  pass_shadow(air, done, last.t, kSkyDepth);
}

TYNDALL_KERNELS_END

#endif
