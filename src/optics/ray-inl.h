// View rays, and how they pass a lamp.
#if defined(TYNDALL_OPTICS_RAY_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_OPTICS_RAY_INL_H
#undef TYNDALL_OPTICS_RAY_INL_H
#else
#define TYNDALL_OPTICS_RAY_INL_H
#endif

#include "optics/density-inl.h"

TYNDALL_KERNELS_BEGIN

struct Ray {
  Vector3 direction;  // unit; x is the cosine of the angle from the axis
  Float sine;         // of the same angle
  Float length;       // distance for each unit of planar depth
  Float surface;      // the distance to the holdout, where that is soft
  Vector3 offset;     // of its start from the eye, if it is parallel to the others
  bool parallel;
};

// Where the compiler can see that `parallel` is false, all that follows from the ray is cheaper.
TYNDALL_FN Ray view_ray(const View& view, Float x, Float y, bool parallel) {
  const Vector3 place = to_lanes(view.corner) + to_lanes(view.per_x) * x + to_lanes(view.per_y) * y;
  Vector3 d{place.x, place.y, place.z};
  if (parallel) d = {view.forward.x, view.forward.y, view.forward.z};
  const Float aside = square(d.y) + square(d.z);
  const Float length = sqrt(square(d.x) + aside);
  const Float inverse = 1.F / length;
  return {d * inverse, sqrt(aside) * inverse, length, kSkyDepth, {place.x, place.y, place.z}, parallel};
}

TYNDALL_FN Ray view_ray(const View& view, Float x, Float y) { return view_ray(view, x, y, view.parallel); }

TYNDALL_FN Float surface_distance(const Ray& ray, Float planar_depth) {
  return min(planar_depth * ray.length, kSkyDepth);
}

TYNDALL_FN Vector3 start_of(const Beam& beam, const Ray& ray) {
  if (ray.parallel) return {ray.offset.x - beam.distance, ray.offset.y, ray.offset.z};
  return {-beam.distance, 0.F, 0.F};
}

TYNDALL_FN Vector3 point_at(const Beam& beam, const Ray& ray, Float t) {
  return start_of(beam, ray) + ray.direction * t;
}

// How a ray passes a spot's lamp.
struct Passage {
  Float foot;    // the distance along the ray at which it is nearest
  Float miss;    // how near that is
  Float floor2;  // the least value of r^2 + core^2
};

TYNDALL_FN Passage passage(const Beam& beam, const Ray& ray) {
  Float foot = ray.direction.x * beam.distance;
  Float miss = ray.sine * beam.distance;
  if (ray.parallel) {
    foot = -dot(start_of(beam, ray), ray.direction);
    const Vector3 nearest = point_at(beam, ray, foot);
    miss = sqrt(dot(nearest, nearest));
  }
  return {foot, miss, max(square(miss) + beam.core * beam.core, beam.least_miss * beam.least_miss)};
}

TYNDALL_FN Float lamp_distance(const Passage& lamp, Float t) { return sqrt(square(t - lamp.foot) + square(lamp.miss)); }

// r^2 + core^2, which a spot's intensity is divided by.
TYNDALL_FN Float spread(const Passage& lamp, Float t) { return square(t - lamp.foot) + lamp.floor2; }

TYNDALL_KERNELS_END

#endif
