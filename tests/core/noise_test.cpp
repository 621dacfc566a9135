// Noise: its statistics, where it is in the world, and how it moves.
#include <algorithm>
#include <numbers>

#include "density.h"
#include "stage.h"

namespace tyndall::test {
namespace {

double deviation(const Picture& picture) {
  double sum = 0;
  for (const float value : picture.values) sum += (value - 1.) * (value - 1.);
  return std::sqrt(sum / static_cast<double>(picture.values.size()));
}

// Of two pictures of noise, with the second read `shift` pixels to the right.
double correlation(const Picture& a, const Picture& b, int shift = 0) {
  double sum = 0;
  for (int y = 0; y < a.height; ++y) {
    for (int x = shift; x < a.width; ++x) sum += (a.at(x - shift, y) - 1.) * (b.at(x, y) - 1.);
  }
  return sum / (a.height * (a.width - shift)) / (deviation(a) * deviation(b));
}

Vector vector_of(Point p) { return {p.x, p.y, p.z}; }

// The air is a thin shell 20 units away, so each pixel shows the noise at one place, about a unit from the next.
class NoisyShell : public Stage {
 protected:
  NoisyShell() {
    set_wall(0, 33, 33);
    scene.medium.near = 20;
    scene.medium.far = 20.1;
    noise.low.strength = 1;
  }

  // What the noise multiplies the light by.
  Picture factors() {
    Picture got = render();
    const auto plain = static_cast<float>(gathered(scene.medium.far - scene.medium.near));
    for (float& value : got.values) value /= plain;
    return got;
  }

  void with_suns(const std::function<void()>& check) {
    with_each_sun({1, 2, -1}, [&] {
      const Scene before = scene;
      // The reference treats the two alike, and is slow.
      if (!is_reference() || light().shadow.image.empty()) check();
      scene = before;
    });
  }

  void move_all(Point by) {
    for (Matrix* matrix : {&scene.camera.matrix, &light().matrix}) {
      for (int i = 0; i < 3; ++i) (*matrix)[i][3] += vector_of(by)[i];
    }
  }

  Noise& noise = scene.medium.noise;
};

TYNDALL_SUITE_OF_EVERY_METHOD(Dust, NoisyShell);

TEST_P(Dust, EachLayerHasAMeanOfOneAndSpansZeroToTwo) {
  set_wall(0, 49, 49);
  for (NoiseLayer* layer : {&noise.low, &noise.high}) {
    noise.low.strength = 0;
    *layer = {.scale = 1, .strength = 1};
    with_suns([&] {
      const Picture got = factors();
      EXPECT_NEAR(mean(got), 1, 0.03);
      EXPECT_NEAR(std::ranges::min(got.values), 0.125, 0.125);
      EXPECT_NEAR(std::ranges::max(got.values), 1.875, 0.125);
    });
  }
}

TEST_P(Dust, StrengthScalesTheDeparture) {
  with_suns([&] {
    const Picture full = factors();
    noise.low.strength = 0.4;
    const Picture want = paint(33, 33, 3, [&](int x, int y) { return 1 + 0.4 * (full.at(x, y) - 1); });
    EXPECT_TRUE(is_within_rms(factors().view(), want.view(), 1));
  });
}

TEST_P(Dust, TheLayersAreUnrelatedAndMultiply) {
  noise.high.scale = 1;
  with_suns([&] {
    const Picture low = factors();
    noise.high.strength = 1;
    const Picture both = factors();
    noise.low.strength = 0;
    const Picture high = factors();
    EXPECT_NEAR(correlation(low, high), 0, 0.15);
    const Picture want = paint(33, 33, 3, [&](int x, int y) { return low.at(x, y) * high.at(x, y); });
    EXPECT_TRUE(is_within_rms(both.view(), want.view(), 1));
  });
}

TEST_P(Dust, ScaleIsTheSizeOfAFeature) {
  with_suns([&] {
    noise.low.scale = 0.5;
    const Picture fine = factors();
    EXPECT_LT(correlation(fine, fine, 1), 0.2);
    noise.low.scale = 4;
    const Picture broad = factors();
    EXPECT_GT(correlation(broad, broad, 1), 0.8);
    EXPECT_LT(correlation(broad, broad, 8), 0.3);
  });
}

TEST_P(Dust, OffsetCarriesALayerThroughTheWorld) {
  for (NoiseLayer* layer : {&noise.low, &noise.high}) {
    noise.low.strength = 0;
    *layer = {.scale = 2, .strength = 1};
    for (const Point by : {Point{3, -2, 5}, Point{1e5, 1e5, -1e5}}) {
      with_suns([&] {
        const Picture before = factors();
        layer->offset = vector_of(by);
        EXPECT_LT(correlation(factors(), before), 0.3);
        move_all(by);
        EXPECT_TRUE(is_close(correlation(factors(), before), 1, 0.01)) << by.x;
      });
    }
  }
}

TEST_P(Dust, WindOverTimeIsAnOffset) {
  noise.high = {.scale = 0.7, .strength = 0.5};
  with_suns([&] {
    const Picture still = factors();
    noise.wind = {1, -0.5, 2};
    EXPECT_TRUE(same_bits(factors(), still));
    scene.time = 3;
    const Picture blown = factors();
    EXPECT_LT(correlation(blown, still), 0.3);
    noise.wind = {};
    EXPECT_TRUE(same_bits(factors(), still));
    noise.low.offset = noise.high.offset = {3, -1.5, 6};
    EXPECT_TRUE(meets_bar(factors().view(), blown.view()));
  });
}

TEST_P(Dust, EvolutionIsSmoothAndRenewsFeaturesInItsTime) {
  noise.evolution = 0.5;
  with_suns([&] {
    for (const double start : {-0.02, 3600.}) {
      const auto after = [&](double seconds) {
        scene.time = start + seconds;
        return factors();
      };
      const Picture first = after(0);
      EXPECT_GT(correlation(first, after(1. / 24)), 0.99) << start;
      EXPECT_NEAR(correlation(first, after(0.5)), 0.65, 0.2) << start;
      EXPECT_LT(correlation(first, after(2)), 0.3) << start;
    }
  });
}

// The later moments are those at which a phase that turns steadily with time could line all the features up.
TEST_P(Dust, EvolutionKeepsTheMeanAtEveryMoment) {
  noise.evolution = 1;
  const double start = 1 / (std::numbers::phi * std::numbers::phi);
  for (const double turn : {0.39, 2. / 3, 1.}) {
    scene.time = 32768 * (turn - start);
    EXPECT_NEAR(mean(factors()), 1, 0.05) << "at " << scene.time << " seconds";
  }
}

TEST_P(Dust, StaysInPlaceAsTheCameraMoves) {
  set_wall(0, 9, 9);
  scene.camera.focal = 400;
  for (const double away : {0., 1e5}) {
    Picture near(12, 1, 3);
    Picture far(12, 1, 3);
    for (int i = 0; i < 12; ++i) {
      // The same 3 units of one line, from two places along it.
      const Point start{away + i, away - 2 * i, 3. * i - away};
      const Point along = unit({i - 5.5, 2, -4});
      for (Picture* seen : {&near, &far}) {
        scene.medium.near = seen == &near ? 1 : 7.3;
        scene.medium.far = scene.medium.near + 3;
        scene.camera.matrix = look_at(start - along * scene.medium.near, start, seen == &near ? 0 : 40);
        with_suns([&] { std::fill_n(&seen->at(i, 0), 3, factors().centre()); });
      }
    }
    EXPECT_GT(deviation(near), 0.1);
    EXPECT_TRUE(is_within_rms(far.view(), near.view(), 1)) << away;
  }
}

TEST_P(Dust, DoesNotRepeat) {
  set_wall(0, 21, 21);
  const Picture here = factors();
  for (const Point axis : {Point{1, 0, 0}, Point{0, 1, 0}, Point{0, 0, 1}}) {
    // Along the world's axes, and along the lattice's.
    for (const Point direction :
         {axis, (axis * 2 + Point{-axis.y, -axis.z, -axis.x} + Point{axis.z, axis.x, axis.y} * 2) * (1. / 3)}) {
      for (const double period : {256., 289., 4096., 65536.}) {
        noise.low.offset = vector_of(direction * period);
        EXPECT_NEAR(correlation(here, factors()), 0, 0.2) << period;
      }
    }
  }
}

TYNDALL_SUITE_OF_FAST_METHODS(FastDust, Stage);

TEST_P(FastDust, IsWithinOnePerCentOfTheReference) {
  set_wall(10, 195, 117);
  stride = 13;
  for (const Noise& noise : {Noise{{0.5, 1}, {0.05, 0.5}}, Noise{{3, 1}, {0.4, 1}}}) {
    SCOPED_TRACE(noise.low.scale);
    with_each_light([&] {
      const Picture plain = render_thinned();
      scene.medium.noise = noise;
      const Picture want = render_reference(scene, stride);
      EXPECT_GT(score(plain.view(), want.view()).rms, 3);
      EXPECT_TRUE(is_within_rms(render_thinned().view(), want.view(), 1));
    });
  }
}

}  // namespace
}  // namespace tyndall::test
