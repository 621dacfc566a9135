#include "fixture.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numbers>

namespace tyndall::test {
namespace {

testing::AssertionResult compare(const Picture& got, const Picture& want, const std::function<bool(float, float)>& ok) {
  if (got.width != want.width || got.height != want.height || got.channels != want.channels) {
    return testing::AssertionFailure() << "the pictures differ in size";
  }
  std::size_t count = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < got.values.size(); ++i) {
    if (!ok(got.values[i], want.values[i]) && count++ == 0) first = i;
  }
  if (count == 0) return testing::AssertionSuccess();
  const std::size_t pixel = first / got.channels;
  return testing::AssertionFailure() << count << " values are wrong; the first, at " << pixel % got.width << ", "
                                     << pixel / got.width << ", is " << got.values[first] << " for "
                                     << want.values[first];
}

bool within(double got, double want, double tolerance) { return std::abs(got - want) <= tolerance * want; }

}  // namespace

Job Variant::job() const {
  Job job;
  job.pass = Pass::light;
  job.device = target == "cuda" ? Device::cuda : Device::cpu;
  if (job.device == Device::cpu) job.vector_target = target;
  return job;
}

const std::string& gpu_absence() {
  static const std::string reason = []() -> std::string {
    try {
      const GpuImage probe(1, 1, 1);
      return {};
    } catch (const GpuError& error) {
      return error.what();
    }
  }();
  return reason;
}

std::vector<Variant> variants() {
  std::vector<std::string> targets = vector_targets();
  if (gpu_absence().empty()) targets.emplace_back("cuda");
  std::vector<Variant> all;
  for (const std::string& target : targets) {
    for (const NamedSettings& method : kMethods) all.push_back({target, method});
  }
  return all;
}

std::ostream& operator<<(std::ostream& out, const Variant& variant) {
  return out << variant.method.name << '_' << variant.target;
}

Shot base_shot() {
  Shot shot;
  Scene& scene = shot.scene;
  scene.plate.depth.image = shot.keep({kSide, kSide, 1, 10});
  scene.camera = {.focal = 18, .aperture = 36};
  scene.medium = {.extinction = 0.1, .far = 1000};
  Light& sun = scene.lights.emplace_back();
  sun.type = LightType::sun;
  sun.matrix = look_at({0, 1, 0}, {});
  return shot;
}

double gathered(double length) { return -std::expm1(-0.1 * length) / (4 * std::numbers::pi); }

Point pixel_ray(const Scene& scene, int x, int y) {
  const Plate& plate = scene.plate;
  const Rect whole{0, 0, plate.depth.image.width, plate.depth.image.height};
  const Rect film = plate.display_window.empty() ? whole : plate.display_window;
  const double pitch = scene.camera.aperture / scene.camera.focal / film.width;
  return {(x + 0.5 - film.x - film.width / 2.) * pitch,
          (film.y + film.height / 2. - y - 0.5) * pitch / plate.pixel_aspect, -1};
}

Picture paint(int width, int height, int channels, const PixelFunction& value) {
  Picture picture(width, height, channels);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) std::fill_n(&picture.at(x, y), channels, static_cast<float>(value(x, y)));
  }
  return picture;
}

testing::AssertionResult is_close(double got, double want, double tolerance) {
  return testing::AssertionResult(within(got, want, tolerance)) << got << " for " << want;
}

testing::AssertionResult is_close(const Picture& got, const Picture& want, double tolerance) {
  return compare(got, want, [&](float a, float b) { return within(a, b, tolerance); });
}

testing::AssertionResult meets_bar(const ImageView& got, const ImageView& want) {
  if (got.width != want.width || got.height != want.height) {
    return testing::AssertionFailure() << "the pictures differ in size";
  }
  if (score(Picture(want.width, want.height, 3).view(), want).rms == 0) {
    return testing::AssertionFailure() << "the picture wanted is black";
  }
  const Score error = score(got, want);
  return testing::AssertionResult(error.meets_bar()) << "rms " << error.rms << " %, p99.9 " << error.tail << " %";
}

testing::AssertionResult same_bits(const Picture& got, const Picture& want) {
  return compare(got, want,
                 [](float a, float b) { return std::bit_cast<std::uint32_t>(a) == std::bit_cast<std::uint32_t>(b); });
}

testing::AssertionResult is_finite_and_not_negative(const Picture& picture) {
  if (is_sane(picture)) return testing::AssertionSuccess();  // much sooner than what names a bad pixel
  return compare(picture, {picture.width, picture.height, picture.channels},
                 [](float value, float least) { return std::isfinite(value) && value >= least; });
}

Picture EveryMethod::render() {
  Picture output(scene.plate.depth.image.width, scene.plate.depth.image.height, 3, -1);
  report = Renderer().render(scene, settings, output.mutable_view(), job);
  return output;
}

Light& EveryMethod::set_spot(Point from, Point to, double fov) {
  scene.lights.assign(1, {});
  light().matrix = look_at(from, to);
  light().fov = fov;
  light().intensity = 100;
  return light();
}

void EveryMethod::with_each_sun(Point toward, const std::function<void()>& check) {
  const Point eye = column(scene.camera.matrix, 3);
  const double reach = 1.1 * scene.medium.far;
  scene.lights.assign(1, {});
  light().type = LightType::sun;
  light().matrix = look_at(eye + unit(toward) * reach, eye);
  light().width = 2 * reach;
  for (const bool mapped : {false, true}) {
    SCOPED_TRACE(mapped ? "a sun with a map" : "a sun with no map");
    if (mapped) light().shadow = open_sky();
    check();
  }
}

}  // namespace tyndall::test
