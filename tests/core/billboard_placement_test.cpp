// Where billboard beams are scattered, and how they come and go.
#include "beams.h"
#include "tyndall/error.h"

namespace tyndall::test::beams {
namespace {

class ScatteredBeams : public Beams {
 protected:
  // Seen from above, 20 units wide, with beams that lean up the picture.
  void scatter_from_above() {
    scene.beams.clear();
    scene.medium.height.up = UpAxis::z;
    scene.camera.type = CameraType::orthographic;
    scene.camera.width = 20;
    light().matrix = look_at({0, 1, 1}, {});
    all.follow = Follow::target;
    all.target = {0, 0, -8};
    all.size = 10;
    all.count = 6;
    all.width = all.length = 2;
    all.fade.sides = all.fade.ends = 1;
  }

  // Between frames, as `move` goes from 0 to 1.
  double largest_step(const std::function<void(double)>& move) {
    constexpr int kFrames = 200;
    double most = 0;
    move(0);
    Picture last = render();
    for (int frame = 1; frame <= kFrames; ++frame) {
      move(1. * frame / kFrames);
      Picture next = render();
      most = std::max(most, largest_change(last, next));
      last = std::move(next);
    }
    return most;
  }
};

INSTANTIATE_TEST_SUITE_P(, ScatteredBeams, testing::ValuesIn(each_target()), testing::PrintToStringParamName());

TEST_P(ScatteredBeams, ScatterBySeedInABoxThatWraps) {
  scatter_from_above();
  const Picture first = render();
  EXPECT_GT(sum(first), 10);
  for (int y = 0; y < kSide; ++y) EXPECT_EQ(first.at(10, y) + first.at(54, y), 0);
  // A whole side along, the box holds the same.
  all.target[0] = scene.camera.matrix[0][3] = 1e4;
  EXPECT_LT(largest_change(first, render()), kExact);
  all.seed = 1;
  EXPECT_GT(largest_change(first, render()), 0.2);
  all.height = -20;
  EXPECT_EQ(sum(render()), 0);
}

TEST_P(ScatteredBeams, VaryInWidthAndLength) {
  scatter_from_above();
  all.count = 1;
  all.fade.wrap = 0.01;
  for (double* variation : {&all.width_variation, &all.length_variation}) {
    std::vector<double> ratios;
    for (all.seed = 0; all.seed < 12; ++all.seed) {
      all.width_variation = all.length_variation = 0;
      const double plain = sum(render());
      *variation = 0.5;
      ratios.push_back(sum(render()) / plain);
    }
    EXPECT_NEAR(std::ranges::min(ratios), 0.65, 0.17);
    EXPECT_NEAR(std::ranges::max(ratios), 1.35, 0.17);
  }
}

// A beam's peak is 0.5, so a pop is a step of about that. A fade over a tenth of the way has steps of 0.04.
TEST_P(ScatteredBeams, DoNotPopAtTheWrap) {
  scatter_from_above();
  const auto move = [&](double way) { all.target[0] = 10 * way - 5; };
  EXPECT_LT(largest_step(move), 0.08);
  all.fade.wrap = 0.01;
  EXPECT_GT(largest_step(move), 0.25);
}

TEST_P(ScatteredBeams, DoNotPopAsTheSceneChangesScale) {
  scene.beams.clear();
  all = {.alpha = 0.5, .count = 6, .fade = {.depth = 0}};
  scene.holdout.enabled = false;
  EXPECT_LT(largest_step([&](double way) { set_wall(static_cast<float>(10 * std::exp2(way))); }), 0.08);
}

TEST_P(ScatteredBeams, FadeInAndOutOverTheirLives) {
  beam().life = {2, 10};
  for (const Pair moment : {Pair{1, 0}, {2.5, 0.15625}, {6, 1}, {9, 0.5}, {11, 0}}) {
    scene.time = moment[0];
    EXPECT_NEAR(at(0, 0), 0.5 * moment[1], kExact);
  }
  all.fade.life = 1;
  scene.time = 4;
  EXPECT_NEAR(at(0, 0), 0.5 * 0.5, kExact);
  all.fade.life = 0.5;
  scatter_from_above();
  all.lifetime = 4;
  EXPECT_LT(largest_step([&](double way) { scene.time = 4 * way - 2; }), 0.08);
  const Picture last = render();
  scene.time += 4;
  EXPECT_GT(largest_change(last, render()), 0.2);
}

TEST_P(ScatteredBeams, FollowTheCameraAndFitTheScene) {
  scene.beams.clear();
  all = {};
  const Picture small = render();
  EXPECT_GT(sum(small) / 3 / kSide / kSide, 0.005);
  scene.medium.far = 1e6;
  set_wall(10 * 1024);
  EXPECT_TRUE(is_close(sum(render()), sum(small), 0.1));
  scene.camera.matrix[0][3] = 1e6;
  EXPECT_GT(sum(render()), sum(small) / 3);
  set_wall(10);
  all.size = 4;
  all.ahead = 7;
  EXPECT_GT(sum(render()), 1);
  all.ahead = 13;  // The whole box is then behind the wall.
  EXPECT_EQ(sum(render()), 0);
}

TEST_P(ScatteredBeams, FillALampsCone) {
  scene.beams.clear();
  all = {};
  set_spot({0, 6, -8}, {0, 0, -8}, 10);
  EXPECT_GT(at(0, 0), 0.05);
  EXPECT_EQ(at(6, 0), 0);
  const double filled = sum(render());
  all.follow = Follow::camera;  // Most of a box misses so narrow a cone.
  EXPECT_LT(sum(render()), filled / 4);
  all.follow = Follow::automatic;
  light().type = LightType::point;
  EXPECT_GT(sum(render()), 10);
}

TEST_P(ScatteredBeams, FillASunsPictureIfTheyFollowIt) {
  scene.beams.clear();
  all = {};
  light().width = 2;
  const auto beside = [&] {
    const Picture got = render();
    return sum(paint(kSide, kSide, 1, [&](int x, int y) { return std::abs(x - 32) > 5 ? got.at(x, y) : 0; }));
  };
  EXPECT_GT(beside(), 1);
  all.follow = Follow::light;
  EXPECT_EQ(beside(), 0);
  EXPECT_GT(sum(render()), 1);
  all.count = 1000;
  all.resolution = 1024;
  EXPECT_THROW(render(), InvalidParameter);
}

}  // namespace
}  // namespace tyndall::test::beams
