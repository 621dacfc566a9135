#include "quadrature.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "density.h"
#include "fixture.h"

namespace tyndall::test {
namespace {

constexpr int kSteps = 1500;
constexpr int kHalvings = 8;    // of a step over which the light jumps
constexpr int kLampSteps = 48;  // through varying air

bool is_sky(double depth) { return !(depth > 0 && depth < 1e9); }

double texel(const ImageView& image, int x, int y, int c = 0) {
  return image.at(std::clamp(x, 0, image.width - 1), std::clamp(y, 0, image.height - 1))[c];
}

int round_down(double x) { return static_cast<int>(std::floor(x)); }

double cone(const Light& light, double u, double v) {
  const double width = light.edge_fade + 2 * light.area_size;
  const auto fade = [&](double inside) { return smoothstep(inside + light.area_size, width); };
  const bool round = light.shape == Shape::round || (light.shape == Shape::automatic && light.type == LightType::spot);
  return round ? fade(1 - std::sqrt(u * u + v * v)) : fade(1 - std::abs(u)) * fade(1 - std::abs(v));
}

Point filter(const Cookie& cookie, double u, double v) {
  const ImageView& image = cookie.image;
  if (image.empty()) return {1, 1, 1};
  const double x = (1 + u) / 2 * image.width - 0.5;
  const double y = (1 - v) / 2 * image.height - 0.5;
  const int i = round_down(x);
  const int j = round_down(y);
  const auto channel = [&](int c) {
    const auto row = [&](int r) { return std::lerp(texel(image, i, r, c), texel(image, i + 1, r, c), x - i); };
    return std::lerp(row(j), row(j + 1), y - j);
  };
  const Point rgb{channel(0), channel(1), channel(2)};
  const double alpha = image.channels == 4 ? channel(3) : dot(rgb, {0.2126, 0.7152, 0.0722});
  const double grey = 1 - cookie.strength + cookie.strength * (1 - cookie.color_strength) * alpha;
  return Point{grey, grey, grey} + rgb * (cookie.strength * cookie.color_strength);
}

double visibility(const Light& light, double u, double v, double depth) {
  const ImageView& map = light.shadow.image;
  if (map.empty()) return 1;
  const double x = (1 + u) / 2 * map.width;
  const double y = (1 - v) / 2 * map.height;
  const double s = light.softness;
  const auto share = [&](int i, double centre) {
    return s == 0 ? 1 : (std::min(i + 1., centre + s) - std::max(i + 0., centre - s)) / (2 * s);
  };
  double sum = 0;
  for (int j = round_down(y - s); j <= round_down(y + s); ++j) {
    for (int i = round_down(x - s); i <= round_down(x + s); ++i) {
      const double blocker = texel(map, i, j);
      if (is_sky(blocker) || depth <= blocker + light.bias) sum += share(i, x) * share(j, y);
    }
  }
  return sum;
}

// A view ray, in the world.
struct Sight {
  Point eye, w;
  double surface, end;
  std::vector<double> columns;  // of varying air, at even steps from the medium's near to the end
};

Sight sight_of(const Scene& scene, const Density& air, int x, int y) {
  const Matrix& camera = scene.camera.matrix;
  const Point ray = pixel_ray(scene, x, y);
  const double depth = texel(scene.plate.depth.image, x, y);
  const double surface = is_sky(depth) || !scene.holdout.enabled ? kInfinity : depth * length(ray);
  Sight sight{column(camera, 3),
              unit(column(camera, 0) * ray.x + column(camera, 1) * ray.y + column(camera, 2) * ray.z),
              surface,
              std::min(scene.medium.far, surface),
              {0}};
  const double step = (sight.end - scene.medium.near) / kSteps;
  for (int i = 0; i < kSteps && air.varies(); ++i) {
    sight.columns.push_back(sight.columns.back() +
                            step * air.at(sight.eye + sight.w * (scene.medium.near + (i + 0.5) * step)));
  }
  return sight;
}

double view_column(const Sight& sight, double near, double t) {
  if (sight.columns.size() == 1) return t - near;
  const double place = (t - near) / (sight.end - near) * kSteps;
  const int i = std::clamp(round_down(place), 0, kSteps - 1);
  return std::lerp(sight.columns[i], sight.columns[i + 1], place - i);
}

// A light, and the point that its rays come from.
struct Source {
  const Light& light;
  bool sun = light.type == LightType::sun;
  double slope = std::tan(light.fov * std::numbers::pi / 360);
  double setback = sun ? 0 : light.lens / slope;
  Point right = column(light.matrix, 0);
  Point up = column(light.matrix, 1);
  Point back = column(light.matrix, 2);
  Point apex = column(light.matrix, 3) + back * setback;
};

// What the light's picture lets through to a point, and how much of the bare cone is there.
struct Passed {
  Point direct;
  double cone = 0;
};

Passed passed_to(const Source& source, Point from_apex) {
  const Light& light = source.light;
  const ImageView& map = light.shadow.image;
  const double depth = -dot(from_apex, source.back);
  if (light.near + source.setback > 0 && depth < light.near + source.setback) return {};
  if (depth > light.far + source.setback) return {};
  if (source.sun && map.empty() && light.cookie.image.empty()) return {{1, 1, 1}, 1};

  const double half_width = source.sun ? light.width / 2 : depth * source.slope;
  const double u = dot(from_apex, source.right) / half_width;
  const double v = dot(from_apex, source.up) / half_width * (map.empty() ? 1. : 1. * map.width / map.height);
  const double inside = depth > 0 ? cone(light, u, v) : 0;
  const double outside = source.sun && light.outside == Outside::lit ? 1 - inside : 0;
  const Point direct = inside > 0 ? filter(light.cookie, u, v) * (inside * visibility(light, u, v, depth)) : Point{};
  return {direct + Point{outside, outside, outside}, inside};
}

// The integrand at `t`, before the constant factors.
Point scattered(const Scene& scene, const Density& air, const Source& source, const Sight& sight, double t) {
  const Medium& medium = scene.medium;
  const Light& light = source.light;
  const Point p = sight.eye + sight.w * t;
  const Point from_apex = p - source.apex;
  const Passed passed = passed_to(source, from_apex);
  const double even = light.ambient * passed.cone * phase(0, 0);
  const double density = air.at(p);
  if (density == 0 || even + dot(passed.direct, passed.direct) == 0) return {};

  const double r = length(from_apex);
  const double cosine = source.sun ? dot(sight.w, source.back) : -dot(sight.w, from_apex) / r;
  const double turned =
      std::lerp(phase(0, 0), phase(light.anisotropy.value_or(medium.anisotropy), cosine), medium.anisotropy_mix);
  const double travelled = std::max(0., source.sun ? -dot(from_apex, source.back) : r - source.setback);
  const double used = std::min(travelled / light.reach, 1.);
  double weight = density * (1 - used * used) * (1 - used * used);
  double path = view_column(sight, medium.near, t);
  if (!source.sun) {
    const double pivot2 = light.falloff_distance * light.falloff_distance;
    const double spread = (r * r + light.core * light.core) / pivot2;
    weight /= pivot2 * (light.falloff == 2 ? spread : std::pow(spread, light.falloff / 2));
    path += air.column(p, p - from_apex * (travelled / r), kLampSteps);
  } else if (light.air_depth > 0) {
    path += air.column(p, p + source.back * light.air_depth, kLampSteps);
  }
  weight *= std::exp(-extinction(medium) * path) * smoothstep(sight.surface - t, scene.holdout.softness);

  const Point sum = (passed.direct * turned + Point{even, even, even}) * weight;
  const double way = std::min(travelled / light.tint.distance, 1.);
  const auto tint = [&](int c) { return light.tint.near[c] + way * (light.tint.far[c] - light.tint.near[c]); };
  return {sum.x * tint(0), sum.y * tint(1), sum.z * tint(2)};
}

template <class F>
Point trapezoid(const F& f, double a, double b, Point at_a, Point at_b, int halvings) {
  if (halvings == 0 || length(at_a - at_b) <= 0.02 * length(at_a + at_b)) return (at_a + at_b) * ((b - a) / 2);
  const double middle = (a + b) / 2;
  const Point at_middle = f(middle);
  return trapezoid(f, a, middle, at_a, at_middle, halvings - 1) +
         trapezoid(f, middle, b, at_middle, at_b, halvings - 1);
}

// Over s, with t = centre + scale sinh(s), so that steps crowd where the ray passes a spot.
template <class F>
Point integrate_ray(const Medium& medium, const Source& source, const Sight& sight, const F& integrand) {
  const Point eye = sight.eye - source.apex;
  const double centre = source.sun ? 0 : -dot(eye, sight.w);
  const double scale = source.sun ? 1 / extinction(medium) : std::max(length(eye + sight.w * centre), 1e-4);
  const auto f = [&](double s) { return integrand(centre + scale * std::sinh(s)) * (scale * std::cosh(s)); };
  const double first = std::asinh((medium.near - centre) / scale);
  const double step = (std::asinh((sight.end - centre) / scale) - first) / kSteps;
  Point sum;
  Point before = f(first);
  for (int i = 0; i < kSteps; ++i) {
    const double s = first + i * step;
    const Point after = f(s + step);
    sum = sum + trapezoid(f, s, s + step, before, after, kHalvings);
    before = after;
  }
  return sum;
}

// With each point's light multiplied by its distance, if `by_distance`.
Color sum_lights(const Scene& scene, int x, int y, bool by_distance) {
  const Medium& medium = scene.medium;
  const Density air(scene);
  const Sight sight = sight_of(scene, air, x, y);
  Color total{};
  if (sight.end <= medium.near) return total;
  for (const Light& light : scene.lights) {
    const Source source{light};
    const Point sum = integrate_ray(medium, source, sight, [&](double t) {
      return scattered(scene, air, source, sight, t) * (by_distance ? t : 1);
    });
    const Color parts{sum.x, sum.y, sum.z};
    for (int c = 0; c < 3; ++c) {
      total[c] +=
          parts[c] * extinction(medium) * medium.albedo[c] * light.intensity * light.color[c] * scene.look.brightness;
    }
  }
  return total;
}

}  // namespace

double phase(double anisotropy, double cosine) {
  const double base = 1 + anisotropy * anisotropy - 2 * anisotropy * cosine;
  return (1 - anisotropy * anisotropy) / (4 * std::numbers::pi * base * std::sqrt(base));
}

Color integrate_pixel(const Scene& scene, int x, int y) { return sum_lights(scene, x, y, false); }

double mean_depth(const Scene& scene, int x, int y) {
  const auto luminance = [](Color c) { return dot({c[0], c[1], c[2]}, {0.2126, 0.7152, 0.0722}); };
  const double light = luminance(sum_lights(scene, x, y, false));
  return light > 0 ? luminance(sum_lights(scene, x, y, true)) / light / length(pixel_ray(scene, x, y)) : 0;
}

Picture integrate(const Scene& scene, int stride) {
  Picture light(scene.plate.depth.image.width / stride, scene.plate.depth.image.height / stride, 3);
  for (int y = 0; y < light.height; ++y) {
    for (int x = 0; x < light.width; ++x) {
      const Color color = integrate_pixel(scene, x * stride + stride / 2, y * stride + stride / 2);
      for (int c = 0; c < 3; ++c) light.at(x, y, c) = static_cast<float>(color[c]);
    }
  }
  return light;
}

}  // namespace tyndall::test
