// The fixture of the tests of billboard beams and their dust.
#pragma once

#include <algorithm>
#include <numbers>
#include <numeric>

#include "fixture.h"

namespace tyndall::test::beams {

inline constexpr double kExact = 1e-3;  // a beam's map rounds its light by 0.013 % for each part

inline std::vector<Variant> each_target() {
  std::vector<Variant> all = variants();
  std::erase_if(all, [](const Variant& variant) { return variant.method.name != kMethods[0].name; });
  for (Variant& variant : all) variant.method = {"billboard", {.method = Method::billboard}};
  return all;
}

inline double sum(const Picture& picture) { return std::accumulate(picture.values.begin(), picture.values.end(), 0.); }

inline double largest_change(const Picture& a, const Picture& b) {
  double most = 0;
  for (std::size_t i = 0; i < a.values.size(); ++i) most = std::max<double>(most, std::abs(a.values[i] - b.values[i]));
  return most;
}

// One white beam of alpha 1/2, 8 units square and with no fades, faces the camera at depth 6.5, where a pixel is 0.2
// wide. So the pixel i right of the centre and j above it has u = i / 20 and v = 1/2 + j / 40.
class Beams : public EveryMethod {
 protected:
  Beams() {
    light().intensity = std::numbers::pi;
    light().matrix = {{{1, 0, 0, 0}, {0, 0, 1, 10}, {0, -1, 0, -6.5}, {0, 0, 0, 1}}};
    all.alpha = 0.5;
    all.count = 0;
    all.width = all.length = 8;
    all.fade = {.sides = 0, .ends = 0, .near = 0, .camera = 0, .depth = 0};
    all.stripes.strength = 0;
    scene.beams.push_back({.position = {0, -4, -6.5}});
  }

  Billboard& beam() { return scene.beams.front(); }
  float at(int i, int j, int c = 0) { return render().at(32 + i, 32 - j, c); }

  // The sun's map has a blocker at height 0 over x > 0.
  void shade_lower_right() {
    light().shadow = {shot.keep(paint(64, 64, 1, [](int x, int /*y*/) { return x < 32 ? 1e10 : 10; }))};
  }

  void use_everything() {
    shade_lower_right();
    all = {.blend = Blend::alpha, .count = 70};
    scene.dust = {.amount = 2, .sparkles = 20, .size = 2};
    scene.bloom = {0.5, 0.1};
    scene.haze.density = 0.05;
    scene.look.dimming = 0.5;
    scene.lights.push_back({.group = "lamp", .matrix = look_at({3, 3, -3}, {0, 0, -9}), .intensity = 50});
    scene.lights[1].splash = 0.3;
    set_depth(paint(kSide, kSide, 1, [](int x, int y) { return x + y / 3 < 30 ? 6 : 10; }));
    scene.plate.image = shot.keep(paint(kSide, kSide, 3, [](int x, int y) { return x + y / 3 < 30 ? 0.1 : 0.3; }));
    job.pass = Pass::composite;
  }

  Billboards& all = scene.billboards;
};

}  // namespace tyndall::test::beams
