// Where view rays and light rays lie among the slices.
#if defined(TYNDALL_METHODS_EPIPOLAR_COORDINATES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_METHODS_EPIPOLAR_COORDINATES_INL_H
#undef TYNDALL_METHODS_EPIPOLAR_COORDINATES_INL_H
#else
#define TYNDALL_METHODS_EPIPOLAR_COORDINATES_INL_H
#endif

#include "methods/epipolar/wedge.h"
#include "optics/span-inl.h"

TYNDALL_KERNELS_BEGIN

// The angle around the axis, as -2..2 once round: it grows with the true angle, and costs one division.
TYNDALL_FN Float azimuth(const Ray& ray, float heading) {
  const Float y = ray.direction.y * heading;
  const Float z = ray.direction.z * heading;
  const Float part = z / max(abs(y) + abs(z), 1e-30F);
  return select(y >= 0.F, part, select(z >= 0.F, Float(2.F), Float(-2.F)) - part);
}

// The tangent of half the angle from +x to the point (x, y), which is `length` away. It is precise at both poles.
TYNDALL_FN Float half_tangent(Float x, Float y, Float length) {
  const Mask ahead = x >= 0.F;
  return select(ahead, y, length - x) / max(select(ahead, length + x, y), length * 1e-9F + 1e-30F);
}

// A view ray's angle from the axis.
TYNDALL_FN Float elevation(const Ray& ray) { return half_tangent(ray.direction.x, ray.sine, 1.F); }

// The view ray at an elevation, in the slice where z is 0.
TYNDALL_FN Ray ray_at(Float elevation) {
  const Float scale = 1.F / (1.F + square(elevation));
  const Float sine = 2.F * elevation * scale;
  return {{(1.F - square(elevation)) * scale, sine, 0.F}, sine, 1.F, kSkyDepth, {0.F, 0.F, 0.F}, false};
}

TYNDALL_FN Float strip_edge(const Wedge& wedge, int edge) {
  return from_bits(Int(wedge.first_strip_bits + edge * wedge.strip_bits)) - wedge.strip_offset;
}

TYNDALL_FN Int strip_at(const Wedge& wedge, Float elevation) {
  const Float bits = to_float(to_bits(elevation + wedge.strip_offset) - wedge.first_strip_bits);
  return to_int(clamp(bits * (1 / static_cast<float>(wedge.strip_bits)), 0.F, static_cast<float>(wedge.strips - 1)));
}

// The light ray through a point: its distance from the axis for a sun, its angle from the eye for a spot.
TYNDALL_FN Float light_ray_through(const Beam& beam, const Ray& ray, Float t) {
  const Float y = t * ray.sine;
  if (beam.sun) return y;
  return half_tangent(beam.distance - t * ray.direction.x, y, lamp_distance(passage(beam, ray), t));
}

// What an Extent bounds: azimuth, elevation, and the light rays through the span's ends.
TYNDALL_FN Float4 slice_coordinates(const Beam& beam, const Ray& ray, const Span& span, float heading) {
  return {{azimuth(ray, heading), elevation(ray), light_ray_through(beam, ray, span.start),
           light_ray_through(beam, ray, span.end)}};
}

// The same, counted in a wedge's cells.
TYNDALL_FN Float cell_through(const Beam& beam, const Wedge& wedge, const Ray& ray, Float t) {
  const Float y = t * ray.sine;
  if (beam.sun) return (y - wedge.first.y) * (1 / wedge.per_cell.y);
  const Float x = t * ray.direction.x - beam.distance;
  const float per_cell = wedge.first.x * wedge.per_cell.y - wedge.first.y * wedge.per_cell.x;
  return (wedge.first.x * y - wedge.first.y * x) / ((wedge.aim.x * x + wedge.aim.y * y) * per_cell);
}

// How near to the light a view ray is where it crosses light ray j: at_first + j per_cell. For a sun this is x. For a
// spot it is 1 / depth along the wedge's aim, so, like a shadow map's nearness, it is linear across the cells.
struct Crossings {
  Float at_first, per_cell;

  [[nodiscard]] TYNDALL_FN Float nearness(Float j) const { return at_first + j * per_cell; }
};

TYNDALL_FN Crossings crossings(const Beam& beam, const Wedge& wedge, const Ray& ray) {
  const Float cotangent = ray.direction.x / ray.sine;
  const float scale = beam.sun ? 1 : 1 / beam.distance;
  return {(cotangent * wedge.first.y - wedge.first.x) * scale,
          (cotangent * wedge.per_cell.y - wedge.per_cell.x) * scale};
}

// The distance along the view ray to that crossing; past `far` if they never cross.
TYNDALL_FN Float crossing_distance(const Beam& beam, const Wedge& wedge, const Ray& ray, const Crossings& line,
                                   Float j) {
  const Float y = wedge.first.y + j * wedge.per_cell.y;
  if (beam.sun) return y / ray.sine;
  return y / max(ray.sine * line.nearness(j), abs(y) * 1e-17F + 1e-30F);
}

TYNDALL_KERNELS_END

#endif
