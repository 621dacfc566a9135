// Turning gobos, and many lights at once.
#include "optics/geometry.h"
#include "stage.h"

namespace tyndall::test {
namespace {

TYNDALL_SUITE_OF_FAST_METHODS(Rig, Stage);

TEST_P(Rig, ACookieTurnsAsItsLightWouldRoll) {
  set_spot({-5, 4, -7}, {1, -1, -5}, 60).cookie.image =
      shot.keep(paint(32, 32, 3, [](int x, int y) { return x < 12 && y < 20 ? 1 : 0.1; }));
  const Picture unturned = render();
  light().cookie.rotation = 50;
  const Picture got = render();
  light().cookie.rotation = 0;
  light().matrix = look_at({-5, 4, -7}, {1, -1, -5}, 50);
  const Picture want = render_reference(scene);
  EXPECT_TRUE(meets_bar(got.view(), want.view()));
  EXPECT_GT(score(unturned.view(), want.view()).rms, 10);
}

TEST_P(Rig, ManyLightsAddWithTheSameBitsEachTime) {
  const Light spot = set_spot({}, {0, 0, -1}, 15);
  scene.lights.assign(11, spot);
  Picture want(kSide, kSide, 3);
  for (int i = 0; i < 11; ++i) {
    scene.lights[i].matrix = look_at({i - 5., 5, -6}, {5. - i, -3, -7});
    Scene alone = scene;
    alone.lights = {scene.lights[i]};
    const Picture one = render_light(alone, settings, job);
    scene.lights[i].dimmer = i / 10.;
    for (std::size_t k = 0; k < want.values.size(); ++k) want.values[k] += one.values[k] * single(i / 10.);
  }
  EXPECT_TRUE(is_close(render(), want, 1e-5));
  EXPECT_TRUE(same_bits(render(), render()));
}

}  // namespace
}  // namespace tyndall::test
