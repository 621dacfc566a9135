#include "model/painter.h"

#include <fmt/format.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

#include "io/image/views.h"
#include "io/threads.h"
#include "render/viewpoint.h"

namespace tyndall::viewer {
namespace {

constexpr std::string_view kGroup = "group_";
constexpr double kPreviewSeconds = 0.035;
constexpr int kNarrowestPreview = 640;
constexpr int kWidestPlayback = 1280;

ImageView thinned(ImageView image, int stride) {
  if (image.empty()) return image;
  image.data = image.at(stride / 2, stride / 2);
  image.width /= stride;
  image.height /= stride;
  image.pixel_stride *= stride;
  image.row_stride *= stride;
  return image;
}

void simplify(Scene& scene, int stride) {
  Plate& plate = scene.plate;
  plate.samples = {};
  plate.edges = Edges::hard;
  plate.image = thinned(plate.image, stride);
  plate.depth.image = thinned(plate.depth.image, stride);
  scene.radial.matte = thinned(scene.radial.matte, stride);
  scene.radial.blur /= stride;
  const Rect window = plate.display_window;
  plate.display_window = {window.x / stride, window.y / stride, window.width / stride, window.height / stride};
}

// The maps stay as they are, so that a light comes back at once.
void silence(const Stage& stage, const Request::Render& wanted, Scene& scene) {
  const auto soloed = [&](const Stage::Lamp& lamp) { return wanted.soloed.contains(lamp.label); };
  const bool any_solo = std::ranges::any_of(stage.lamps, soloed);
  const std::vector<std::size_t>& origins = stage.shot.placed().origins;
  for (std::size_t i = 0; i < origins.size(); ++i) {
    const Stage::Lamp& lamp = stage.lamps[origins[i]];
    if (any_solo ? !soloed(lamp) : wanted.muted.contains(lamp.label)) scene.lights[i].dimmer = 0;
  }
}

template <class Value>
void fill(const MutableImageView& image, Value value) {
  io::for_each_band(image.height, [&](int first, int last) {
    for (int y = first; y < last; ++y) {
      for (int x = 0; x < image.width; ++x) {
        for (int c = 0; c < 3; ++c) image.at(x, y)[c] = value(x, y, c);
      }
    }
  });
}

void ask_for_layer(const std::string& pass, const MutableImageView& image, Layers& layers) {
  if (pass == "light") layers.light = image;
  if (pass == "haze") layers.haze = image;
  if (pass == "splash") layers.splash = image;
  if (pass == "transmittance") layers.transmittance = image;
  if (pass.starts_with(kGroup)) layers.groups[pass.substr(kGroup.size())] = image;
}

std::string name_of(const io::Transfer& transfer) {
  if (transfer.curve == io::Curve::view) return transfer.name.empty() ? "The config's view" : transfer.name;
  return transfer.curve == io::Curve::srgb ? "sRGB" : "The plate's curve";
}

}  // namespace

std::vector<std::string> passes_of(const Stage& stage) {
  const Scene& scene = stage.shot.scene();
  std::vector<std::string> passes = {"composite", "plate", "light", "haze", "splash", "transmittance"};
  if (!scene.plate.depth.image.empty()) passes.emplace_back("depth");
  std::set<std::string> groups;
  for (const Light& light : scene.lights) groups.insert(std::string(kGroup) + light.group);
  if (groups.size() > 1) passes.insert(passes.end(), groups.begin(), groups.end());
  return passes;
}

std::optional<Picture> Painter::paint(const Request& request, bool is_final, const std::atomic<bool>& cancel) {
  if (!stage_ || request.load != done_.load) load(request.load, is_final ? "" : request.moving);
  if (is_final && !done_.moving.empty() && !refine(cancel)) return {};
  const Clock::time_point start = Clock::now();
  const bool renders = !linear_ || request.render != done_.render || (is_final && !is_final_);
  // Frames that are played are kept and watched again, so they are worth waiting for.
  const bool plays = request.pace == Request::Pace::playing;
  const Rect size = stage_->shot.frame().picture();
  stride_ = std::clamp(size.width / kNarrowestPreview, 1, stride_);
  const int stride = std::min(plays ? (size.width + kWidestPlayback - 1) / kWidestPlayback : stride_, size.height);
  if (renders && !render(request.render, is_final ? std::nullopt : std::optional(stride), cancel)) return {};
  Picture picture{request, stage_, linear_, {}, {}, {}, warnings_, is_final};
  show(picture);
  done_.show = request.show;
  if (renders && !is_final && !plays) pace_previews(seconds_since(start));
  return picture;
}

void Painter::load(const Request::Load& wanted, const std::string& moving) {
  std::vector<io::Override> overrides;
  if (!moving.empty()) overrides.push_back({moving + ".shadow.resolution=512", "a preview"});
  stage_ =
      std::make_shared<Stage>(io::ShotSource(wanted.path, wanted.text, overrides), wanted.text, wanted.frame, cache_);
  done_.load = wanted;
  done_.moving = moving;
  linear_.reset();
}

// Casts in full the shadows that were coarse. That can take a second, and a hand may be back sooner.
bool Painter::refine(const std::atomic<bool>& cancel) {
  tbb::task_group group;
  const std::jthread watcher([&](const std::stop_token& stop) {
    while (!stop.stop_requested() && !cancel) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    if (cancel) group.cancel();
  });
  // Neither is kept unless it is whole.
  io::ShotCache cache = cache_;
  std::shared_ptr<const Stage> refined;
  try {
    const auto& [path, text, frame, revision] = done_.load;
    group.run_and_wait([&] { refined = std::make_shared<Stage>(io::ShotSource(path, text, {}), text, frame, cache); });
  } catch (const Error&) {
    if (!cancel) throw;
  }
  if (cancel) return false;
  cache_ = std::move(cache);
  stage_ = refined;
  done_.moving.clear();
  linear_.reset();
  return true;
}

std::shared_ptr<io::Image> Painter::spare_image(int width, int height) {
  const std::shared_ptr<io::Image> image = images_.lend();
  image->frame = io::plain_frame(width, height);
  image->channels = 3;
  image->pixels.resize(std::size_t{3} * width * height);
  return image;
}

bool Painter::render(const Request::Render& wanted, std::optional<int> stride, const std::atomic<bool>& cancel) {
  const io::Shot& shot = stage_->shot;
  Scene scene = shot.scene();
  Settings settings = shot.settings();
  silence(*stage_, wanted, scene);
  if (stride) {
    // The march takes the same integral, slowly.
    settings = {.method = settings.method == Method::march ? Method::epipolar : settings.method,
                .quality = Quality::preview};
    simplify(scene, *stride);
    small_maps_.apply(scene, stride == 1 ? 1024 : 512);
  }
  const ImageView& plate = scene.plate.image;
  const std::shared_ptr<io::Image> image = spare_image(plate.width, plate.height);
  Report report;
  if (wanted.pass == "plate") {
    fill(image->mutable_view(), [&](int x, int y, int c) { return plate.at(x, y)[c]; });
  } else if (wanted.pass == "depth" && !scene.plate.depth.image.empty()) {
    fill(image->mutable_view(), [view = Viewpoint(scene)](int x, int y, int /*channel*/) { return view.depth(x, y); });
  } else {
    Job job;
    job.cancel = &cancel;
    job.device = device_;
    job.renders = 1000;  // enough to be worth starting a GPU for
    ask_for_layer(wanted.pass, image->mutable_view(), job.layers);
    const bool is_layer = wanted.pass != "composite" && wanted.pass != "depth";
    const std::shared_ptr<io::Image> output = is_layer ? spare_image(plate.width, plate.height) : image;
    report = renderer_.render(scene, settings, output->mutable_view(), job);
    if (report.cancelled) return false;
  }
  warnings_ = shot.warnings(report);
  linear_ = image;
  done_.render = wanted;
  is_final_ = !stride;
  return true;
}

void Painter::show(Picture& picture) {
  const Request::Show& wanted = picture.request.show;
  const io::Shot& shot = stage_->shot;
  const io::OutputOptions options =
      wanted.view.empty() ? shot.output_options() : io::OutputOptions{wanted.display, wanted.view};
  const io::Transfer transfer = io::choose_transfer(io::Format::png, shot.plate().encoding, options);
  display_.configure(transfer, shot.plate().primaries);
  picture.view = name_of(transfer);
  const auto convert = [&](const ImageView& image) {
    const std::shared_ptr<Bytes> bytes = textures_.lend();
    const auto gain = static_cast<float>(std::exp2(wanted.stops));
    picture.is_final ? display_.exact(image, gain, *bytes) : display_.draft(image, gain, *bytes);
    return bytes;
  };

  std::shared_ptr<const io::Image> shown = linear_;
  if (done_.render.pass == "depth" && !shot.scene().plate.depth.image.empty()) {
    const std::shared_ptr<io::Image> shade = spare_image(linear_->width(), linear_->height());
    fill(shade->mutable_view(), [depth = linear_->view(), scale = single(stage_->typical_depth)](int x, int y, int c) {
      const float nearness = scale / (scale + depth.at(x, y)[c]);
      return nearness * nearness * nearness;
    });
    shown = shade;
  }
  picture.bytes = convert(shown->view());
  if (!wanted.with_plate) return;
  const std::string identity =
      fmt::format("{} {} {}/{}", shot.plate().version, wanted.stops, transfer.display, transfer.name);
  if (identity != plate_identity_ || picture.is_final) plate_ = convert(shot.plate().view());
  plate_identity_ = identity;
  picture.plate = plate_;
}

// A shot that is slow to preview gets fewer pixels, for as long as it is.
void Painter::pace_previews(double seconds) {
  const double finer = 1. * stride_ / std::max(stride_ - 1, 1);
  if (seconds > kPreviewSeconds && std::exchange(was_slow_, true)) return void(++stride_);
  was_slow_ = seconds > kPreviewSeconds;
  if (stride_ > 1 && seconds * finer * finer < kPreviewSeconds) --stride_;
}

}  // namespace tyndall::viewer
