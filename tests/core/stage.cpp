#include "stage.h"

#include <algorithm>
#include <numeric>

#include "quadrature.h"

namespace tyndall::test {

std::vector<Variant> fast_variants() {
  std::vector<Variant> fast;
  for (const Variant& variant : variants()) {
    if (variant.method.settings.quality != Quality::reference) fast.push_back(variant);
  }
  return fast;
}

std::vector<Variant> slice_variants() {
  std::vector<Variant> all = fast_variants();
  std::erase_if(all, [](const Variant& variant) { return variant.method.settings.method != Method::epipolar; });
  return all;
}

double mean(const Picture& picture) {
  return std::accumulate(picture.values.begin(), picture.values.end(), 0.) / static_cast<double>(picture.values.size());
}

Picture copy_of(const ImageView& image) {
  Picture copy(image.width, image.height, image.channels);
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) std::copy_n(image.at(x, y), image.channels, &copy.at(x, y));
  }
  return copy;
}

testing::AssertionResult is_within_rms(const ImageView& got, const ImageView& want, double per_cent) {
  if (mean(copy_of(want)) == 0) return testing::AssertionFailure() << "the picture wanted is black";
  const Score error = score(got, want);
  return testing::AssertionResult(error.rms <= per_cent) << "rms " << error.rms << " %, p99.9 " << error.tail << " %";
}

Layered render_layers(const Scene& scene, const Settings& settings, Job job, const std::vector<std::string>& groups) {
  const ImageView& size = scene.plate.depth.image;
  const Picture blank(size.width, size.height, 3, -1);
  Layered all{blank, blank, blank, blank, blank, {size.width, size.height, 1, -1}, {}};
  job.layers = {all.light.mutable_view(),         all.haze.mutable_view(),  all.splash.mutable_view(),
                all.transmittance.mutable_view(), all.depth.mutable_view(), {}};
  for (const std::string& name : groups) job.layers.groups[name] = (all.groups[name] = blank).mutable_view();
  Renderer().render(scene, settings, all.output.mutable_view(), job);
  return all;
}

DepthMap Stage::bars() {
  return {shot.keep(paint(61, 61, 1, [](int x, int) { return x / 7 % 2 == 0 ? 0 : 4; }))};
}

void Stage::set_plate(float value, int channels) {
  scene.plate.image = shot.keep({scene.plate.depth.image.width, scene.plate.depth.image.height, channels, value});
  job.pass = Pass::composite;
}

Picture Stage::render_thinned() {
  if (settings.method == Method::epipolar && !is_reference()) return copy_of(thinned(render().view(), stride));
  Scene sparse = scene;
  sparse.plate.depth.image = thinned(scene.plate.depth.image, stride);
  return render_light(sparse, settings, job);
}

void Stage::with_each_map(LightType type, const std::function<void()>& check) {
  SCOPED_TRACE(type == LightType::sun ? "a sun" : "a spot");
  const Scene before = scene;
  for (const bool mapped : {false, true}) {
    SCOPED_TRACE(mapped ? "behind bars" : "with no map");
    set_spot({-5, 4, -7}, {1, -1, -5}, 60).type = type;
    light().width = 8;
    if (mapped) light().shadow = bars();
    check();
    scene = before;
  }
}

void Stage::with_each_spot(const std::function<void()>& check) { with_each_map(LightType::spot, check); }

void Stage::with_each_side_sun(const std::function<void()>& check) { with_each_map(LightType::sun, check); }

void Stage::with_each_light(const std::function<void()>& check) {
  with_each_spot(check);
  with_each_side_sun(check);
}

void Stage::expect_control(const std::function<void()>& change) {
  const Picture before = render_thinned();
  change();
  const Picture want = integrate(scene, stride);
  EXPECT_GT(score(before.view(), want.view()).rms, 4 * Score::kRmsBar) << "the change is too slight to show anything";
  const Picture got = render_thinned();
  EXPECT_TRUE(is_finite_and_not_negative(got));
  EXPECT_TRUE(meets_bar(got.view(), want.view()));
}

}  // namespace tyndall::test
