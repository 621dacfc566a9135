// What must hold of any shot by any method, on random shots and on degenerate ones. TYNDALL_ROUNDS=N takes N times as
// many.
#include <algorithm>
#include <cstdlib>

#include "stage.h"
#include "support/generator.h"
#include "support/mixer.h"
#include "support/similarity.h"

namespace tyndall::test {
namespace {

constexpr int kRayStride = 9;
constexpr int kLatticeSide = 405;  // large enough for the lattice
constexpr int kSmallSide = 135;
// Where only the order of single-precision sums differs. In per cent, as a Score is: about 100 units in the last place.
constexpr double kRounding = 1e-3;

struct Case {
  unsigned seed;
  Extreme extreme;
  bool is_vetted;  // as showing something. Later rounds may be black, or miss their blockers
};

// In each round every situation comes once, and every extreme with a sun and with a spot.
std::vector<Case> cases() {
  const char* rounds = std::getenv("TYNDALL_ROUNDS");  // NOLINT(concurrency-mt-unsafe): no thread has started.
  std::vector<Case> all;
  unsigned first = 100 * kSituations;
  for (int round = 0; round < (rounds == nullptr ? 1 : std::stoi(rounds)); ++round) {
    for (unsigned i = 0; i < kSituations; ++i) all.push_back({first + i, Extreme::none, round == 0});
    for (unsigned i = 1; Extreme(i) <= Extreme::one_pixel; ++i) {
      first += kSituations;
      const unsigned turn = first / kSituations + i / 4;
      all.push_back({first + turn % kSunSituations, Extreme(i), round == 0});
      all.push_back({first + kSunSituations + turn % (kSituations - kSunSituations), Extreme(i), round == 0});
    }
    first += kSituations;
  }
  return all;
}

std::ostream& operator<<(std::ostream& out, const Case& each) {
  constexpr std::array kNames = {"plain",    "at_camera", "on_axis", "behind",   "forward",
                                 "backward", "clear",     "opaque",  "one_pixel"};
  return out << kNames.at(std::to_underlying(each.extreme)) << '_' << each.seed;
}

struct Way {
  const char* name;
  Settings settings;
  bool has_triangles = false;

  [[nodiscard]] bool is(Method method) const { return settings.method == method; }
  [[nodiscard]] bool is_reference() const { return settings.quality == Quality::reference; }
  [[nodiscard]] bool is_model() const { return !is(Method::radial) && !is(Method::billboard); }
  // Those that treat each ray alone need render only a few.
  [[nodiscard]] bool is_sparse() const { return is(Method::march) || is(Method::shadow_volume) || is_reference(); }
};

constexpr auto kWays = std::to_array<Way>({
    {"epipolar", {.method = Method::epipolar}},
    {"march", {.method = Method::march}},
    {"reference", {.quality = Quality::reference}},
    {"shadow volumes of a map", {.method = Method::shadow_volume}},
    {"shadow volumes of triangles", {.method = Method::shadow_volume}, true},
    {"radial", {.method = Method::radial}},
    {"billboard", {.method = Method::billboard}},
});

class Property : public testing::TestWithParam<Case> {
 protected:
  // Calls `check` for each way, with a shot that it may change. The cases take the vector targets in turn, and all
  // run on a GPU.
  void for_each_way(const std::function<void(Shot&)>& check, int largest = kLatticeSide) {
    // Controls are dear, and most of them rule the lattice out. The air's extremes do not bear on it.
    const int side = is_mixed || extreme > Extreme::light_behind ? kSmallSide : largest;
    Shot whole = generate_shot(seed, side, kRayStride, {extreme, 4});
    if (is_mixed) mix_controls(whole, seed);
    const std::vector<std::string> targets = vector_targets();
    std::vector devices = {targets[(seed + seed / kSituations) % targets.size()]};
    if (gpu_absence().empty()) devices.emplace_back("cuda");
    for (const std::string& device : devices) {
      job_ = Variant{device, {}}.job();
      for (const Way& each : kWays) {
        SCOPED_TRACE(whole.name + "; " + each.name + " on " + device);
        way = each;
        random = Random(seed);
        Shot shot{.scene = whole.scene};
        adapt(shot);
        check(shot);
      }
    }
  }

  // Every picture is checked for what no light can be.
  Picture render(const Shot& shot) {
    Scene scene = shot.scene;
    scene.lights.front().occluders = shot.triangles;
    Picture picture = render_light(scene, way.settings, job_);
    EXPECT_TRUE(is_finite_and_not_negative(picture));
    return picture;
  }

  // For the radial method, whose lights are what shines in the plate.
  Picture plate_for(const Scene& scene) {
    return paint_panes(random, scene.plate.depth.image.width, scene.plate.depth.image.height, 16, true);
  }

  // Between the first light and what the camera sees.
  void add_triangles(Shot& shot) {
    const Point middle = (column(shot.scene.lights.front().matrix, 3) + Point{0, 2, -6}) * 0.5;
    for (int i = 0; i < 8; ++i) {
      const Point centre = middle + random.offset(3);
      for (Vector& corner : shot.triangles.emplace_back()) {
        const Point point = centre + random.offset(1.5);
        corner = {point.x, point.y, point.z};
      }
    }
  }

  // Two pictures that should be one, where a method may choose other samples for each.
  [[nodiscard]] static testing::AssertionResult is_within_bar(const ImageView& got, const ImageView& want,
                                                              const Scene& scene) {
    const Score error = score(got, want);
    const bool noisy = scene.medium.noise.low.strength > 0;
    return testing::AssertionResult(noisy ? error.rms <= 2 * Score::kRmsBar : error.meets_bar())
           << "rms " << error.rms << " %, p99.9 " << error.tail << " %";
  }

  const unsigned seed = GetParam().seed;
  const Extreme extreme = GetParam().extreme;
  const bool is_mixed = extreme == Extreme::none && (seed / 2 + seed / kSituations) % 2 == 1;
  Way way{};
  Random random{0};

 private:
  void adapt(Shot& shot) {
    Scene& scene = shot.scene;
    if (extreme == Extreme::one_pixel) {
      scene.billboards.ahead = 10;  // which one pixel of sky could not tell
    } else if (way.is_sparse()) {
      scene.plate.depth.image = thinned(scene.plate.depth.image, way.is_reference() ? 5 * kRayStride : kRayStride);
    }
    for (Light& light : scene.lights) {
      if (way.is(Method::shadow_volume)) light.softness = light.soften = light.radius = light.angle = 0;
    }
    if (way.has_triangles) add_triangles(shot);
    if (way.is(Method::radial)) scene.plate.image = shot.keep(plate_for(scene));
    scene.radial.origin = RayOrigin::light;
    // Beams that follow the camera stand still in the world, by design.
    scene.billboards.follow = Follow::light;
  }

  Job job_;
};

INSTANTIATE_TEST_SUITE_P(, Property, testing::ValuesIn(cases()), testing::PrintToStringParamName());

TEST_P(Property, MethodsAgreeWithTheReference) {
  Picture want;
  for_each_way([&](const Shot& shot) {
    // Triangles have no reference but ray tracing, which their own tests use.
    if (!way.is_model() || way.has_triangles || way.is_reference()) return;
    const int stride = way.is_sparse() || extreme == Extreme::one_pixel ? 1 : kRayStride;
    if (!way.is(Method::march)) want = render_reference(shot.scene, stride);  // It has the slices' own.
    if (GetParam().is_vetted) {
      EXPECT_EQ(mean(want) == 0, extreme == Extreme::clear_air) << "no other case may be black";
    }
    EXPECT_TRUE(is_within_bar(thinned(render(shot).view(), stride), want.view(), shot.scene));
  });
}

TEST_P(Property, LightIsLinearInIntensity) {
  for_each_way([&](Shot& shot) {
    const Picture before = render(shot);
    const double gain = random.scale_between(1e-6, 1e6);
    for (Light& light : shot.scene.lights) light.intensity *= gain;
    if (way.is(Method::radial)) {
      const Picture plate = copy_of(shot.scene.plate.image);
      shot.scene.plate.image = shot.keep(weighted_sum(plate, gain, plate, 0));
    }
    EXPECT_LE(score(render(shot).view(), weighted_sum(before, gain, before, 0).view()).worst, kRounding) << gain;
  });
}

// The frame is too small for the lattice, which a GPU uses for one light but not for two.
TEST_P(Property, LightsAdd) {
  const Shot other = generate_shot(seed + 5, 1, 1, {.map_divisor = 8});
  const auto check = [&](Shot& shot) {
    Scene& scene = shot.scene;
    Shot second{.scene = scene};
    second.scene.lights = other.scene.lights;
    second.scene.lights.push_back({.type = LightType::point, .matrix = look_at({1, 3, -6}, {}), .core = 0.2});
    for (Light& light : second.scene.lights) light.softness *= way.is(Method::shadow_volume) ? 0 : 1;
    if (way.is(Method::radial)) {
      second.scene.lights = scene.lights;
      second.scene.plate.image = second.keep(plate_for(scene));
    }
    const Picture want = weighted_sum(render(shot), 1, render(second), 1);
    scene.lights.append_range(second.scene.lights);
    if (way.is(Method::radial))
      scene.plate.image = shot.keep(weighted_sum(copy_of(scene.plate.image), 1, second.pictures.back(), 1));
    EXPECT_LE(score(render(shot).view(), want.view()).worst, kRounding);
  };
  for_each_way(check, kSmallSide);
}

TEST_P(Property, MovingOrScalingTheSceneChangesNothing) {
  for_each_way([&](Shot& shot) {
    const Picture want = render(shot);
    move_scene(shot, is_mixed ? 0 : random.around(180), random.offset(1e5));
    EXPECT_TRUE(is_within_bar(render(shot).view(), want.view(), shot.scene)) << "moved";
    const double factor = std::pow(random.between(100, 1000), random.one_of({-1., 1.}));
    scale_scene(shot, factor);
    EXPECT_TRUE(is_within_bar(render(shot).view(), want.view(), shot.scene)) << "scaled by " << factor;
  });
}

TEST_P(Property, ABlockerNeverAddsLight) {
  for_each_way([&](Shot& shot) {
    Light& light = shot.scene.lights.front();
    // A map forgets what a new blocker hides. These see round it, so for them it would take blockers away too.
    light.lens = light.radius = light.angle = light.soften = 0;
    const Picture before = render(shot);
    if (way.has_triangles) {
      add_triangles(shot);
    } else {
      ImageView& map = way.is(Method::radial) ? shot.scene.plate.depth.image : light.shadow.image;
      map = shot.keep(with_bars(random, map, length(column(light.matrix, 3) - Point{0, 1, -9})));
    }
    const Picture after = render(shot);
    EXPECT_TRUE(is_within_bar(greater_of(after, before).view(), before.view(), shot.scene));
    if (GetParam().is_vetted && extreme == Extreme::none && way.is_model() && !way.has_triangles) {
      EXPECT_LT(mean(after), 0.99 * mean(before)) << "the bars must matter";
    }
  });
}

}  // namespace
}  // namespace tyndall::test
