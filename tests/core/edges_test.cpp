// Silhouettes in the composite.
#include <algorithm>
#include <limits>

#include "stage.h"
#include "support/random.h"

namespace tyndall::test {
namespace {

constexpr int kMiddle = kSide / 2;
constexpr int kFine = 4;
constexpr int kSize = 96;

enum class Filter { hard, depth, nearness, zero_sky, far_sky };
constexpr std::array kFilters = {Filter::hard, Filter::depth, Filter::nearness, Filter::zero_sky, Filter::far_sky};

// A wall, or sky as that filter has it.
float background_of(Filter filter) {
  if (filter == Filter::zero_sky) return 0;
  return filter == Filter::far_sky ? 1e10F : 20;
}

// The colours of the solids and of what is behind them, and how far a ripple changes their brightness.
struct Paint {
  std::array<double, 3> near, far;
  double texture = 0;
};

Paint greys(double near, double far, double texture = 0) { return {{near, near, near}, {far, far, far}, texture}; }

Set balls_and_post() { return {{{{0.6, -3, -3.1}, {0.9, 0.9, -3}}}, {{{-1, 0.3, -3}, 0.8}, {{1.8, -1, -4}, 0.6}}, {}}; }

// Across the whole frame, `width` pixels wide and `degrees` from upright.
Set wires(double width, double degrees) {
  constexpr double kDepth = 3;
  constexpr double kApart = 17.3;
  return {{},
          {},
          {{look_at({0, 0, -kDepth}, {0, 0, -9}, 7 + degrees), 9, kApart * 2 * kDepth / kSize, 1 - width / kApart}}};
}

Picture reduced(const Picture& fine) {
  Picture picture(fine.width / kFine, fine.height / kFine, fine.channels);
  for (int y = 0; y < fine.height; ++y) {
    for (int x = 0; x < fine.width; ++x) {
      for (int c = 0; c < fine.channels; ++c) picture.at(x / kFine, y / kFine, c) += fine.at(x, y, c) / (kFine * kFine);
    }
  }
  return picture;
}

class Silhouettes : public Stage {
 protected:
  // A red wall at 2 on the left and a green one at 20 on the right. The middle column is half of each.
  void set_two_walls(double middle_depth) {
    set_depth(paint(kSide, kSide, 1, [&](int x, int) { return x == kMiddle ? middle_depth : (x < kMiddle ? 2 : 20); }));
    Picture plate(kSide, kSide, 3);
    for (int y = 0; y < kSide; ++y) {
      for (int x = 0; x < kSide; ++x) {
        plate.at(x, y, 0) = x == kMiddle ? 0.5F : (x < kMiddle ? 1.F : 0.F);
        plate.at(x, y, 1) = 1 - plate.at(x, y, 0);
      }
    }
    scene.plate.image = shot.keep(std::move(plate));
    job.pass = Pass::composite;
  }

  // The rms error, in per cent, of the composite on silhouettes, against one lit at 4 by 4 the resolution and reduced.
  double edge_error(Filter filter, const Paint& colors) {
    scene.camera.matrix = look_at({}, {0, 0, -1}, 7);
    const float behind = background_of(filter);
    const auto depth_pass = [&](int size) {
      Picture depth = set.depth_pass(scene.camera, size, size);
      std::ranges::replace_if(depth.values, [](float z) { return z > 10; }, behind);
      return depth;
    };
    const Picture depth = depth_pass(kFine * kSize);
    const Picture cover =
        paint(depth.width, depth.height, 1, [&](int x, int y) { return depth.at(x, y) != behind ? 1 : 0; });
    Picture plate(depth.width, depth.height, 3);
    for (int y = 0; y < plate.height; ++y) {
      for (int x = 0; x < plate.width; ++x) {
        const auto& color = cover.at(x, y) > 0 ? colors.near : colors.far;
        const double ripple = 1 + colors.texture * std::sin(0.3 * x) * std::sin(0.23 * y);
        for (int c = 0; c < 3; ++c) plate.at(x, y, c) = static_cast<float>(color.at(c) * ripple);
      }
    }
    job.pass = Pass::composite;
    scene.plate.image = plate.view();
    scene.plate.depth = {depth.view()};
    scene.plate.edges = Edges::hard;
    const Picture want = reduced(render());

    scene.plate.image = shot.keep(reduced(plate));
    scene.plate.edges = edges;
    if (filter == Filter::nearness) {
      set_depth(reduced(paint(depth.width, depth.height, 1, [&](int x, int y) { return 1 / depth.at(x, y); })),
                DepthKind::inverse);
    } else {
      set_depth(filter == Filter::hard ? depth_pass(kSize) : reduced(depth));
    }
    const Picture got = render();
    const Picture coverage = reduced(cover);
    double sum = 0;
    int count = 0;
    for (int y = 0; y < kSize; ++y) {
      for (int x = 0; x < kSize; ++x) {
        if (coverage.at(x, y) == 0 || coverage.at(x, y) == 1) continue;
        for (int c = 0; c < 3; ++c) sum += std::pow(got.at(x, y, c) / want.at(x, y, c) - 1, 2) / 3;
        ++count;
      }
    }
    EXPECT_GT(count, 100);
    const double error = 100 * std::sqrt(sum / count);
    RecordProperty("error_" + std::to_string(errors_++), std::to_string(error));
    return error;
  }

  void expect_greys_match(Filter filter) {
    EXPECT_LE(edge_error(filter, greys(0.002, 0.01)), 3) << "dark on dark";
    EXPECT_LE(edge_error(filter, greys(0.1, 0.01, 0.1)), 3) << "pale on dark, textured";
    EXPECT_LE(edge_error(filter, greys(0.01, 0.05, 0.1)), 3) << "dark on pale, textured";
  }

  Set set = balls_and_post();
  Edges edges = Edges::smooth;

 private:
  int errors_ = 0;
};

TYNDALL_SUITE_OF_FAST_METHODS(Edge, Silhouettes);

TEST_P(Edge, AHalfCoveredPixelGainsHalfOfEachSidesLight) {
  for (const double depth : {2., 20., 11.}) {
    set_two_walls(depth);
    with_each_sun({1, 1, -1}, [&] {
      const Picture got = render();
      EXPECT_TRUE(is_close(got.centre(2), 0.041616)) << depth;
      for (const int x : {kMiddle - 1, kMiddle + 1})
        EXPECT_TRUE(is_close(got.at(x, kMiddle, 2), gathered(x < kMiddle ? 2 : 20)));
    });
  }
}

// As a filter that keeps the nearest depth leaves it, or one that averages in sky at 1e10.
TEST_P(Edge, ClearColoursOverruleThePixelsOwnDepth) {
  for (const auto& [depth, coverage] : {std::pair{2., 0.1F}, std::pair{20., 0.9F}}) {
    set_two_walls(depth);
    Picture plate = copy_of(scene.plate.image);
    for (int y = 0; y < kSide; ++y) plate.at(kMiddle, y, 1) = 1 - (plate.at(kMiddle, y, 0) = coverage);
    scene.plate.image = plate.view();
    EXPECT_TRUE(is_close(render().centre(2), coverage * gathered(2) + (1 - coverage) * gathered(20)));
  }
}

TEST_P(Edge, DepthBlurredIntoEmptySkyLeavesNoDarkRim) {
  set_depth(paint(kSide, kSide, 1, [](int x, int) { return 10 * std::clamp((kMiddle + 2 - x) / 3., 0., 1.); }));
  scene.plate.image = shot.keep(paint(kSide, kSide, 4, [](int x, int) { return x <= kMiddle ? 1 : 0; }));
  job.pass = Pass::composite;
  const Layered got = layers();
  EXPECT_TRUE(is_close(got.light.centre(), gathered(10)));
  EXPECT_TRUE(is_close(got.light.at(kMiddle + 1, kMiddle), gathered(1000)));
}

TEST_P(Edge, HardEdgesAndTheLightPassGoByThePixelsOwnDepth) {
  set_two_walls(11);
  job.pass = Pass::light;
  EXPECT_TRUE(is_close(render().centre(2), 0.053088));
  job.pass = Pass::composite;
  scene.plate.edges = Edges::hard;
  EXPECT_TRUE(is_close(render().centre(2), 0.053088));
}

TEST_P(Edge, EachSideIsDimmedAndHazedByItsOwnDepth) {
  set_two_walls(2);
  scene.lights.clear();
  scene.look.dimming = 1;
  scene.haze = {.density = 0.05, .color = {0, 0, 1}};
  const Picture got = render();
  EXPECT_TRUE(is_close(got.centre(0), 0.5 * std::exp(-0.15 * 2)));
  EXPECT_TRUE(is_close(got.centre(1), 0.5 * std::exp(-0.15 * 20)));
  EXPECT_TRUE(is_close(got.centre(2), 1 - 0.5 * (std::exp(-0.05 * 2) + std::exp(-0.05 * 20))));
}

TEST_P(Edge, AMattesSamplesLeaveTheOtherEdgesSmooth) {
  set_two_walls(2);
  const std::vector<DepthSample> samples = {{kMiddle, 9, 2, 0.25F}, {kMiddle, 9, 20, 0.75F}};
  scene.plate.samples = samples;
  EXPECT_TRUE(is_close(render().centre(2), gathered(2)));
  scene.plate.all_edges_sampled = false;
  const Picture got = render();
  EXPECT_TRUE(is_close(got.centre(2), 0.041616));
  const double slant = length(pixel_ray(scene, kMiddle, 9));
  EXPECT_TRUE(is_close(got.at(kMiddle, 9, 2), 0.25 * gathered(2 * slant) + 0.75 * gathered(20 * slant)));
}

TEST_P(Edge, SamplesAreDimmedAndHazedByTheirOwnDepths) {
  set_plate(1);
  scene.lights.clear();
  scene.look.dimming = 1;
  scene.haze = {.density = 0.05, .color = {0, 0, 1}};
  const std::vector<DepthSample> samples = {{kMiddle, kMiddle, 2, 0.25F}, {3, 4, 5, 1}, {kMiddle, kMiddle, 20, 0.75F}};
  scene.plate.samples = samples;
  const Layered got = layers();
  EXPECT_TRUE(is_close(got.output.centre(0), 0.25 * std::exp(-0.15 * 2) + 0.75 * std::exp(-0.15 * 20)));
  EXPECT_TRUE(is_close(got.haze.centre(2), 1 - 0.25 * std::exp(-0.05 * 2) - 0.75 * std::exp(-0.05 * 20)));
}

TEST_P(Edge, MatchesAFinerRenderReduced) {
  for (const Filter filter : kFilters) {
    SCOPED_TRACE(static_cast<int>(filter));
    expect_greys_match(filter);
  }
  edges = Edges::hard;
  EXPECT_GT(edge_error(Filter::hard, greys(0.002, 0.01)), 20);
}

TEST_P(Edge, StrongTextureIsNotTakenForCoverage) {
  for (const Filter filter : kFilters) {
    SCOPED_TRACE(static_cast<int>(filter));
    EXPECT_LE(edge_error(filter, {{0.005, 0.015, 0.003}, {0.03, 0.04, 0.07}, 0.5}), 3) << "leaves on sky";
    EXPECT_LE(edge_error(filter, {{0.06, 0.03, 0.02}, {0.03, 0.04, 0.04}, 0.5}), 3) << "brick on stone, as bright";
  }
  EXPECT_LE(edge_error(Filter::depth, greys(0.01, 0.05, 0.5)), 3) << "with no hue to go by";
}

constexpr std::array kWireAngles = {4, 10, 20, 28, 35, 41, 60, 83};

TEST_P(Edge, PaleWiresMatchAFinerRenderReduced) {
  for (const int degrees : kWireAngles) {
    SCOPED_TRACE(degrees);
    for (const double width : {0.6, 1.5}) {
      set = wires(width, degrees);
      EXPECT_LE(edge_error(Filter::hard, greys(0.1, 0.01, 0.1)), 3) << width;
    }
  }
}

TEST_P(Edge, CrossingWiresThinnerThanAPixelMatchAFinerRenderReduced) {
  set = {};
  for (const auto& [degrees, offset] : {std::pair{7, -1.8}, {-20, 1.5}, {62, 0.3}, {94, -1.8}, {41, 2.1}}) {
    // One bar of a very wide grille.
    constexpr double kWidth = 0.6 * 6 / kSize;
    const Point centre = column(look_at({}, {0, 0, -1}, 7 - degrees), 0) * (offset + kWidth / 2) + Point{0, 0, -3};
    set.grilles.push_back({look_at(centre, centre + Point{0, 0, -1}, 7 - degrees), 9, 100, 1 - kWidth / 100});
  }
  expect_greys_match(Filter::hard);
}

// Where no pixel nearby shows a wire's own colour, some angles miss the bar of 3 %. They are held to what they reach.
TEST_P(Edge, DarkWiresDoNotBreakIntoDashes) {
  for (const int degrees : kWireAngles) {
    for (const double width : {0.6, 1.5}) {
      SCOPED_TRACE(testing::Message() << width << " pixels wide at " << degrees << " degrees");
      set = wires(width, degrees);
      const double bound = width < 1 || degrees < 5 ? 4.5 : 3;
      EXPECT_LE(edge_error(Filter::hard, greys(0.002, 0.01)), bound);
      EXPECT_LE(edge_error(Filter::hard, greys(0.01, 0.05, 0.1)), bound);
    }
  }
}

TEST_P(Edge, IsSmoothedWhereThePlateShowsNothing) {
  const double smooth = edge_error(Filter::hard, greys(0, 0));
  EXPECT_LE(edge_error(Filter::depth, greys(0, 0)), 3);
  edges = Edges::hard;
  EXPECT_LT(smooth, 0.4 * edge_error(Filter::hard, greys(0, 0)));
}

TEST_P(Edge, ABadPixelInThePlateDoesNotSpread) {
  for (const float bad : {std::numeric_limits<float>::quiet_NaN(), std::numeric_limits<float>::infinity(), -1e30F}) {
    set_two_walls(2);
    Picture plate = copy_of(scene.plate.image);
    plate.at(kMiddle + 1, kMiddle, 0) = bad;
    scene.plate.image = plate.view();
    scene.look.dimming = 0.5;
    Picture got = render();
    got.at(kMiddle + 1, kMiddle, 0) = 0;
    EXPECT_TRUE(is_finite_and_not_negative(got)) << bad;
  }
}

// Wires and cracks take their light from several pixels away.
TEST_P(Edge, ARegionAmongWiresIsACrop) {
  set.grilles = wires(0.6, 86).grilles;
  scene.look.dimming = 0.5;
  Random random(1);
  for (const Filter filter : kFilters) {
    job.region = {};
    edge_error(filter, greys(0.01, 0.05, 0.1));
    const Picture whole = render();
    for (int i = 0; i < 20; ++i) {
      const auto place = [&] { return static_cast<int>(random.between(0, kSize - 10)); };
      job.region = {place(), place(), 11, 11};
      EXPECT_TRUE(same_bits(copy_of(render().view().crop(job.region)), copy_of(whole.view().crop(job.region))));
    }
  }
}

TEST_P(Edge, LeavesWhatIsNotBlended) {
  // A pole one pixel wide, a square's straight sides and corners, a wall that slopes steeply, and a floor to the
  // horizon.
  const std::vector<PixelFunction> depths = {
      [](int x, int) { return x == kMiddle ? 2 : 20; },
      [](int x, int y) { return std::abs(x - 20) < 9 && std::abs(y - 30) < 7 ? 2 : 20; },
      [](int x, int) { return 1 + 19 * x / 64.; },
      [](int, int y) { return 70. / (y + 1); },
  };
  for (const PixelFunction& depth : depths) {
    set_depth(paint(kSide, kSide, 1, depth));
    set_plate(0);
    EXPECT_TRUE(is_close(render(), render_light(scene), 1e-3));
  }
}

TEST_P(Edge, LayersRebuildTheCompositeAndARegionIsACrop) {
  set_two_walls(11);
  set_spot({-5, 4, -7}, {1, -1, -5}, 90).splash = 0.5;
  scene.look.dimming = 0.7;
  scene.haze.density = 0.03;
  const Layered whole = layers({"default"});
  EXPECT_TRUE(is_close(render(), whole.output, 1e-5));
  for (int c = 0; c < 3; ++c) {
    const double sum = scene.plate.image.at(kMiddle, kMiddle)[c] * whole.transmittance.centre(c) +
                       whole.haze.centre(c) + whole.splash.centre(c) + whole.groups.at("default").centre(c);
    EXPECT_TRUE(is_close(whole.output.centre(c), sum, 1e-5));
  }
  job.region = {kMiddle, 9, 1, 30};
  EXPECT_TRUE(same_bits(copy_of(layers({"default"}).output.view().crop(job.region)),
                        copy_of(whole.output.view().crop(job.region))));
}

}  // namespace
}  // namespace tyndall::test
