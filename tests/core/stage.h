// A fixture for the controls: a few lights that reach every path through a method, and the layers.
#pragma once

#include "fixture.h"

namespace tyndall::test {

// variants(), less the reference.
std::vector<Variant> fast_variants();
// The epipolar method's alone.
std::vector<Variant> slice_variants();

double mean(const Picture& picture);
Picture copy_of(const ImageView& image);
testing::AssertionResult is_within_rms(const ImageView& got, const ImageView& want, double per_cent);

// An output with every layer. All start at -1.
struct Layered {
  Picture output, light, haze, splash, transmittance, depth;
  std::map<std::string, Picture> groups;
};

Layered render_layers(const Scene& scene, const Settings& settings, Job job,
                      const std::vector<std::string>& groups = {});

class Stage : public EveryMethod {
 protected:
  // Bars 4 units from the light.
  DepthMap bars();
  void set_plate(float value, int channels = 3);
  Layered layers(const std::vector<std::string>& groups = {}) { return render_layers(scene, settings, job, groups); }

  // thinned(render(), stride). Methods that treat each ray alone render no others.
  Picture render_thinned();

  // These call `check` with a light up to the left, first with no map and then behind bars(). They undo its changes.
  void with_each_spot(const std::function<void()>& check);
  void with_each_side_sun(const std::function<void()>& check);
  void with_each_light(const std::function<void()>& check);

  // After `change` the render meets the bar against the quadrature, where before it was far from it.
  void expect_control(const std::function<void()>& change);

  int stride = 5;

 private:
  void with_each_map(LightType type, const std::function<void()>& check);
};

}  // namespace tyndall::test

#define TYNDALL_SUITE_OF_FAST_METHODS(Suite, Fixture) \
  class Suite : public Fixture {};                    \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(fast_variants()), testing::PrintToStringParamName())

#define TYNDALL_SUITE_OF_SLICES(Suite, Fixture) \
  class Suite : public Fixture {};              \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(slice_variants()), testing::PrintToStringParamName())
