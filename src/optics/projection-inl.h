// From beam space into a light's picture or map, and from a depth image to planar depth.
#if defined(TYNDALL_OPTICS_PROJECTION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_OPTICS_PROJECTION_INL_H
#undef TYNDALL_OPTICS_PROJECTION_INL_H
#else
#define TYNDALL_OPTICS_PROJECTION_INL_H
#endif

#include "lanes/math-inl.h"
#include "optics/beam.h"

TYNDALL_KERNELS_BEGIN

TYNDALL_FN Float slope(const Affine& f, const Vector3& direction) {
  return direction.x * f.gradient.x + direction.y * f.gradient.y + direction.z * f.gradient.z;
}

TYNDALL_FN Float value(const Affine& f, const Vector3& point) { return slope(f, point) + f.offset; }

TYNDALL_FN Vector3 slope(const Projection& f, const Vector3& direction) {
  return {slope(f.x, direction), slope(f.y, direction), slope(f.z, direction)};
}

TYNDALL_FN Vector3 value(const Projection& f, const Vector3& point) {
  return {value(f.x, point), value(f.y, point), value(f.z, point)};
}

struct Projected {
  Float x, y;
  Float depth;
  Float nearness;  // as a shadow map holds it
};

// From a Projection's values.
TYNDALL_FN Projected in_perspective(const Beam& beam, const Vector3& place) {
  if (beam.sun) return {place.x, place.y, place.z, -place.z};
  const Float depth = max(place.z, 1e-15F);
  const Float inverse = 1.F / depth;
  return {place.x * inverse, place.y * inverse, depth, inverse};
}

TYNDALL_FN Projected project(const Beam& beam, const Projection& projection, const Vector3& point) {
  return in_perspective(beam, value(projection, point));
}

TYNDALL_FN Vector3 to_lanes(const Float3& a) { return {a.x, a.y, a.z}; }

// What a depth image of planar depths would hold for a world position.
TYNDALL_FN Float depth_of_position(const DepthDecoder& decoder, const Vector3& position) {
  const Mask empty = abs(position.x) + abs(position.y) + abs(position.z) <= 0.F;
  return where(!empty, dot(position - to_lanes(decoder.origin), to_lanes(decoder.forward)));
}

TYNDALL_FN Float planar_depth(const DepthDecoder& decoder, Float stored, Float x, Float y) {
  if (decoder.planar) return stored;
  if (decoder.ignored) return kSkyDepth;
  const Float meant = decoder.offset + stored * decoder.gain;
  Float depth = max(meant, 1e-30F);
  if (decoder.kind == DepthKind::inverse) {
    depth = min(1.F / depth, kSkyDepth);
  } else if (decoder.kind == DepthKind::distance) {
    const Vector3 pixel{x, y, 0.F};
    depth = depth / sqrt(1.F + square(value(decoder.slopes[0], pixel)) + square(value(decoder.slopes[1], pixel)));
  }
  return select((meant > decoder.least) & (meant < decoder.most), depth, kSkyDepth);
}

TYNDALL_FN Float nearness_of(bool sun, Float depth) {
  return sun ? -depth : where(depth < kSkyDepth, 1.F / max(depth, 1e-15F));
}

TYNDALL_KERNELS_END

#endif
