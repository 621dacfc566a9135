// Every number in the parameter table, at both ends of its range.
#include <algorithm>
#include <limits>

#include "stage.h"
#include "tyndall/parameters.h"

namespace tyndall::test {
namespace {

// The ends of a number's range, as values of its type. A gain stops where the light that it asks for is still a float.
std::vector<Value> ends_of(const ParameterInfo& info, const Value& like) {
  constexpr auto kGains = std::to_array<std::string_view>(
      {"look.brightness", "haze.color", "color", "intensity", "tint.near", "tint.far", "ambient", "splash"});
  const Range& range = info.range;
  const double least = range.excludes_min ? range.min + 1e-30 : range.min;
  const double most = std::ranges::count(kGains, info.key) > 0 ? 1e20 : range.max;
  if (std::holds_alternative<double>(like)) return {least, most};
  if (std::holds_alternative<std::optional<double>>(like)) return {std::optional(least), std::optional(most)};
  if (std::holds_alternative<Color>(like)) return {Color{least, least, least}, Color{most, most, most}};
  return {};
}

class Busy : public Stage {
 protected:
  // With everything on that another control needs in order to matter.
  Busy() {
    set_depth(paint(5, is_reference() ? 1 : 5, 1, [](int x, int) { return x == 0 ? 0 : 7 + x; }));
    set_plate(1);
    scene.medium.far = kInfinity;
    scene.medium.height.up = UpAxis::y;
    scene.haze.density = 0.01;
    scene.look.dimming = 0.5;
  }

  template <class Owner>
  void expect_sane_ends(std::span<const Parameter<Owner>> table,
                        const std::function<Owner&(std::string_view)>& prepare) {
    for (const Parameter<Owner>& parameter : table) {
      const ParameterInfo& info = parameter.info;
      if (info.key.starts_with("camera.")) continue;
      const std::vector<Value> ends = ends_of(info, parameter.member.get(Owner{}));
      for (std::size_t end = 0; end < ends.size(); ++end) {
        SCOPED_TRACE(std::string(info.key) + (end == 0 ? " at its least" : " at its most"));
        with_each_light([&] {
          light().splash = 0.5;
          parameter.member.set(prepare(info.key), ends[end]);
          if (scene.medium.near < scene.medium.far && light().near < light().far) expect_sane();
        });
      }
    }
  }

 private:
  void expect_sane() {
    const Layered got = layers();
    EXPECT_TRUE(is_finite_and_not_negative(got.light)) << "the light";
    EXPECT_TRUE(is_finite_and_not_negative(got.output)) << "the composite";
    EXPECT_TRUE(is_finite_and_not_negative(got.depth)) << "the depth layer";
  }
};

TYNDALL_SUITE_OF_EVERY_METHOD(Ranges, Busy);

TEST_P(Ranges, OfTheScene) {
  expect_sane_ends<Scene>(scene_parameters(), [&](std::string_view key) -> Scene& {
    if (key.starts_with("medium.noise") || key == "time") scene.medium.noise = {{4, 1}, {2, 0.5}, {1, 0, 0}, 1};
    if (key == "medium.height.base") scene.medium.height.falloff = 2;
    if (key == "medium.noise.wind" || key == "medium.noise.evolution") scene.time = 1e9;
    return scene;
  });
}

TEST_P(Ranges, OfALight) {
  expect_sane_ends<Light>(light_parameters(), [&](std::string_view key) -> Light& {
    if (key == "falloff_distance") light().falloff = 4;
    if (key == "tint.distance") light().tint.far = {1, 0, 0};
    return light();
  });
}

TEST_P(Ranges, OfAVolume) {
  for (const VolumeShape shape : {VolumeShape::box, VolumeShape::sphere}) {
    SCOPED_TRACE(shape == VolumeShape::box ? "a box" : "a sphere");
    expect_sane_ends<Volume>(volume_parameters(), [&](std::string_view) -> Volume& {
      return scene.volumes.emplace_back(Volume{"", shape, {0, 0, -5}, {6, 6, 6}, {}, 0.5, 2, 0.5});
    });
  }
}

}  // namespace
}  // namespace tyndall::test
