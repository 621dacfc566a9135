#include "render/radial.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "methods/radial/passes.h"
#include "optics/frustum.h"
#include "render/images.h"
#include "scene/radial_inputs.h"

namespace tyndall {
namespace {

// Counters before the survey's records, which this many keep aligned. The first is of NaN depths.
constexpr int kCounters = 4;
constexpr int kSurveyCells = 96;  // along the frame's longer side

Canvas shrunk(const Canvas& canvas, int factor) {
  return {nullptr, (canvas.width + factor - 1) / factor, (canvas.height + factor - 1) / factor};
}

// The middle of the brightest patch of a survey, in its cells. Broad light beats a glint, and two lamps do not average.
Pair brightest_place(const Canvas& survey, std::span<const int> records) {
  const int pitch = survey.width + 2;
  std::vector<double> levels(records.size() / 4);
  for (std::size_t i = 0; i < records.size(); ++i) levels[i / 4] += i % 4 < 3 ? std::bit_cast<float>(records[i]) : 0;
  std::vector<double> glow = levels;
  for (int round = 0; round < 4; ++round) {
    const std::vector<double> last = glow;
    const int stride = round % 2 == 0 ? 1 : pitch;
    for (int y = 1; y <= survey.height; ++y) {
      for (int i = y * pitch + 1; i <= y * pitch + survey.width; ++i) glow[i] += last[i - stride] + last[i + stride];
    }
  }
  std::vector<int> patch = {static_cast<int>(std::ranges::max_element(glow) - glow.begin())};
  const double peak = std::exchange(glow[patch[0]], 0);
  if (peak == 0) return {(survey.width - 1) / 2., (survey.height - 1) / 2.};
  Double3 sum{};
  for (std::size_t next = 0; next < patch.size(); ++next) {
    const auto [y, x] = std::div(patch[next], pitch);
    sum = sum + Double3{x - 1., y - 1., 1} * (levels[patch[next]] + 1e-9 * peak);
    for (const int beside : {patch[next] - 1, patch[next] + 1, patch[next] - pitch, patch[next] + pitch}) {
      if (std::exchange(glow[beside], 0) > 0.8 * peak) patch.push_back(beside);
    }
  }
  return {sum.x / sum.z, sum.y / sum.z};
}

class RadialFrame {
 public:
  RadialFrame(Backend& backend, const Scene& scene, const Job& job)
      : backend_(backend),
        scene_(scene),
        radial_(scene.radial),
        job_(job),
        frame_{nullptr, scene.plate.image.width, scene.plate.image.height},
        window_(scene.plate.display_window.empty() ? Rect{0, 0, frame_.width, frame_.height}
                                                   : scene.plate.display_window),
        focus_{pixel_at(radial_.center), radial_.density} {
    // Kernels index floats with 32 bits.
    if (frame_.floats() > std::numeric_limits<int>::max())
      throw InvalidParameter("plate.image", "is too large for rays; reduce it to 500 million pixels");
    frame_.records = backend.reserve(Store::occlusion, frame_.floats());
    const double angle = radial_.angle * kRadians;
    if (radial_.origin == RayOrigin::direction) make_parallel(std::cos(angle), std::sin(angle));
    if (radial_.origin == RayOrigin::light) follow(*light_of_rays(scene));
  }

  Report render(const Settings& settings, const MutableImageView& output) {
    occlude();
    const int factor = radial_.downsample * (settings.quality == Quality::preview ? 2 : 1);
    Canvas picture = frame_;
    Focus focus = focus_;
    if (factor > 1) {
      picture = shrunk(frame_, factor);
      picture.records = backend_.reserve(Store::small_occlusion, picture.floats());
      run(Shrink{frame_, picture, factor}, picture.bordered());
      for (double& part : focus.center) part = (part + 0.5) / factor - 0.5;
    }
    RaySum sum = plan_sum(radial_, focus, picture, settings.quality == Quality::reference);
    if (sum.fan_count > 0) scan(sum);
    blend(sum, factor, output);
    const int nans = backend_.read_counters()[0];
    return {cancelled(), static_cast<std::size_t>(nans), std::vector<std::size_t>(scene_.lights.size())};
  }

 private:
  [[nodiscard]] bool cancelled() const { return job_.cancel != nullptr && job_.cancel->load(); }

  // Rays that are sampled one by one take long, so they go in bands, between which the render can be cancelled.
  void run(const decltype(RadialPass::step)& step, const Rect& grid, int taps = 1) {
    const RadialPass pass{step};
    const int rows = taps > RaySum::kShort ? 64 : grid.height;
    for (int y = 0; y < grid.height && !cancelled(); y += rows) {
      if (job_.progress) job_.progress(1. * y / grid.height);
      backend_.run(&pass, {grid.x, grid.y + y, grid.width, std::min(rows, grid.height - y)});
    }
  }

  [[nodiscard]] Pair pixel_at(Pair share) const {
    return {window_.x + share[0] * window_.width - 0.5, window_.y + share[1] * window_.height - 0.5};
  }

  [[nodiscard]] RayCenter center() const {
    return {single(focus_.center[0]), single(focus_.center[1]), single(scene_.plate.pixel_aspect)};
  }

  // They travel `right` and `up`, which make a vector no longer than 1.
  void make_parallel(double right, double up) {
    constexpr double kLengths = 1e7;  // to the centre
    const double distance = kLengths * radial_.length * window_.width;
    const Pair middle = pixel_at({0.5, 0.5});
    focus_ = {{middle[0] - right * distance, middle[1] + up * distance * scene_.plate.pixel_aspect},
              radial_.density / kLengths};
    heading_ = std::atan2(up, right);
  }

  void follow(const Light& light) {
    const Frustum camera(scene_.camera, scene_.plate.pixel_aspect * window_.width / window_.height);
    const Pose& eye = camera.pose;
    const Pose lamp(light.matrix);
    const bool sun = light.type == LightType::sun;
    if (sun && camera.parallel) {
      const Double3 travel = camera.place_of(eye.position + lamp.forward) - camera.place_of(eye.position);
      const double half_width = length(camera.window.right);
      return make_parallel(travel.x * half_width,
                           travel.y * half_width * window_.height / window_.width / scene_.plate.pixel_aspect);
    }
    const Double3 toward = sun ? lamp.forward * -1 : lamp.position - eye.position;
    // The rays fade over the last 15 degrees before the camera's plane, where the centre runs off to infinity.
    const double ahead = std::clamp(4 * dot(toward, eye.forward) / std::max(length(toward), 1e-30), 0., 1.);
    fade_ = ahead > 1e-4 ? smoothstep(ahead) : 0;
    if (fade_ == 0) return;
    const Double3 place = camera.place_of(eye.position + toward);
    focus_.center = pixel_at({(1 + place.x) / 2, (1 - place.y) / 2});
  }

  void occlude() {
    const int cell = (std::max(frame_.width, frame_.height) + kSurveyCells - 1) / kSurveyCells;
    Canvas survey = shrunk(frame_, cell);
    const bool searches = radial_.origin == RayOrigin::brightest;
    int* const counters = backend_.make_counters(kCounters + (searches ? survey.floats() : 0));

    const RaySource source = source_of_rays(scene_);
    ImageView matte = source == RaySource::matte ? radial_.matte : scene_.plate.image;
    if (matte.channels == 4) matte.data += 3;
    Occlude pass{scene_.plate.image,
                 matte,
                 source == RaySource::sky ? DepthImage{scene_.plate.depth.image, camera_depth_decoder(scene_), counters}
                                          : DepthImage{},
                 source,
                 radial_.invert,
                 single(radial_.threshold.value_or(source == RaySource::sky ? 0 : 0.6)),
                 single(std::min<double>(radial_.sky_distance, kSkyDepth)),
                 single(radial_.brightness),
                 single(radial_.contrast),
                 frame_};
    const double disc = heading_ ? 0 : radial_.disc.radius * window_.width;
    if (searches) {
      // The search sees the source whatever its brightness, and no disc.
      Occlude plain = pass;
      if (disc > 0) plain.brightness = 1;
      run(plain, frame_.bordered());
      // Counters are what a back end can hand back.
      survey.records = reinterpret_cast<float*>(counters + kCounters);
      run(Shrink{frame_, survey, cell}, survey.bordered());
      focus_.center = brightest_place(survey, backend_.read_counters().subspan(kCounters));
      for (double& part : focus_.center) part = (part + 0.5) * cell - 0.5;
      if (disc == 0) return;
      pass.depth.nans = nullptr;
    }
    pass.center = center();
    pass.disc_radius = single(disc);
    pass.disc_brightness = single(radial_.disc.brightness);
    run(pass, frame_.bordered());
  }

  void scan(RaySum& sum) {
    std::vector<std::pair<float**, std::size_t>> parts;
    std::size_t floats = 0;
    const auto set_aside = [&](float*& part, std::size_t size) {
      if (size > std::numeric_limits<int>::max())
        throw InvalidParameter("rays.downsample", "is too small for a picture of this size; raise it");
      parts.emplace_back(&part, floats);
      floats += (size + 63) / 64 * 64;
    };
    int steps = 0;
    int bundles = 0;
    for (Fan& fan : std::span(sum.fans, sum.fan_count)) {
      const std::size_t row = std::size_t{4} * fan.pitch();
      set_aside(fan.heads, row * (fan.last + 1));
      set_aside(fan.tails, row * fan.tail_steps);
      set_aside(fan.means, row * fan.blocks * RaySum::kTerms);
      set_aside(fan.rates, RaySum::kTerms * fan.blocks * (Fan::kBlock + 1));
      steps = std::max(steps, fan.blocks * Fan::kBlock);
      bundles += fan.rays / Fan::kBundle;
    }
    float* const memory = backend_.reserve(Store::fans, floats);
    for (const auto& [part, offset] : parts) *part = memory + offset;

    run(RateSteps{sum}, {0, 0, steps, sum.fan_count * RaySum::kTerms});
    run(ScanFans{sum}, {0, 0, steps, bundles});
  }

  Canvas sum_and_blur(const RaySum& sum, double sigma) {
    Canvas summed = sum.picture;
    summed.records = backend_.reserve(Store::ray_sums, summed.floats());
    run(SumRays{sum, summed}, summed.bordered(), sum.taps.count);
    if (single(sigma) > 0) {
      // The occlusion image has done its work.
      run(BlurRays{summed, sum.picture, false, single(sigma)}, summed.bordered());
      run(BlurRays{sum.picture, summed, true, single(sigma)}, summed.bordered());
    }
    return summed;
  }

  [[nodiscard]] Streaks streaks() const {
    const Shimmer& shimmer = radial_.shimmer;
    // A streak is a bright cell of noise and a dark one.
    Streaks made{single(shimmer.strength), single(2 * shimmer.streaks / (heading_ ? window_.width : 360 * kRadians)),
                 heading_.has_value()};
    made.normal[0] = single(std::sin(heading_.value_or(0)));
    made.normal[1] = single(std::cos(heading_.value_or(0)) / scene_.plate.pixel_aspect);
    const double age = std::remainder(scene_.time * shimmer.speed, 0x1p30);
    made.lattice = {{}, {1000, 2000, 3000 + static_cast<int>(std::floor(age))}, 0x61C88647};
    made.age = single(age - std::floor(age));
    return made;
  }

  void blend(const RaySum& sum, int factor, const MutableImageView& output) {
    const Layers& layers = job_.layers;
    const Light* const light = radial_.origin == RayOrigin::light ? light_of_rays(scene_) : nullptr;
    const auto group = layers.groups.find(light != nullptr ? light->group : Light().group);
    for_each_layer(layers, [&](MutableImageView layer, int channels) {
      layer.channels = channels;
      if (layer.data != layers.light.data) backend_.run(Transfer{.to = layer}, job_.region);
    });
    const bool apart = factor > 1 || radial_.blur > 0;
    run(AddRays{sum, apart ? sum_and_blur(sum, radial_.blur / factor) : Canvas{}, factor, center(), streaks(),
                single(to_double3(radial_.tint) * (fade_ * radial_.exposure * total_weight(radial_))),
                single(fade_ * radial_.dark), job_.pass == Pass::composite ? scene_.plate.image : ImageView{}, output,
                layers.light, group == layers.groups.end() ? MutableImageView{} : group->second, layers.transmittance},
        job_.region, apart ? 1 : sum.taps.count);
  }

  Backend& backend_;
  const Scene& scene_;
  const Radial& radial_;
  const Job& job_;
  Canvas frame_;  // the occlusion image
  Rect window_;
  Focus focus_;
  std::optional<double> heading_;  // of parallel rays, in radians
  double fade_ = 1;
};

}  // namespace

Report render_radial(Backend& backend, const Scene& scene, const Settings& settings, const MutableImageView& output,
                     const Job& job) {
  return RadialFrame(backend, scene, job).render(settings, output);
}

}  // namespace tyndall
