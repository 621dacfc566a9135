#include "quadrature.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "fixture.h"

namespace tyndall::test {
namespace {

constexpr int kSteps = 1500;
constexpr int kHalvings = 8;  // of a step over which the light jumps

bool is_sky(double depth) { return !(depth > 0 && depth < 1e9); }

double texel(const ImageView& image, int x, int y, int c = 0) {
  return image.at(std::clamp(x, 0, image.width - 1), std::clamp(y, 0, image.height - 1))[c];
}

int round_down(double x) { return static_cast<int>(std::floor(x)); }

double cone(const Light& light, double u, double v) {
  const auto fade = [&](double inside) {
    if (inside <= 0) return 0.;
    const double x = inside < light.edge_fade ? inside / light.edge_fade : 1;
    return x * x * (3 - 2 * x);
  };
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
      if (is_sky(blocker) || depth <= blocker) sum += share(i, x) * share(j, y);
    }
  }
  return sum;
}

// The integrand at `t` on a ray in the light's space, before the constant factors.
Point scattered(const Medium& medium, const Light& light, Point eye, Point w, double t) {
  const Point p = eye + w * t;
  const bool sun = light.type == LightType::sun;
  const ImageView& map = light.shadow.image;
  Point passed{1, 1, 1};
  if (!sun || !map.empty() || !light.cookie.image.empty()) {
    if (p.z >= 0) return {};
    const double half_width = sun ? light.width / 2 : -p.z * std::tan(light.fov * std::numbers::pi / 360);
    const double u = p.x / half_width;
    const double v = p.y / half_width * (map.empty() ? 1. : 1. * map.width / map.height);
    const double inside = cone(light, u, v);
    if (inside == 0) return {};
    passed = filter(light.cookie, u, v) * (inside * visibility(light, u, v, -p.z));
  }
  const double r = length(p);
  const double arriving = sun ? 1 : std::exp(-medium.extinction * r) / (r * r + light.core * light.core);
  const double cosine = sun ? w.z : -dot(w, p) / r;
  return passed * (std::exp(-medium.extinction * (t - medium.near)) * phase(medium.anisotropy, cosine) * arriving);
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
Point integrate_ray(const Medium& medium, const Light& light, Point eye, Point w, double end) {
  const bool sun = light.type == LightType::sun;
  const double centre = sun ? 0 : -dot(eye, w);
  const double scale = sun ? 1 / medium.extinction : std::max(length(eye + w * centre), 1e-4);
  const auto f = [&](double s) {
    return scattered(medium, light, eye, w, centre + scale * std::sinh(s)) * (scale * std::cosh(s));
  };
  const double first = std::asinh((medium.near - centre) / scale);
  const double step = (std::asinh((end - centre) / scale) - first) / kSteps;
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

}  // namespace

double phase(double anisotropy, double cosine) {
  const double base = 1 + anisotropy * anisotropy - 2 * anisotropy * cosine;
  return (1 - anisotropy * anisotropy) / (4 * std::numbers::pi * base * std::sqrt(base));
}

Color integrate_pixel(const Scene& scene, int x, int y) {
  const Medium& medium = scene.medium;
  const Matrix& camera = scene.camera.matrix;
  const Point ray = pixel_ray(scene, x, y);
  const Point w = unit(column(camera, 0) * ray.x + column(camera, 1) * ray.y + column(camera, 2) * ray.z);
  const double depth = texel(scene.plate.depth.image, x, y);
  const double end = is_sky(depth) ? medium.far : std::min(medium.far, depth * length(ray));
  Color total{};
  if (end <= medium.near) return total;
  for (const Light& light : scene.lights) {
    const auto local = [&](Point a) {
      return Point{dot(a, column(light.matrix, 0)), dot(a, column(light.matrix, 1)), dot(a, column(light.matrix, 2))};
    };
    const Point sum = integrate_ray(medium, light, local(column(camera, 3) - column(light.matrix, 3)), local(w), end);
    const Color parts{sum.x, sum.y, sum.z};
    for (int c = 0; c < 3; ++c) {
      total[c] += parts[c] * medium.extinction * medium.albedo[c] * light.intensity * light.color[c];
    }
  }
  return total;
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
