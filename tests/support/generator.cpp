#include "support/generator.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "support/set.h"

namespace tyndall::test {
namespace {

enum class Situation {
  sun_ahead,
  sun_behind,
  sun_across,
  slits,
  spot_ahead,
  spot_behind,
  spot_across,
  inside_beam,
  narrow_beam,
  fence,
  torch,
  wide_lamp,
};

constexpr std::array<const char*, kSituations> kNames = {
    "sun ahead",   "sun behind",  "sun across",  "sun through slits",  "spot ahead", "spot behind",
    "spot across", "inside beam", "narrow beam", "lamps behind fence", "torch",      "wide lamp"};

constexpr Point kEye{0, 1.6, 0};
constexpr Point kMiddle{0, 1, -9};

Set furnish(Random& random) {
  Set set;
  set.boxes.push_back({{-200, -1, -200}, {200, 0, 200}});
  if (random.chance(0.4)) set.boxes.push_back({{-30, 0, -26}, {30, random.between(3, 9), -25}});
  for (int i = 0; i < 7; ++i) {
    const Point foot{random.around(8), 0, random.between(-18, -4)};
    const double half = random.scale_between(0.02, 0.6);
    set.boxes.push_back({foot - Point{half, 0, half}, foot + Point{half, random.between(1, 7), half}});
  }
  for (int i = 0; i < 12; ++i) {
    set.balls.push_back({kMiddle + Point{0, 3, -2} + random.offset(5), random.scale_between(0.05, 0.9)});
  }
  return set;
}

Light place_light(Situation situation, Random& random) {
  Light light;
  light.type = std::to_underlying(situation) < kSunSituations ? LightType::sun : LightType::spot;
  light.width = random.between(20, 60);
  light.fov = random.between(20, 70);
  const double side = random.one_of({-1., 1.});
  const double remoteness = random.between(0, 1);
  Point from;
  Point to = kMiddle + random.offset(1);
  switch (situation) {
    case Situation::sun_ahead: from = to + unit({random.around(0.4), random.between(0.1, 0.5), -1}) * 60; break;
    case Situation::sun_behind: from = to + unit({random.around(0.4), random.between(0.05, 0.5), 1}) * 60; break;
    // Near enough that some of the air in view lies behind the sun's own plane.
    case Situation::sun_across:
      from = to + unit({side, random.between(0.3, 1.5), random.around(0.3)}) * (8 + 32 * remoteness);
      break;
    case Situation::slits: from = to + unit({random.around(0.7), 1, random.around(0.7)}) * 40; break;
    case Situation::spot_ahead:
    case Situation::fence: from = {random.around(5), random.between(2, 8), random.between(-24, -19)}; break;
    case Situation::spot_behind: from = {random.around(4), random.between(2, 7), random.between(2, 10)}; break;
    case Situation::spot_across:
      from = {side * random.between(4, 14), random.between(4, 10), random.between(-12, -6)};
      break;
    case Situation::inside_beam:
      from = {random.around(6), random.between(3, 9), random.between(-20, -8)};
      to = kEye + random.offset(0.7);
      break;
    case Situation::narrow_beam:
      from = {side * random.between(3, 12), random.between(2, 6), random.between(-14, -4)};
      light.fov = random.between(1, 5);
      break;
    case Situation::torch: from = kEye + unit(random.offset(1)) * std::pow(30, remoteness - 1); break;
    case Situation::wide_lamp:
      from = {random.around(3), random.between(3, 6), random.between(-12, -3)};
      to = from + Point{random.around(0.5), -1, random.around(0.5)};
      light.fov = random.between(100, 150);
      break;
  }
  light.matrix = look_at(from, to, random.chance(0.5) ? 0 : random.around(180));
  light.color = {random.between(0.2, 1), random.between(0.2, 1), random.between(0.2, 1)};
  light.intensity = light.type == LightType::sun ? 4 : 600;
  light.shape = random.one_of({Shape::round, Shape::square});
  light.edge_fade = random.one_of({0., 0., 0.02, 0.1, 0.4, 1.});
  light.core = random.one_of({0., 0.05, 0.3});
  light.softness = random.one_of({0., 0., 0., 0.3, 0.5, 1., 1.5, 2.5, 4.});
  return light;
}

Picture paint_cookie(Random& random) {
  const int size = random.one_of({16, 100, 512});
  const int panes = random.one_of({4, 16, 40});
  const bool coloured = random.chance(0.6);
  return paint_panes(random, size, size * 3 / 4, panes, coloured);
}

Medium fill_air(Random& random) {
  Medium medium;
  medium.extinction = random.scale_between(0.003, 0.25);
  medium.anisotropy = random.one_of({0., 0.3, 0.6, 0.7, 0.85, 0.95, -0.5});
  medium.near = random.chance(0.35) ? random.between(0.1, 5) : 0;
  medium.far = random.one_of({30., 60., 200., std::numeric_limits<double>::infinity()});
  return medium;
}

void bend(Extreme extreme, Scene& scene, Light& light) {
  const Point forward = column(scene.camera.matrix, 2) * -1;
  // With no core, the light along a ray through the lamp has no finite value to agree on.
  const auto put_on_axis = [&](const Matrix& matrix) {
    light.matrix = matrix;
    light.core = std::max(light.core, 0.05);
  };
  switch (extreme) {
    case Extreme::light_at_camera: return put_on_axis(scene.camera.matrix);
    case Extreme::light_on_axis: return put_on_axis(look_at(kEye + forward * 12, kEye));
    case Extreme::light_behind: return put_on_axis(look_at(kEye - forward * 3, kEye));
    case Extreme::forward_scattering: scene.medium.anisotropy = 0.99; return;
    case Extreme::backward_scattering: scene.medium.anisotropy = -0.99; return;
    case Extreme::clear_air: scene.medium.extinction = 0; return;
    case Extreme::opaque_air: {
      // Only the first hundredth of a unit is seen, and a lamp's light goes no farther.
      scene.medium.extinction = 1000;
      scene.medium.near = 0;
      const Point seen = kEye + forward * 0.002;
      const Point from = seen + column(light.matrix, 2) * (light.type == LightType::sun ? 1 : 0.003);
      light.matrix = look_at(from, seen);
      return;
    }
    case Extreme::none:
    case Extreme::one_pixel: return;
  }
}

}  // namespace

Picture paint_panes(Random& random, int width, int height, int panes, bool coloured) {
  Picture colors(panes, panes, 3);
  for (float& value : colors.values) value = static_cast<float>(std::max(0., random.between(-0.5, 1)));
  Picture picture(width, height, 3);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      for (int c = 0; c < 3; ++c)
        picture.at(x, y, c) = colors.at(x * panes / width, y * panes / width % panes, coloured ? c : 0);
    }
  }
  return picture;
}

Picture with_bars(Random& random, const ImageView& depths, double farthest) {
  std::array<float, 16> bars{};
  for (float& depth : bars) depth = static_cast<float>(random.chance(0.5) ? kInfinity : random.between(0, farthest));
  bars[7] = 1e-4F;
  Picture barred(depths.width, depths.height, 1);
  for (int y = 0; y < barred.height; ++y) {
    for (int x = 0; x < barred.width; ++x)
      barred.at(x, y) = std::min(*depths.at(x, y), bars.at(12 * x / barred.width + 4 * y / barred.height));
  }
  return barred;
}

Shot generate_shot(unsigned seed, int size, int stride, Twist twist) {
  if (twist.extreme == Extreme::one_pixel) size = stride = 1;
  Random random(seed);
  const auto situation = static_cast<Situation>(seed % kSituations);
  Shot shot;
  shot.name = kNames[seed % kSituations];
  Scene& scene = shot.scene;
  scene.medium = fill_air(random);
  const Point target = kMiddle + Point{random.around(2), random.between(0, 3), 0};
  scene.camera.matrix = look_at(kEye, target, random.chance(0.6) ? 0 : random.around(25));
  scene.camera.focal = random.scale_between(16, 60);

  Set seen = furnish(random);
  Set casting = seen;
  if (situation == Situation::slits || situation == Situation::fence) {
    const Point centre = situation == Situation::slits ? Point{0, 7.5, -10} : Point{0, 0, -17};
    const Point normal = situation == Situation::slits ? Point{0, 1, 0} : Point{0, 0, 1};
    const Matrix matrix = look_at(centre, centre + normal, random.one_of({0., 90., 20.}));
    casting.grilles.push_back({matrix, 40, random.scale_between(0.2, 1.2), random.between(0.08, 0.4)});
    // A caster need not be in the plate: then shadows start in plain view.
    if (random.chance(0.6)) seen = casting;
  }

  const double aspect = random.one_of({16. / 9, 16. / 9, 2.39, 1., 9. / 16});
  const auto side = [&](double share) { return (static_cast<int>(size * std::min(share, 1.) / stride) | 1) * stride; };
  scene.plate.depth.image = shot.keep(seen.depth_pass(scene.camera, side(aspect), side(1 / aspect)));

  for (int i = 0; i < (situation == Situation::fence ? 2 : 1); ++i) {
    Light light = place_light(situation, random);
    bend(twist.extreme, scene, light);
    int width = random.one_of({200, 512, 777, 1024, 2048}) / twist.map_divisor;
    auto height = static_cast<int>(width * random.one_of({1., 1., 0.6, 1.3}));
    if (twist.extreme != Extreme::none) {
      // Or the middle rays would run along the edge between two texels, and either could shade them.
      width |= 1;
      height |= 1;
    }
    light.shadow.image = shot.keep(casting.shadow_map(light, width, height));
    if (random.chance(0.35)) light.cookie.image = shot.keep(paint_cookie(random));
    scene.lights.push_back(light);
  }
  return shot;
}

}  // namespace tyndall::test
