// The stretch of a view ray that a light can reach.
#if defined(TYNDALL_OPTICS_SPAN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_OPTICS_SPAN_INL_H
#undef TYNDALL_OPTICS_SPAN_INL_H
#else
#define TYNDALL_OPTICS_SPAN_INL_H
#endif

#include "optics/ray-inl.h"

TYNDALL_KERNELS_BEGIN

// Keeps the part where at_eye + t slope >= 0.
TYNDALL_FN void keep_positive(Span& span, Float at_eye, Float slope) {
  const Float crossing = -at_eye / slope;
  span.start = select(slope > 0.F, max(span.start, crossing), span.start);
  span.end = select(slope < 0.F, min(span.end, crossing), where((slope > 0.F) | (at_eye >= 0.F), span.end));
}

// Keeps the part where a s^2 + 2 b s + c <= 0, with s measured from the span's start, given that it is one piece.
// Each root is taken in the form that does not cancel.
TYNDALL_FN void keep_negative(Span& span, Float a, Float b, Float c) {
  const Float discriminant = square(b) - a * c;
  const Float root = sqrt(max(discriminant, 0.F));
  const Mask outside = c > 0.F;
  const Mask misses = outside & ((discriminant <= 0.F) | (root <= b));
  const Mask rising = b > 0.F;
  const Mask leaves = (rising & (c <= 0.F)) | ((b <= 0.F) & (a > 0.F));
  const Float exit = select(rising, -c, root - b) / select(rising, root + b, a);
  span.end = where(!misses, select(leaves, min(span.end, span.start + exit), span.end));
  span.start += where(outside & !misses, c / (root - b));
}

TYNDALL_FN void keep_inside_outline(const Beam& beam, const Ray& ray, Span& span) {
  const Projection& picture = beam.picture;
  const Vector3 eye = start_of(beam, ray);
  const Float u = value(picture.x, eye);
  const Float v = value(picture.y, eye);
  const Float z = value(picture.z, eye);
  const Float du = slope(picture.x, ray.direction);
  const Float dv = slope(picture.y, ray.direction);
  const Float dz = slope(picture.z, ray.direction);
  const Float w = beam.sun ? Float(1.F) : z;
  const Float dw = beam.sun ? Float(0.F) : dz;
  if (beam.sun) keep_positive(span, z, dz);
  keep_positive(span, w - u, dw - du);
  keep_positive(span, w + u, dw + du);
  keep_positive(span, w - v, dw - dv);
  keep_positive(span, w + v, dw + dv);
  if (!beam.round || !any(span.start < span.end)) return;
  // Measured from inside the square, the terms of u^2 + v^2 - w^2 are small enough for the narrowest beam.
  const Float u0 = u + span.start * du;
  const Float v0 = v + span.start * dv;
  const Float w0 = w + span.start * dw;
  keep_negative(span, square(du) + square(dv) - square(dw), u0 * du + v0 * dv - w0 * dw,
                square(u0) + square(v0) - square(w0));
}

TYNDALL_FN void keep_outside_outline(const Beam& beam, const Ray& ray, Span& span) {
  Span inside = span;
  keep_inside_outline(beam, ray, inside);
  const Mask enters = inside.start < inside.end;
  if (beam.portion == Portion::before) {
    span.end = select(enters, inside.start, span.end);
  } else {
    span.start = select(enters, inside.end, span.end);
  }
}

// False only if no ray that strays from this one by `radius`, for each unit of planar depth unless rays are parallel,
// enters the light's frustum.
TYNDALL_FN Mask may_be_lit(const Beam& beam, const Ray& ray, float radius, Float planar_depth) {
  Span span{0.F, min(planar_depth, beam.air.far) * ray.length};
  const auto keep_inside = [&](const Affine& plane) TYNDALL_LAMBDA {
    const Vector3 normal = to_lanes(plane.gradient);
    const Float stray = radius * sqrt(dot(normal, normal));
    const Float at_start = value(plane, start_of(beam, ray));
    const Float rate = slope(plane, ray.direction);
    keep_positive(span, ray.parallel ? at_start + stray : at_start, ray.parallel ? rate : rate + stray);
  };
  const Projection& picture = beam.picture;
  const Affine w = beam.sun ? Affine{{}, 1} : picture.z;
  for (int side = 0; side < (beam.bounded ? 4 : 0); ++side) {
    const Affine& u = side < 2 ? picture.x : picture.y;
    const float sign = side % 2 == 0 ? 1 : -1;
    keep_inside(
        {{w.gradient.x + sign * u.gradient.x, w.gradient.y + sign * u.gradient.y, w.gradient.z + sign * u.gradient.z},
         w.offset + sign * u.offset});
  }
  for (int i = 0; i < beam.fence_count; ++i) keep_inside(beam.fences[i]);
  return span.start < span.end;
}

// From `near` to the surface or `far`, inside the light's outline, and no deeper than light can be told from none.
TYNDALL_FN Span lit_span(const Beam& beam, const Ray& ray, Float planar_depth) {
  constexpr float kDeepest = 16;  // optical depths past the span's start: a transmittance of 1e-7
  Span span{beam.air.near, min(planar_depth * ray.length, beam.air.far)};
  for (int i = 0; i < beam.fence_count; ++i) {
    keep_positive(span, value(beam.fences[i], start_of(beam, ray)), slope(beam.fences[i], ray.direction));
  }
  if (beam.bounded) keep_inside_outline(beam, ray, span);
  if (beam.portion != Portion::inside) keep_outside_outline(beam, ray, span);
  if (beam.clip_near > -kSkyDepth || beam.clip_far < kSkyDepth) {
    const Float depth = value(beam.picture.z, start_of(beam, ray));
    const Float rate = slope(beam.picture.z, ray.direction);
    keep_positive(span, depth - beam.clip_near, rate);
    keep_positive(span, beam.clip_far - depth, -rate);
  }
  if (!any(span.start < span.end)) return span;
  if (beam.air.varies) return span_in_air(beam.air, start_of(beam, ray), ray.direction, span, kDeepest);

  Float limit = span.start + min(Float(kDeepest / beam.air.extinction), beam.air.far + beam.air.far);
  if (!beam.sun) {
    // Solves t + r(t) = path.
    const Passage lamp = passage(beam, ray);
    const Float path = limit + lamp_distance(lamp, span.start);
    const Float away = ray.parallel ? lamp_distance(lamp, 0.F) : Float(beam.distance);
    limit = (path - away) / (path - lamp.foot) * (0.5F * (path + away));
  }
  span.end = min(span.end, limit);
  return span;
}

TYNDALL_KERNELS_END

#endif
