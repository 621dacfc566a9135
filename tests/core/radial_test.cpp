// Screen-space rays: the literal sum against its formula, the fans against the literal sum, and each control.
#include <algorithm>
#include <limits>
#include <numbers>

#include "stage.h"
#include "tyndall/error.h"

namespace tyndall::test {
namespace {

constexpr int kWidth = 160;
constexpr int kHeight = 100;

std::vector<Variant> targets() {
  std::vector<Variant> all = variants();
  std::erase_if(all, [](const Variant& variant) { return variant.method.name != kMethods[0].name; });
  for (Variant& variant : all) variant.method = {"radial", {.method = Method::radial}};
  return all;
}

Picture spot(int x, int y, double radius, double level = 1, int channels = 3) {
  return paint(kWidth, kHeight, channels, [=](int i, int j) { return std::hypot(i - x, j - y) < radius ? level : 0; });
}

// A coloured sky with a hot sun, behind a lattice.
Picture sunlit_lattice() {
  Picture picture = paint(kWidth, kHeight, 3, [](int x, int y) {
    const double open = std::clamp(0.5 + 2 * std::sin(0.31 * x + 0.1 * y) * std::sin(0.23 * y), 0., 1.);
    return open * (0.5 + 20 * std::exp(-std::hypot(x - 50, y - 30) / 5));
  });
  for (int i = 0; i < kWidth * kHeight; ++i) picture.values[3 * i + 2] *= static_cast<float>(i % kWidth) / kWidth;
  return picture;
}

class Rays : public testing::TestWithParam<Variant> {
 protected:
  Rays() {
    set_plate(sunlit_lattice());
    rays.threshold = 0;
    rays.exposure = 0.1;
    stream_from(50, 30);
  }

  void set_plate(Picture picture) { scene.plate.image = shot.keep(std::move(picture)); }
  void stream_from(double x, double y) {
    rays.origin = RayOrigin::center;
    rays.center = {(x + 0.5) / kWidth, (y + 0.5) / kHeight};
  }
  Picture render(Quality quality = Quality::final) {
    Picture output(kWidth, kHeight, 3, -1);
    report = Renderer().render(scene, {Method::radial, quality}, output.mutable_view(), job);
    return output;
  }
  // With no weight, the sum is its first term.
  Picture occlusion() {
    rays.weight = 0;
    rays.exposure = 1;
    return render();
  }
  // The literal sum with more samples, and the same fall-off and total weight.
  Picture many_samples() {
    const Radial given = rays;
    rays.samples = 400;
    rays.decay = std::pow(given.decay, 1. * given.samples / rays.samples);
    rays.weight *= given.decay < 1 ? (1 - rays.decay) / (1 - given.decay) : 1. * given.samples / rays.samples;
    Picture sum = render(Quality::reference);
    rays = given;
    return sum;
  }
  void expect_many_samples() { EXPECT_LT(score(render().view(), many_samples().view()).rms, 1); }
  std::string refused_key() {
    try {
      render();
    } catch (const InvalidParameter& fault) {
      return fault.key();
    }
    return {};
  }

  Shot shot;
  Scene& scene = shot.scene;
  Radial& rays = scene.radial;
  Job job = GetParam().job();
  Report report;
};

INSTANTIATE_TEST_SUITE_P(, Rays, testing::ValuesIn(targets()), testing::PrintToStringParamName());

TEST_P(Rays, ReferenceIsMitchellsSum) {
  set_plate(paint(kWidth, kHeight, 3, [](int x, int y) { return x + 2 * y; }));
  rays.exposure = 0.5;
  rays.weight = 0.4;
  rays.decay = 0.5;
  rays.density = 0.6;
  rays.samples = 3;
  // From (100, 80), the samples are at (90, 70), (80, 60) and (70, 50).
  EXPECT_TRUE(is_close(render(Quality::reference).at(100, 80), 0.5 * (260 + 0.4 * (230 + 200 / 2. + 170 / 4.)), 1e-5));
  // And here at (40, 80), and then outside the frame.
  stream_from(-200, 80);
  EXPECT_TRUE(is_close(render(Quality::reference).at(100, 80), 0.5 * (260 + 0.4 * 200), 1e-5));
}

TEST_P(Rays, AreAsBrightAsTheReferenceOnAnEvenPicture) {
  set_plate({kWidth, kHeight, 3, 1});
  for (const double decay : {0., 0.6, 0.95, 1.}) {
    for (const double density : {0., 0.4, 1.}) {
      rays.decay = decay;
      rays.density = density;
      rays.samples = 20;
      EXPECT_TRUE(is_close(render(), render(Quality::reference), 0.002)) << decay << " " << density;
    }
  }
}

TEST_P(Rays, MatchManySamplesFromAnyCentre) {
  for (const Pair center : {Pair{50, 30}, {159, 99.5}, {-20, 45}, {70.3, 140}, {-3e4, -2e4}}) {
    SCOPED_TRACE(center[0]);
    stream_from(center[0], center[1]);
    rays.density = center[0] < -1000 ? 0.003 : 1;
    expect_many_samples();
  }
}

TEST_P(Rays, MatchManySamplesAtAnyLengthAndDecay) {
  rays.far_tint = {2, 1, 0};
  for (const auto& [density, decay] : {Pair{0.1, 0.98}, {0.5, 1}, {0.9, 0.95}, {1, 0.8}, {1.5, 0.99}}) {
    SCOPED_TRACE(density);
    rays.density = density;
    rays.decay = decay;
    expect_many_samples();
  }
}

TEST_P(Rays, MatchManySamplesWhenParallel) {
  rays.origin = RayOrigin::direction;
  for (const double angle : {0, 45, 110, 200, 270}) {
    SCOPED_TRACE(angle);
    rays.angle = angle;
    rays.decay = angle < 100 ? 1 : 0.97;
    expect_many_samples();
  }
}

TEST_P(Rays, ParallelOnesHaveTheirDirectionAndLength) {
  set_plate(spot(40, 80, 4));
  rays.origin = RayOrigin::direction;
  rays.angle = 45;
  rays.length = 0.25 * std::numbers::sqrt2;
  const Picture light = render();
  EXPECT_GT(light.at(75, 45), 0.01);
  for (const float dark : {light.at(86, 34), light.at(30, 90), light.at(55, 95), light.at(25, 65)})
    EXPECT_LT(dark, 1e-5);
}

TEST_P(Rays, FindTheBrightestSource) {
  Picture plate = spot(120, 30, 8);
  plate.at(10, 90) = 10;  // a glint
  for (int x = 0; x < 60; ++x) plate.at(x, 70, 1) = 1;
  set_plate(plate);
  rays.disc.radius = 0.02;
  stream_from(120, 30);
  const Picture given = render();
  rays.origin = RayOrigin::brightest;
  rays.center = {};
  EXPECT_LT(score(render().view(), given.view()).rms, 5);
  set_plate({kWidth, kHeight, 3});
  rays.disc.radius = 0;
  EXPECT_EQ(mean(render()), 0);
}

TEST_P(Rays, FollowALightAndFadeAsItPassesBehind) {
  scene.camera = {.focal = 18, .aperture = 36};
  stream_from(99.5, 29.5);
  const Picture given = render();
  rays.origin = RayOrigin::light;
  rays.light = "key";
  scene.lights = {{}, {.name = "key", .matrix = look_at({1, 1, -4}, {})}};
  for (const LightType type : {LightType::spot, LightType::sun}) {
    scene.lights[1].type = type;
    scene.camera.matrix[0][3] = type == LightType::sun ? 7 : 0;
    EXPECT_TRUE(meets_bar(render().view(), given.view()));
  }
  double last = 1;
  rays.weight = 0;
  for (const double ahead : {0.25, 0.2, 0.15, 0.1, 0.05, 0., -1.}) {
    scene.lights[1].matrix = look_at({1, 0, -ahead}, {});
    const double share = mean(render()) / (rays.exposure * mean(sunlit_lattice()));
    EXPECT_TRUE(share <= last && share > last - 0.35) << ahead;
    last = share;
  }
  EXPECT_EQ(last, 0);
}

TEST_P(Rays, AreParallelFromASunInAnOrthographicView) {
  rays.origin = RayOrigin::direction;
  rays.angle = 225;
  const Picture given = render();
  rays.origin = RayOrigin::light;
  scene.camera.type = CameraType::orthographic;
  scene.lights = {{.type = LightType::sun, .matrix = look_at({1, 1, 0}, {})}};
  EXPECT_TRUE(meets_bar(render().view(), given.view()));
}

TEST_P(Rays, ThresholdContrastAndBrightnessShapeTheOcclusionImage) {
  set_plate(paint(kWidth, kHeight, 3, [](int x, int /*y*/) { return x < 80 ? 0.25 : 2; }));
  rays.threshold = 0.5;
  EXPECT_EQ(occlusion().at(10, 10), 0);
  EXPECT_TRUE(is_close(occlusion().at(100, 10), 1.5));
  rays.threshold = {};
  EXPECT_TRUE(is_close(occlusion().at(100, 10), 1.4));
  rays.contrast = 0.75;
  rays.brightness = 2;
  EXPECT_TRUE(is_close(occlusion().at(10, 10), 2 * 0.25 / 4));
}

TEST_P(Rays, ComeFromAlphaItsEdgesOrAMatte) {
  set_plate(spot(40, 50, 10, 1, 4));
  const auto lit = [&] {
    const Picture image = occlusion();
    return std::array{image.at(40, 50), image.at(50, 50), image.at(120, 50)};
  };
  rays.source = RaySource::alpha;
  EXPECT_EQ(lit(), (std::array{1.F, 0.F, 0.F}));
  rays.invert = true;
  EXPECT_EQ(lit(), (std::array{0.F, 1.F, 1.F}));
  rays.invert = false;
  rays.source = RaySource::edges;
  EXPECT_TRUE(lit()[0] == 0 && is_close(lit()[1], 1) && lit()[2] == 0);
  rays.source = RaySource::automatic;
  rays.matte = shot.keep(spot(120, 50, 10, 0.5, 1));
  EXPECT_EQ(lit(), (std::array{0.F, 0.F, 0.5F}));
}

TEST_P(Rays, AWhiteCardThatHidesTheSunAddsNothing) {
  set_plate(spot(50, 30, 20));
  scene.plate.depth.image = shot.keep(spot(50, 30, 20, 1, 1));
  rays.disc = {0.1, 3};
  EXPECT_EQ(mean(render()), 0);
  rays.sky_distance = 0.5;
  rays.disc = {};
  rays.threshold = {};
  EXPECT_EQ(occlusion().at(50, 30), 1);
}

TEST_P(Rays, TheDiscHasItsSizeAndBrightness) {
  scene.plate.depth.image = shot.keep({kWidth, kHeight, 1});
  scene.plate.pixel_aspect = 0.5;
  rays.brightness = 0;
  rays.disc = {0.1, 3};
  const Picture image = occlusion();
  EXPECT_EQ((std::array{image.at(65, 30), image.at(67, 30), image.at(50, 37), image.at(50, 39)}),
            (std::array{3.F, 0.F, 3.F, 0.F}));
}

TEST_P(Rays, TintsColourTheStartAndTheEnd) {
  set_plate(spot(10, 50, 2));
  rays.origin = RayOrigin::direction;
  rays.angle = 0;
  const Picture plain = render();
  rays.tint = {1, 0.5, 1};
  rays.far_tint = {1, 1, 0};
  const Picture tinted = render();
  for (const int x : {30, 70}) {
    EXPECT_TRUE(is_close(tinted.at(x, 50, 1), plain.at(x, 50) / 2));
    EXPECT_TRUE(is_close(tinted.at(x, 50, 2), plain.at(x, 50) * (1 - (x - 10) / 80.)));
  }
}

TEST_P(Rays, ShimmerRunsAlongThemAndChangesWithTime) {
  set_plate({kWidth, kHeight, 3, 1});
  rays.angle = 0;
  const auto flicker = [](const Picture& image) {
    double sum = 0;
    for (int y = 1; y < kHeight; ++y) sum += std::abs(image.at(150, y) - image.at(150, y - 1));
    return sum;
  };
  for (const RayOrigin origin : {RayOrigin::center, RayOrigin::direction}) {
    rays.origin = origin;
    rays.shimmer = {1, 10, 0};
    const Picture few = occlusion();
    rays.shimmer.streaks = 60;
    const Picture many = occlusion();
    EXPECT_GT(flicker(many), 2 * flicker(few));
    EXPECT_TRUE(is_close(many.at(100, 30), many.at(150, 30)));
    EXPECT_TRUE(is_close(mean(many), 1, 0.15));
    scene.time += 1;
    EXPECT_TRUE(same_bits(occlusion(), many));
    rays.shimmer.speed = 1;
    EXPECT_FALSE(same_bits(occlusion(), many));
  }
}

TEST_P(Rays, DarkOnesFallBehindBlockersAndTheLayersRebuildTheComposite) {
  rays.matte = shot.keep(spot(80, 30, 10, 1, 1));
  rays.invert = true;
  rays.dark = 0.8;
  const Picture alone = render();
  Picture light(kWidth, kHeight, 3, -1);
  Picture group = light;
  Picture kept = light;
  Picture haze = light;
  job.pass = Pass::composite;
  job.layers = {.light = light.mutable_view(),
                .haze = haze.mutable_view(),
                .splash = {},
                .transmittance = kept.mutable_view(),
                .depth = {},
                .groups = {{"default", group.mutable_view()}}};
  const Picture composite = render();
  EXPECT_TRUE(same_bits(light, alone) && same_bits(group, alone) && mean(haze) == 0);
  EXPECT_LT(kept.at(100, 30), 0.8);
  EXPECT_EQ(kept.at(60, 30), 1);
  Picture rebuilt = sunlit_lattice();
  for (std::size_t i = 0; i < rebuilt.values.size(); ++i)
    rebuilt.values[i] = rebuilt.values[i] * kept.values[i] + light.values[i];
  EXPECT_TRUE(is_close(composite, rebuilt, 1e-6));
}

TEST_P(Rays, DownsamplingAndBlurSoftenThemInPlace) {
  const Picture sharp = render();
  EXPECT_TRUE(is_close(mean(render(Quality::preview)), mean(sharp), 0.02));
  rays.downsample = 3;
  EXPECT_TRUE(is_close(mean(render()), mean(sharp), 0.02));

  set_plate(spot(82, 52, 0.5));
  const Picture small = occlusion();
  EXPECT_TRUE(is_close(small.at(82, 52), 1. / 9));
  EXPECT_TRUE(is_close(small.at(80, 52), small.at(82, 54)));
  rays.downsample = 1;
  rays.blur = 2;
  const Picture soft = occlusion();
  EXPECT_TRUE(is_close(soft.at(80, 54), soft.at(82, 52) * std::exp(-1)));
  EXPECT_TRUE(is_close(mean(soft), 1. / (kWidth * kHeight)));
}

TEST_P(Rays, ARegionIsACropOnAnyThreads) {
  rays.origin = RayOrigin::brightest;
  rays.density = 0.6;
  rays.shimmer.strength = 0.5;
  job.pass = Pass::composite;
  for (const int downsample : {1, 2}) {
    rays.downsample = downsample;
    job.region = {};
    job.threads = 0;
    Picture crop = render();
    job.region = {37, 11, 83, 59};
    job.threads = 1;
    for (int i = 0; i < kWidth * kHeight; ++i) {
      if (!job.region.contains(i % kWidth, i / kWidth)) std::fill_n(&crop.values[3 * i], 3, -1);
    }
    EXPECT_TRUE(same_bits(render(), crop));
  }
}

TEST_P(Rays, BadPixelsGiveNoLight) {
  Picture plate = sunlit_lattice();
  plate.at(60, 35) = plate.at(40, 20, 1) = plate.at(70, 50, 2) = 0;
  set_plate(plate);
  const Picture clean = render();
  plate.at(60, 35) = std::numeric_limits<float>::quiet_NaN();
  plate.at(40, 20, 1) = std::numeric_limits<float>::infinity();
  plate.at(70, 50, 2) = -5;
  set_plate(plate);
  scene.plate.depth.image = shot.keep({kWidth, kHeight, 1, std::numeric_limits<float>::quiet_NaN()});
  EXPECT_TRUE(same_bits(render(), clean));
  EXPECT_EQ(report.nan_depths, kWidth * kHeight);
}

TEST_P(Rays, StayFiniteInFramesOfAnyShape) {
  Renderer renderer;
  for (const auto& [width, height] : {std::pair{1, 1}, {300, 1}, {2, 200}, {67, 130}}) {
    set_plate({width, height, 3, 1});
    for (const Pair center : {Pair{0.5, 0.5}, {0, 1}, {-0.3, 0.5}, {1e4, -1e4}}) {
      for (const double density : {1e-4, 0.3, 1.}) {
        rays.center = center;
        rays.density = density;
        Picture output(width, height, 3, -1);
        renderer.render(scene, {Method::radial}, output.mutable_view(), job);
        EXPECT_TRUE(is_finite_and_not_negative(output));
        EXPECT_LT(std::ranges::max(output.values), 1.41);
      }
    }
  }
}

TEST_P(Rays, RefuseWhatTheSceneLacks) {
  for (const RaySource source : {RaySource::sky, RaySource::alpha, RaySource::edges, RaySource::matte}) {
    rays.source = source;
    EXPECT_EQ(refused_key(), "rays.source");
  }
  rays.matte = shot.keep({3, 3, 1});
  EXPECT_EQ(refused_key(), "rays.matte");
  rays = {.origin = RayOrigin::light};
  EXPECT_EQ(refused_key(), "rays.light");
  rays = {.decay = 1.5};
  EXPECT_EQ(refused_key(), "rays.decay");
  rays = {};
  scene.plate.image = {};
  EXPECT_EQ(refused_key(), "plate.image");
}

}  // namespace
}  // namespace tyndall::test
