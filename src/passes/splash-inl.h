// The light on the surfaces, whose normals come from the depth pass.
#if defined(TYNDALL_PASSES_SPLASH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef TYNDALL_PASSES_SPLASH_INL_H
#undef TYNDALL_PASSES_SPLASH_INL_H
#else
#define TYNDALL_PASSES_SPLASH_INL_H
#endif

#include "optics/cone-inl.h"
#include "optics/penumbra-inl.h"
#include "passes/composite-inl.h"

TYNDALL_KERNELS_BEGIN

// What is linear across a plane, and grows toward the eye: 1 / depth, or for parallel rays the negated depth.
TYNDALL_FN Float surface_nearness(const View& view, Float depth) { return view.parallel ? -depth : 1.F / depth; }

// Its change for a pixel along (dx, dy). It is taken over the widest span that runs straight, which averages out depth
// that was rounded or resampled. Beside a silhouette it is taken on the side that is on the pixel's own surface.
TYNDALL_FN Float nearness_gradient(const View& view, const DepthImage& depth, const Run& run, Float centre, int dx,
                                   int dy) {
  const Int place = dx != 0 ? lane_index() + run.x : Int(run.y);
  const int size = dx != 0 ? depth.image.width : depth.image.height;
  const auto nearness = [&](int k) TYNDALL_LAMBDA {
    return surface_nearness(view, load_depths(depth, {run.x + k * dx, run.y + k * dy, run.count}));
  };
  const auto inside = [&](int k) TYNDALL_LAMBDA { return (Int(-1) < place + k) & (place + k < size); };
  Float gradient = 0.F;
  Float least = kSkyDepth;
  for (int side = -1; side < 2; side += 2) {
    const Float step = nearness(side) - centre;
    const Float doubt = min(abs(nearness(2 * side) - centre - 2.F * step), 4.F * abs(step)) + 0.01F * abs(step);
    const Mask better = (doubt < least) & inside(side);
    gradient = select(better, step * static_cast<float>(side), gradient);
    least = select(better, doubt, least);
  }
  // Seen through a gap one pixel wide, a surface has no side to take it on, and is taken to face the camera.
  gradient = where((abs(gradient) < 0.01F * abs(centre)) | (least < 0.5F * abs(gradient)), gradient);
  Mask straight = inside(0);
  for (int k = 2; k <= 4; k += 2) {
    const Float before = nearness(-k);
    const Float after = nearness(k);
    straight =
        straight & inside(-k) & inside(k) &
        (abs(before - 2.F * centre + after) < 2e-3F * abs(centre) + 0.3F / static_cast<float>(k) * abs(after - before));
    gradient = select(straight, (after - before) * (0.5F / static_cast<float>(k)), gradient);
  }
  return gradient;
}

// A unit normal that faces the eye. A plane's nearness is normal . ray over its distance, which gives the normal from
// the nearness and its two gradients.
TYNDALL_FN Vector3 surface_normal(const Splash& pass, const Run& run, const Ray& ray, Float depth) {
  const View& view = pass.beam.view;
  const Vector3 per_x = to_lanes(view.per_x);
  const Vector3 per_y = to_lanes(view.per_y);
  const Float centre = surface_nearness(view, depth);
  const Vector3 aside = (per_x * (nearness_gradient(view, pass.depth, run, centre, 1, 0) / dot(per_x, per_x)) +
                         per_y * (nearness_gradient(view, pass.depth, run, centre, 0, 1) / dot(per_y, per_y))) *
                        (view.parallel ? Float(1.F) : depth);
  const Vector3 normal = aside + to_lanes(view.forward) * (1.F - dot(aside, ray.direction) * ray.length);
  return normal * (-1.F / sqrt(dot(normal, normal)));
}

TYNDALL_FN Mask is_in_beam(const Beam& beam, const Vector3& point, const Projected& place) {
  const Float depth = value(beam.picture.z, point);
  Mask unclipped = (depth >= beam.clip_near) & (depth <= beam.clip_far);
  for (int i = 0; i < beam.fence_count; ++i) unclipped = unclipped & (value(beam.fences[i], point) > 0.F);
  const Float out = beam.round ? square(place.x) + square(place.y) : max(abs(place.x), abs(place.y));
  const Mask inside = (depth > 0.F) & (out < 1.F);
  if (beam.portion != Portion::inside) return unclipped & !inside;
  return beam.bounded ? unclipped & inside : unclipped;
}

TYNDALL_FN void run_pass(const Splash& pass, const Run& run) {
  constexpr float kPi = kFourPi / 4;
  const Beam& beam = pass.beam;
  const Ray ray = view_ray(beam.view, run.columns(), run.row());
  const Float stored = load_depths(pass.depth, run);
  const Float depth = clamp(stored, 1e-15F, 1e12F);
  const Float t = depth * ray.length;
  const Vector3 point = point_at(beam, ray, t);
  const Projected place = project(beam, beam.picture, point);
  const Mask reached = (stored < kSkyDepth) & is_in_beam(beam, point, place);
  if (!any(reached)) return;

  Passage lamp = passage(beam, ray);
  lamp.floor2 = square(lamp.miss) + (beam.core * beam.core + 1e-30F);  // A surface has no need of the least miss.
  const Float distance = beam.sun ? Float(0.F) : lamp_distance(lamp, t);
  const Vector3 normal = surface_normal(pass, run, ray, depth);
  const Float cosine = clamp(beam.sun ? normal.x : -dot(normal, point) / distance, 0.F, 1.F);
  if (!any(reached & (cosine > 0.F))) return;

  // Lifted by as much as the surface rises under the shadow's filter, it cannot shadow itself.
  const float softness = beam.shadow.softness > 0.5F ? beam.shadow.softness : 0.5F;
  const Float texel = (beam.sun ? Float(1.F) : place.depth) * beam.shadow.texel;
  const Float lift = texel * (0.25F + 1.5F * (softness + 0.5F) * sqrt(1.F - square(cosine))) +
                     1e-3F * t * abs(dot(normal, ray.direction));
  const Float sine = sqrt(max(1.F - square(slope(beam.picture.z, normal)), 0.F));
  const Float rise = sine * beam.shadow.texel / max(beam.sun ? cosine : cosine * distance, 1e-9F);
  Float light = cosine * (1 / kPi) * cone(beam, place) * visibility(beam, point + normal * lift, softness, rise) *
                shaping_at(beam, ray, lamp, t, distance) * veiled(beam, pass.veil, ray, depth).plate;
  light *= transmittance(beam.air.extinction * lamp_column(beam, point));
  if (!beam.sun) light = light / spread(lamp, t);
  const Spectrum<3> filter = beam.cookie.channels == 3 ? cookie<3>(beam, place) : grey<3>(cookie<1>(beam, place)[0]);
  Float4 gains;
  for (int c = 0; c < 3; ++c) gains.v[c] = where(reached, light * filter[c] * channel_of(beam.splash, c));
  add_colors(pass.target, run, gains);
}

TYNDALL_KERNELS_END

#endif
