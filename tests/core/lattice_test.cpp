// Frames large enough to be shaded on a quarter of their rays. Every pixel is compared.
#include "stage.h"

namespace tyndall::test {
namespace {

constexpr int kColumns = 322;
constexpr int kRows = 259;

class LatticeFrame : public Stage {
 protected:
  LatticeFrame() { set_wall(10, kColumns, kRows); }

  void furnish() {
    const Set set{{{{-50, -4, -50}, {50, -3, 50}}, {{1, -3, -5}, {1.03, 2, -4.97}}}, {{{-1, 0, -5}, 0.8}}, {}};
    set_depth(set.depth_pass(scene.camera, kColumns, kRows));
    set_spot({-5, 4, -7}, {1, -1, -5}, 60).shadow = bars();
  }

  void expect_the_marchs_picture() {
    EXPECT_TRUE(meets_bar(render().view(), render_light(scene, {.method = Method::march}).view()));
  }
};

TYNDALL_SUITE_OF_SLICES(Lattice, LatticeFrame);

TEST_P(Lattice, KeepsSilhouettesAndHardBeams) {
  furnish();
  expect_the_marchs_picture();
}

// A sheet of light seen edge on, one pixel wide, in each column of a tile.
TEST_P(Lattice, MissesNoThinShaft) {
  scene.camera.focal = 36;
  for (int column = 0; column < 4; ++column) {
    SCOPED_TRACE(column);
    scene.camera.film.shift = {(column + 0.5) / kColumns, 0};
    light().matrix = {{{1, 0, 0, 0}, {0, 0, 1, 20}, {0, -1, 0, -5}, {0, 0, 0, 1}}};
    light().width = 12;
    light().shadow = {shot.keep(paint(601, 601, 1, [](int x, int) { return x == 300 ? 0 : 1; }))};
    scene.medium.near = 7;
    const Picture got = render();
    const Picture want = render_light(scene, {.method = Method::march});
    for (int y = 0; y < kRows; y += 3) {
      const int x = kColumns / 2 - 1 - column;
      ASSERT_GT(want.at(x, y), 0);
      ASSERT_TRUE(is_close(got.at(x, y), want.at(x, y), 0.04)) << y;
    }
  }
}

// Beams and slabs of light about a pixel across, on each row of a tile and at a slant.
TEST_P(Lattice, MissesNoThinBeam) {
  constexpr double kPixel = 2. * 8 / kColumns;
  for (const double rise : {0., 0.4}) {
    for (int row = 0; row < 4; ++row) {
      SCOPED_TRACE(row);
      set_spot({-6, row * kPixel, -8}, {6, row * kPixel + rise, -8}, 0.3);
      expect_the_marchs_picture();
      light().type = LightType::sun;
      light().width = kPixel;
      light().shadow = open_sky();
      expect_the_marchs_picture();
      scene.camera.film.shift = {0, 1. * row / kColumns};
      light().matrix = look_at({0, 20, -5}, {rise, 0, -5});
      light().width = 30;
      light().near = 20 - kPixel / 4;
      light().far = 20 + kPixel / 4;
      expect_the_marchs_picture();
      scene.camera.film = {};
    }
  }
}

TEST_P(Lattice, ARegionIsACropAndThreadsChangeNoBit) {
  furnish();
  const Picture whole = render();
  job.threads = 1;
  for (const Rect region :
       {Rect{101, 67, 53, 41}, Rect{0, 0, 130, 90}, Rect{150, 110, 172, 149}, Rect{143, 101, 1, 1}}) {
    job.region = region;
    const Picture want =
        paint(kColumns, kRows, 3, [&](int x, int y) { return region.contains(x, y) ? whole.at(x, y) : -1; });
    EXPECT_TRUE(same_bits(render(), want)) << region.x;
  }
}

TEST_P(Lattice, AddsColouredLightsAndKeepsSamples) {
  furnish();
  Picture gobo = paint(16, 16, 3, [](int x, int y) { return (x + y) / 30.; });
  for (int y = 0; y < 16; ++y) gobo.at(y, 5, 2) = 3;
  Light& second = scene.lights.emplace_back(light());
  second.matrix = look_at({4, 5, -6}, {0, -1, -6});
  second.color = {1, 0.5, 0.1};
  second.cookie.image = gobo.view();
  const std::vector<DepthSample> samples = {{160, 130, 2, 0.5F}, {161, 130, 3, 1}, {160, 130, 20, 0.5F}};
  scene.plate.samples = samples;
  expect_the_marchs_picture();
}

}  // namespace
}  // namespace tyndall::test
