// Shadow volumes, of triangles and of maps.
#include "shadows/shadows.h"
#include "traced.h"
#include "tyndall/error.h"

namespace tyndall::test {
namespace {

class Volumes : public Stage {
 protected:
  void SetUp() override {
    settings = {.method = Method::shadow_volume};
    light().outside = Outside::lit;
  }
  void occlude(const Set& set) {
    Casters casters = casters_of(set);
    light().occluders = triangles = take_solid_triangles(casters);
  }

  std::vector<Triangle> triangles;
};

TYNDALL_SUITE_OF_SLICES(ShadowVolume, Volumes);

TEST_P(ShadowVolume, OfABoxHasItsClosedForm) {
  const auto expect = [&](const Set& set, double want) {
    occlude(set);
    for (const CameraType type : {CameraType::perspective, CameraType::orthographic}) {
      scene.camera.type = type;
      EXPECT_TRUE(is_close(render().centre(), want, 1e-4));
    }
  };
  const double all = gathered(10);
  expect({{{{-1, 2, -6}, {1, 3, -4}}}, {}, {}}, all - gathered(6) + gathered(4));
  expect({{{{-1, -3, -6}, {1, -2, -4}}}, {}, {}}, all);
  // With the camera in its shadow; with a second that overlaps it; and with the ray through it.
  expect({{{{-1, 2, -3}, {1, 3, 2}}}, {}, {}}, all - gathered(3));
  expect({{{{-1, 2, -6}, {1, 3, -4}}, {{-2, 5, -7}, {1, 6, -5}}}, {}, {}}, all - gathered(7) + gathered(4));
  expect({{{{-1, -1, -6}, {1, 1, -4}}}, {}, {}}, all - gathered(6) + gathered(4));
  expect({{{{-9, 2, -11}, {9, 3, 1}}}, {}, {}}, 0);
}

// A box's side is all but in the middle column's plane, in a view a thousandth of a unit wide.
TEST_P(ShadowVolume, HasExactEdgesAtAnyZoom) {
  scene.camera.focal = 36e4;
  for (const double side : {-2e-6, 2e-6}) {
    occlude({{{{-50, 2, -6}, {side, 3, -4}}}, {}, {}});
    const Picture got = render();
    for (int x = 0; x < kSide; ++x) {
      const bool shaded = x < kSide / 2 || (x == kSide / 2 && side > 0);
      EXPECT_TRUE(is_close(got.at(x, 9), gathered(10) - (shaded ? gathered(6) - gathered(4) : 0), 1e-4)) << x;
    }
  }
}

TEST_P(ShadowVolume, MeetsTheBarAgainstTracedShadows) {
  // Open sheets, both long and small, which overlap many times along each ray.
  Set set = pergola();
  set.grilles.push_back({look_at({0, 4, -6}, {1, 0, -7}, 25), 6, 0.25, 0.6});
  const Grille& grille = set.grilles.back();
  set_depth(pergola().depth_pass(scene.camera, 75, 75));
  for (const LightType type : {LightType::sun, LightType::point}) {
    light() = {.type = type, .matrix = look_at({-2, 7, -12}, {0, 0, -6}), .outside = Outside::lit};
    occlude(set);
    const auto at = [&](double x, double y) -> Vector {
      const Point point = column(grille.matrix, 3) + column(grille.matrix, 0) * x + column(grille.matrix, 1) * y;
      return {point.x, point.y, point.z};
    };
    for (int bar = -24; bar < 24; ++bar) {
      const double left = 0.25 * (bar + 0.6);
      const double right = 0.25 * (bar + 1);
      const int pieces = bar % 2 == 0 ? 1 : 40;
      for (int i = 0; i < pieces; ++i) {
        const double low = 12. * i / pieces - 6;
        const double high = low + 12. / pieces;
        triangles.insert(triangles.end(), {{at(left, low), at(right, low), at(right, high)},
                                           {at(left, low), at(left, high), at(right, high)}});
      }
    }
    light().occluders = triangles;
    const Picture got = render();
    EXPECT_TRUE(meets_bar(thinned(got.view(), 5), traced(scene, set, 5).view()));
    job.region = {21, 9, 30, 41};
    EXPECT_TRUE(same_bits(copy_of(render().view().crop(job.region)), copy_of(got.view().crop(job.region))));
    job.region = {};
  }
}

TEST_P(ShadowVolume, OfAMapMeetsTheBarWithEveryOtherControl) {
  const Set set = pergola();
  set_depth(set.depth_pass(scene.camera, 75, 75));
  const std::vector<DepthSample> samples = {{37, 37, 2, 0.25F}, {37, 37, 9, 0.75F}};
  for (const LightType type : {LightType::spot, LightType::sun}) {
    light() = {.type = type,
               .matrix = look_at({-3, 9, -9}, {0, 0, -6}, 20),
               .fov = 70,
               .width = 16,
               .edge_fade = 0.1,
               .ambient = 0.1};
    scene.medium.anisotropy = 0.6;
    light().shadow.image = shot.keep(set.shadow_map(light(), 300, 200));
    EXPECT_TRUE(meets_bar(thinned(render().view(), 5), render_reference(scene, 5).view()));

    // Half of the slats are in the map, and half are triangles.
    Scene dressed = scene;
    dressed.lights[0].cookie.image = shot.keep(paint(16, 16, 3, [](int x, int y) { return x < 5 || y > 9 ? 1 : 0.3; }));
    dressed.lights[0].reach = 20;
    dressed.medium.noise.low.strength = 0.7;
    dressed.plate.samples = samples;
    dressed.lights[0].shadow.image = shot.keep(set.shadow_map(light(), 3000, 3000));
    const Picture want = render_light(dressed, {.method = Method::march});
    std::array<Set, 2> halves;
    for (std::size_t i = 0; i < set.boxes.size(); ++i) halves.at(i % 2).boxes.push_back(set.boxes[i]);
    occlude(halves[0]);
    dressed.lights[0].occluders = triangles;
    dressed.lights[0].shadow.image = shot.keep(halves[1].shadow_map(light(), 3000, 3000));
    EXPECT_TRUE(meets_bar(render_light(dressed, settings, job).view(), want.view()));
  }
}

TEST_P(ShadowVolume, RefusesWhatItCannotHonourByName) {
  occlude(pergola());
  for (const auto& [key, member] : {std::pair("softness", &Light::softness),
                                    {"soften", &Light::soften},
                                    {"angle", &Light::angle},
                                    {"splash", &Light::splash}}) {
    light().*member = 1;
    try {
      render();
      ADD_FAILURE() << key;
    } catch (const InvalidParameter& fault) {
      EXPECT_EQ(fault.key(), std::string("light[0].") + key);
    }
    light().*member = 0;
  }
}

}  // namespace
}  // namespace tyndall::test
