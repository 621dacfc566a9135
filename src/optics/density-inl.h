// Air that varies: its density at a point, and its column, the integral of density along a line.
#if defined(TYNDALL_OPTICS_DENSITY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_OPTICS_DENSITY_INL_H
#undef TYNDALL_OPTICS_DENSITY_INL_H
#else
#define TYNDALL_OPTICS_DENSITY_INL_H
#endif

#include "optics/attenuation-inl.h"
#include "optics/projection-inl.h"

TYNDALL_KERNELS_BEGIN

// Distances along a ray. It is empty unless start < end.
struct Span {
  Float start, end;
};

// `place` is in the volume's own space.
TYNDALL_FN Float share_inside(const AirVolume& volume, const Vector3& place) {
  const auto fade = [&](Float out) TYNDALL_LAMBDA { return smoothstep((1.F - out) * (1 / volume.softness)); };
  if (volume.sphere) return fade(sqrt(dot(place, place)));
  return fade(abs(place.x)) * fade(abs(place.y)) * fade(abs(place.z));
}

// Counting the first `volumes` only.
TYNDALL_FN Float density_at(const Air& air, const Vector3& point, int volumes) {
  Float density = air.density * transmittance(max(value(air.height, point), 0.F));
  for (int i = 0; i < volumes; ++i) {
    const AirVolume& volume = air.volumes[i];
    density += share_inside(volume, value(volume.place, point)) * (volume.density - volume.clear * density);
  }
  return density;
}

// Where at + t rate is between -half and half.
TYNDALL_FN Span slab_chord(Float at, Float rate, float half) {
  const Float inverse = 1.F / select(abs(rate) > 1e-18F, rate, 1e-18F);
  const Float reach = half * abs(inverse);
  return {-at * inverse - reach, -at * inverse + reach};
}

// Where a line is within `radius` of the origin. If nowhere, both ends are where it passes nearest.
TYNDALL_FN Span sphere_chord(const Vector3& at, const Vector3& rate, float radius) {
  const Float inverse = 1.F / dot(rate, rate);
  const Float middle = -dot(at, rate) * inverse;
  const Vector3 nearest = at + rate * middle;
  const Float reach = sqrt(max(radius * radius - dot(nearest, nearest), 0.F) * inverse);
  return {middle - reach, middle + reach};
}

TYNDALL_FN Span chord(const AirVolume& volume, const Vector3& at, const Vector3& rate) {
  if (volume.sphere) return sphere_chord(at, rate, 1);
  const Span x = slab_chord(at.x, rate.x, 1);
  const Span y = slab_chord(at.y, rate.y, 1);
  const Span z = slab_chord(at.z, rate.z, 1);
  return {max(max(x.start, y.start), z.start), min(min(x.end, y.end), z.end)};
}

// What volume `index` adds to a column. The line is cut where it meets the inside of the soft edge, since between those
// places the share is smooth enough for Gauss's rule.
TYNDALL_FN Float volume_column(const Air& air, int index, const Vector3& from, const Vector3& direction, Float length) {
  const AirVolume& volume = air.volumes[index];
  const Vector3 at = value(volume.place, from);
  const Vector3 rate = slope(volume.place, direction);
  const Span whole = chord(volume, at, rate);
  Float t = clamp(whole.start, 0.F, length);
  const Float end = clamp(whole.end, t, length);
  if (!any(t < end)) return 0.F;

  const float inner = 1 - volume.softness;
  const Span first = volume.sphere ? sphere_chord(at, rate, inner) : slab_chord(at.x, rate.x, inner);
  const Span cuts[3] = {first, volume.sphere ? first : slab_chord(at.y, rate.y, inner),
                        volume.sphere ? first : slab_chord(at.z, rate.z, inner)};
  constexpr float kNodes[3] = {0.11270167F, 0.5F, 0.88729833F};
  constexpr float kWeights[3] = {5.F / 18, 8.F / 18, 5.F / 18};
  Float sum = 0.F;
  while (any(t < end)) {
    Float next = end;
    for (const Span& cut : cuts) next = min(next, select(cut.start > t, cut.start, select(cut.end > t, cut.end, end)));
    for (int k = 0; k < 3; ++k) {
      const Float node = lerp(t, next, kNodes[k]);
      const Float removed = volume.clear > 0 ? volume.clear * density_at(air, from + direction * node, index) : 0.F;
      sum += kWeights[k] * (next - t) * share_inside(volume, at + rate * node) * (volume.density - removed);
    }
    t = next;
  }
  return sum;
}

// Over `length` from a point, along a unit direction.
TYNDALL_BIG_FN Float column(const Air& air, const Vector3& from, const Vector3& direction, Float length) {
  if (!air.varies) return length;
  const Float start = value(air.height, from);
  const Float rise = slope(air.height, direction) * length;
  const Float low = start + min(rise, 0.F);
  const Float below = saturate(-low / max(abs(rise), 1e-20F));
  const Float above = transmittance(max(low, 0.F)) * mean_transmittance(max(abs(rise) + min(low, 0.F), 0.F));
  Float sum = air.density * length * lerp(above, 1.F, below);
  for (int i = 0; i < air.volume_count; ++i) sum += volume_column(air, i, from, direction, length);
  return max(sum, 0.F);
}

// A length within which the air outside volumes gives an optical depth of `depth`, or else all but a millionth of its
// own.
TYNDALL_FN Float opaque_length(const Air& air, const Vector3& from, const Vector3& direction, float depth) {
  const Float at_base = min(Float(depth / (air.extinction * air.density)), 1e15F);
  const Float height = value(air.height, from);
  const Float rise = slope(air.height, direction);
  const Float per_rise = 1.F / max(abs(rise), 1e-18F);
  const Float level = at_base * exp(clamp(height, 0.F, 30.F));
  const Float sinking = min(level, max(height, 0.F) * per_rise + at_base);
  const Float under = max(-height, 0.F) * per_rise;
  const Float rising = select(under > at_base, at_base, under - log(clamp(1.F - rise * level, 1e-6F, 1.F)) * per_rise);
  return select(rise * level > 0.01F, rising, select(rise > 0.F, level, sinking));
}

// The part of a span that has air in it, and is not hidden behind an optical depth of `depth`.
TYNDALL_FN Span span_in_air(const Air& air, const Vector3& eye, const Vector3& direction, const Span& span,
                            float depth) {
  Span hull{kSkyDepth, 0.F};
  if (air.density > 0) {
    hull = {span.start, span.start + air.cleared + opaque_length(air, eye + direction * span.start, direction, depth)};
  }
  for (int i = 0; i < air.volume_count; ++i) {
    const AirVolume& volume = air.volumes[i];
    const Span inside = chord(volume, value(volume.place, eye), slope(volume.place, direction));
    const Mask meets = inside.start < inside.end;
    hull = {select(meets, min(hull.start, inside.start), hull.start),
            select(meets, max(hull.end, inside.end), hull.end)};
  }
  return {max(span.start, hull.start), min(span.end, hull.end)};
}

TYNDALL_KERNELS_END

#endif
