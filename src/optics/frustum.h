// What a camera sees, or a light lights.
#pragma once

#include <array>

#include "optics/geometry.h"

namespace tyndall {

// Softness counts the texels of a map this wide, where a light has none of its own.
inline constexpr int kNominalMapSize = 2048;

// A lamp's, or a sun's at a distance of 1.
inline double source_radius(const Light& light) {
  return light.type == LightType::sun ? std::tan(light.angle / 2 * kRadians) : light.radius;
}

// The point (u, v) of a picture, each -1 to 1, lies at centre + u right + v up: at depth 1, unless rays are parallel.
struct Window {
  Double3 centre, right, up;

  Window(double half_width, double aspect, const FilmBack& film);

  // The part of it between two corners.
  [[nodiscard]] Window part(Pair low, Pair high) const;
};

// A place in one is u, v and a planar depth.
struct Frustum {
  Pose pose;
  Window window;
  bool parallel = false;

  // Over the display window of a picture with this width over its height.
  Frustum(const Camera& camera, double aspect);
  // Over the plate's display window.
  explicit Frustum(const Scene& scene);
  // Of a spot or a sun, from the lamp itself.
  explicit Frustum(const Light& light);

  [[nodiscard]] Double3 point_at(Double3 place) const;
  [[nodiscard]] Double3 place_of(Double3 point) const;
  // Toward the inside: left, right, bottom and top.
  [[nodiscard]] std::array<HalfSpace, 4> sides() const;
  [[nodiscard]] HalfSpace beyond(double depth) const;
};

// The pixels that the film back covers.
Rect display_window_of(const Plate& plate);

// The one that the scene names, or else the one nearer to its camera's own up.
UpAxis likely_up(const Scene& scene);

// A beam as wide as its lens is one from a point this far behind the lens, so it stays as sharp as any other.
double setback_of(const Light& light);

// The camera's, with any overscan.
Frustum frustum_of_pixels(const Scene& scene);

// From where a spot's or a sun's rays meet, through a zone's window.
Frustum frustum_of(const Light& light, const Zone& zone);

// That of the beam of a spot or a sun.
BeamSpace space_of(const Scene& scene, const Light& light);

}  // namespace tyndall
