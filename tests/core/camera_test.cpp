// Orthographic views, film backs, and depth that is normalised or a position.
#include "stage.h"
#include "tyndall/error.h"

namespace tyndall::test {
namespace {

TYNDALL_SUITE_OF_FAST_METHODS(Cameras, Stage);

TEST_P(Cameras, AnOrthographicViewGathersTheSameEverywhere) {
  scene.camera.type = CameraType::orthographic;
  for (const DepthKind kind : {DepthKind::z, DepthKind::distance}) {
    scene.plate.depth.kind = kind;
    with_each_sun({1, 1, -1}, [&] { EXPECT_TRUE(is_close(render(), Picture(kSide, kSide, 3, 0.050303F))); });
  }
}

TEST_P(Cameras, AnOrthographicRayIsTheMiddleOneOfACameraThere) {
  scene.camera.type = CameraType::orthographic;
  scene.camera.width = 6.5;
  scene.medium.anisotropy = 0.5;
  scene.medium.noise.low = {2, 1};
  scene.medium.height = {UpAxis::y, 0, 3};
  with_each_light([&] {
    light().reach = 30;
    const Picture got = copy_of(thinned(render().view(), 5));
    Scene single = scene;
    single.camera.type = CameraType::perspective;
    single.plate.depth.image = shot.keep({1, 1, 1, 10});
    const Picture want = paint(13, 13, 3, [&](int x, int y) {
      single.camera.matrix[0][3] = (x - 6) * 0.5;
      single.camera.matrix[1][3] = (6 - y) * 0.5;
      return render_light(single, {.method = Method::march}).centre();
    });
    EXPECT_TRUE(meets_bar(got.view(), want.view()));
  });
}

TEST_P(Cameras, AnOrthographicViewShowsTheSplashOnASlope) {
  scene.camera.type = CameraType::orthographic;
  scene.camera.width = 6.5;
  set_depth(paint(kSide, kSide, 1, [](int, int y) { return 10 - 0.1 * y; }));  // a floor at 45 degrees
  set_plate(0);
  light().splash = 1;
  EXPECT_TRUE(is_close(layers().splash, Picture(kSide, kSide, 3, std::sqrt(0.5F) / 3.14159F)));
}

TEST_P(Cameras, AShiftedFilmBackIsACropOfAWiderOne) {
  with_each_light([&] {
    set_wall(10, 81, 81);
    scene.camera = {.focal = 18, .aperture = 36. * 81 / kSide};
    const Picture wide = render();
    scene.camera = {.focal = 18, .aperture = 36, .film = {.shift = {8. / kSide, -3. / kSide}}};
    // Stored as distance, which the shift changes.
    set_depth(paint(kSide, kSide, 1, [](int x, int y) { return 10 * std::hypot(1, (x - 24) / 32.5, (y - 29) / 32.5); }),
              DepthKind::distance);
    EXPECT_TRUE(meets_bar(render().view(), wide.view().crop({16, 11, kSide, kSide})));
  });
}

TEST_P(Cameras, ScalingTheFilmIsChangingTheLensAndThePixels) {
  with_each_light([&] {
    Scene same = scene;
    same.camera.focal /= 1.5;
    same.plate.pixel_aspect = 2;
    scene.camera.film.scale = {1.5, 0.75};
    EXPECT_TRUE(meets_bar(render().view(), render_light(same).view()));
    scene.camera.film = {};
  });
}

TEST_P(Cameras, RollingTheFilmIsRollingTheCamera) {
  with_each_light([&] {
    Scene same = scene;
    same.camera.matrix = {{{0.8, -0.6, 0, 0}, {0.6, 0.8, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};
    scene.camera.film.roll = 36.8699;
    EXPECT_TRUE(meets_bar(render().view(), render_light(same).view()));
    scene.camera.film = {};
  });
}

TEST_P(Cameras, ALightsShiftedMapIsACropOfAWiderOne) {
  const auto is_open = [](int x, int y) { return x > 40 && y < 24 && x < 60 && y > 4 && (x / 4 + y / 6) % 2 == 0; };
  const Picture wide = paint(64, 64, 1, [&](int x, int y) { return is_open(x, y) ? 0 : 2; });
  for (const LightType type : {LightType::spot, LightType::sun}) {
    set_spot({-5, 1, -7}, {1, -1, -5}, 90).type = type;
    light().shape = Shape::square;
    light().near = 2.5;
    light().shadow = {wide.view()};
    const Picture want = render();
    light().fov = 53.130102;
    light().width /= 2;
    light().film.shift = {0.5, 0.5};
    light().shadow = {wide.view().crop({32, 0, 32, 32})};
    EXPECT_TRUE(meets_bar(render().view(), want.view()));
  }
}

class DepthKinds : public Stage {
 protected:
  // A slope, with sky above it.
  static double depth(int x, int y) { return y < 9 ? 0 : 3 + 0.2 * x; }

  void expect_the_same(const DepthMap& stored) {
    set_depth(paint(kSide, kSide, 1, depth));
    const Picture want = render();
    scene.plate.depth = stored;
    EXPECT_TRUE(is_close(render(), want, 1e-3));
  }

  DepthMap normalised(DepthKind kind, Pair range, const PixelFunction& value, double sky) {
    return {shot.keep(paint(kSide, kSide, 1, [&](int x, int y) { return y < 9 ? sky : value(x, y); })), kind, range};
  }
};

TYNDALL_SUITE_OF_FAST_METHODS(Depths, DepthKinds);

TEST_P(Depths, MayBeNormalisedEitherWayRound) {
  const auto distance = [&](int x, int y) { return depth(x, y) * length(pixel_ray(scene, x, y)); };
  expect_the_same(normalised(DepthKind::z, {3, 23}, [](int x, int y) { return (depth(x, y) - 3) / 20; }, 1));
  expect_the_same(normalised(DepthKind::distance, {50, 0}, [&](int x, int y) { return 1 - distance(x, y) / 50; }, 0));
  expect_the_same(
      normalised(DepthKind::inverse, {1, 100}, [](int x, int y) { return (1 - 1 / depth(x, y)) / 0.99; }, 1));
}

TEST_P(Depths, MayBeWorldPositions) {
  const Matrix camera = scene.camera.matrix = look_at({4, 2, 7}, {0, 1, 0}, 20);
  Picture positions(kSide, kSide, 3);
  for (int y = 9; y < kSide; ++y) {
    for (int x = 0; x < kSide; ++x) {
      const Point local = pixel_ray(scene, x, y) * depth(x, y);
      for (int c = 0; c < 3; ++c) {
        positions.at(x, y, c) =
            static_cast<float>(dot({camera[c][0], camera[c][1], camera[c][2]}, local) + camera[c][3]);
      }
    }
  }
  expect_the_same({positions.view(), DepthKind::position});
}

TEST_P(Depths, ThatCannotBeReadAreRefused) {
  scene.plate.depth.kind = DepthKind::position;
  EXPECT_THROW(render(), InvalidParameter);
  scene.plate.depth.kind = DepthKind::inverse;
  for (const Pair range : {Pair{0, 10}, Pair{5, 5}}) {
    scene.plate.depth.range = range;
    EXPECT_THROW(render(), InvalidParameter);
  }
}

}  // namespace
}  // namespace tyndall::test
