// The render action.
#ifdef TYNDALL_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

#include <algorithm>
#include <cmath>
#include <limits>

#include "clips.h"
#include "host_threads.h"
#include "instance.h"
#include "io/image/color.h"
#include "io/shot.h"
#include "io/threads.h"
#include "node_shot.h"
#include "panel.h"

namespace tyndall::ofx {
namespace {

int current_card([[maybe_unused]] bool uses_gpu) {
  int card = 0;
#ifdef TYNDALL_WITH_CUDA
  if (uses_gpu) cudaGetDevice(&card);
#endif
  return card;
}

// As in a file, integers are sRGB unless the user says otherwise.
io::Curve curve_of(const Pixels& pixels, io::CurveChoice chosen) {
  const io::ColorSource source{.file = {}, .layer = {}, .transfer = chosen, .colorspace = {}};
  return source.choice().curve.value_or(pixels.is_floating() ? io::Curve::linear : io::Curve::srgb);
}

// A clip's image on its way to being a view.
struct Input {
  Pixels pixels;
  Rect window;
  Channels channels;
  io::Curve curve = io::Curve::linear;
  bool is_depth = false;
  ImageView view{};

  [[nodiscard]] bool needs_no_copy() const {
    return pixels.can_view(window) && curve == io::Curve::linear && channels.count <= pixels.channels;
  }
};

class Render {
 public:
  Render(Instance& instance, const Properties& arguments)
      : instance_(instance),
        time_(arguments.number("OfxPropTime")),
        scale_(arguments.point("OfxImageEffectPropRenderScale", 1)),
        window_(rect_of(arguments, "OfxImageEffectPropRenderWindow")),
        on_gpu_(arguments.whole("OfxImageEffectPropCudaEnabled") != 0),
        stream_(on_gpu_ ? arguments.pointer("OfxImageEffectPropCudaStream") : nullptr),
        values_(Panel(instance.effect, instance.handle).read(time_)),
        source_(instance.handle, kSource, time_),
        threads_(instance.handle) {}

  [[nodiscard]] bool uses_gpu() const { return on_gpu_ || values_.get<Choice>("render.device").index == 1; }

  // Returns what the user should hear.
  std::vector<std::string> run(Workspace& space) {
    fetch_images();
    if (window_.empty() || threads_.poll()) return {};
    if (inputs_.contains(kShadow)) allow_for_scaled_shadow();
    const Wiring wiring{inputs_.contains(kDepth), inputs_.contains(kShadow), inputs_.contains(kCookie),
                        inputs_.contains(kMatte)};
    const NodeShot node(instance_.effect, values_, wiring, time_, source_.frame_rate());
    const bool reads_depths = node.reads_depths();
    download(space, reads_depths, !node.takes_depth() && values_.has_shot_file());

    std::optional<io::Shot> shot;
    threads_.lend([&] {
      for (auto& [name, input] : inputs_) convert(input, space.converted[name]);
      lend_images(space.cache, reads_depths);
      shot.emplace(node.source(), values_.choice<Pass>("output.pass"), node.frame(), space.cache);
    });
    if (threads_.poll()) return {};
    std::vector<std::string> notes = shot->warnings(draw(space, adapted(shot->scene()), shot->settings()));
    if (node.takes_depth() && !wiring.depth)
      notes.emplace_back("with no Depth clip, all of the picture is taken for sky");
    return notes;
  }

 private:
  void fetch_images() {
    const Box picture = source_.picture(values_.get<Pair>("plate.format"));
    frame_ = {source_.pixels(source_.extent(picture), scale_), source_.pixels(picture, scale_),
              source_.pixel_aspect() * scale_.y / scale_.x};
    for (const std::string name : inputs_of(instance_.effect)) {
      const bool of_light = name == kShadow || name == kCookie;
      if (of_light && !has_own_light(instance_.effect, values_)) continue;
      const Clip clip(instance_.handle, name.c_str(), time_);
      const Box region = region_read(instance_.handle, name, values_, time_);
      const std::optional<Fetched> image = clip.fetch(&region, on_gpu_);
      if (!image && name != kSource) continue;
      const Pixels& pixels = held_.emplace_back(image.value_or(Fetched{})).pixels;
      inputs_.emplace(name, describe(name, pixels, of_light ? clip.pixels(region, scale_) : frame_.data_window));
    }
    output_ =
        held_.emplace_back(Clip(instance_.handle, kOutput, time_).fetch(nullptr, on_gpu_).value_or(Fetched{})).pixels;
    if (output_.data == nullptr && !window_.empty() && !threads_.poll())
      throw Error("the host gave no image to render into");
    if (output_.channels < 3) throw Error("the output has only alpha; choose RGBA or RGB for it");
    window_ = intersection(window_, output_.bounds);
  }

  // The host scales a shadow map as it does the picture, and not always evenly.
  void allow_for_scaled_shadow() {
    for (const char* key : {"light.softness", "light.soften"}) std::get<double>(values_.all.at(key)) *= scale_.x;
    std::get<Pair>(values_.all.at("light.film.scale"))[1] *= scale_.x / scale_.y;
  }

  [[nodiscard]] Input describe(const std::string& name, const Pixels& pixels, const Rect& window) const {
    if (name == kMask || name == kMatte) return {pixels, window, {pixels.channels == 4 ? 3 : 0}};
    if (name == kSource || name == kCookie) {
      const auto chosen = values_.choice<io::CurveChoice>(name == kSource ? "plate.transfer" : "light.cookie.transfer");
      return {pixels, window, {0, pixels.channels == 3 ? 3 : 4}, curve_of(pixels, chosen)};
    }
    const std::string table = name == kDepth ? "plate.depth" : "light.shadow";
    const bool position = values_.choice<DepthKind>(table + ".kind") == DepthKind::position;
    const int component = values_.choice<int>(table + ".component");
    if (pixels.channels == 1 ? position : !position && component >= pixels.channels) {
      throw Error("the " + name + " clip has " +
                  (position ? "only alpha, and a position needs RGB" : "no alpha; choose another component"));
    }
    const Channels channels = position ? Channels{0, 3} : Channels{pixels.channels == 1 ? 0 : component};
    return {.pixels = pixels, .window = window, .channels = channels, .is_depth = true};
  }

  // What the CPU must read or convert comes off the card, on this thread, which has the host's CUDA context.
  void download(Workspace& space, bool depths, bool source) {
    for (auto& [name, input] : inputs_) {
      const bool read = name == kMask || (name == kSource && (source || !stays_on_gpu())) || (input.is_depth && depths);
      if (!input.pixels.on_gpu || (input.needs_no_copy() && !read)) continue;
      const Pixels staged = stage_on_cpu(input.pixels, input.pixels.bounds, space.staged[name]);
      copy_with_gpu(stream_, input.pixels, staged);
      input.pixels = staged;
    }
  }

  // Whether the output can be a copy of the source that is rendered over.
  [[nodiscard]] bool stays_on_gpu() const {
    const Input& source = inputs_.at(kSource);
    return source.pixels.on_gpu && source.needs_no_copy() && source.pixels.channels == output_.channels &&
           output_.can_view(window_) && intersection(window_, frame_.data_window) == window_ && !blends();
  }

  [[nodiscard]] bool blends() const { return inputs_.contains(kMask) || values_.get<double>("output.mix") < 1; }

  static void shape(io::Image& image, const io::Frame& frame, int channels) {
    if (image.width() != frame.data_window.width || image.height() != frame.data_window.height ||
        image.channels != channels) {
      image = io::Image(frame, channels);
    }
    image.frame = frame;
  }

  static void convert(Input& input, io::Image& image) {
    if (input.needs_no_copy()) {
      input.view = input.pixels.view(input.window).read_only();
      input.view.data += input.channels.first;
      input.view.channels = input.channels.count;
      return;
    }
    shape(image, {input.window, input.window}, input.channels.count);
    const io::Conversion restore_sky = [](const MutableImageView& row) {
      std::replace(row.data, row.at(row.width, 0), io::kHalfMax, std::numeric_limits<float>::infinity());
    };
    const bool loses_sky = input.is_depth && input.pixels.sample == Sample::half;
    read_pixels(input.pixels, input.channels, loses_sky ? restore_sky : io::color_decoder({.transfer = {input.curve}}),
                image);
    input.view = image.view();
  }

  // Hosts' own labels for images cannot be trusted to change with them, so shadows are kept by the pixels themselves.
  void lend_images(io::ShotCache& cache, bool keeps_shadows) const {
    static constexpr float kSky = 0;
    const Rect& all = frame_.data_window;
    cache.lent = {{kDepth, {{&kSky, all.width, all.height, 1, 0, 0}, frame_}}};
    for (const auto& [name, input] : inputs_) {
      io::LentImage& lent = cache.lent[name] = {input.view};
      if (name == kSource || name == kDepth) lent.frame = frame_;
      if (input.is_depth && keeps_shadows) lent.digest = digest_of(input.view);
    }
  }

  [[nodiscard]] Scene adapted(Scene scene) const {
    scene.time += (time_ - std::round(time_)) / source_.frame_rate();
    scene.radial.blur *= scale_.y;
    if (inputs_.contains(kMatte)) {
      scene.radial.source = RaySource::matte;
      scene.radial.matte = inputs_.at(kMatte).view;
    }
    return scene;
  }

  Report draw(Workspace& space, const Scene& scene, const Settings& settings) {
    const Rect& all = frame_.data_window;
    const Rect region = intersection(window_, all);
    const Input& source = inputs_.at(kSource);
    Job job;
    job.pass = values_.choice<Pass>("output.pass");
    job.region = {region.x - all.x, region.y - all.y, region.width, region.height};
    job.parallel_for = [&](std::size_t count, const auto& body) { threads_.for_each(count, body); };
    job.cancel = threads_.aborted();
    job.device = uses_gpu() ? Device::cuda : Device::cpu;
    job.stream = stream_;

    Pixels output = output_;
    output.data = output_.at(window_.x, window_.y);
    output.bounds = window_;
    if (stays_on_gpu()) {
      copy_with_gpu(stream_, source.pixels, output);
      return space.renderer.render(scene, settings, output.view(all), job);
    }
    const Pixels on_cpu = on_gpu_ ? stage_on_cpu(output, window_, space.staged[kOutput]) : output;
    if (region != window_) clear_pixels(on_cpu);
    Report report;
    if (!region.empty()) {
      const bool direct = on_cpu.can_view(region) && source.curve == io::Curve::linear;
      io::Image& image = space.converted[kOutput];
      if (!direct) shape(image, {region, frame_.display_window}, output.channels);
      const MutableImageView target = (direct ? on_cpu : pixels_of(image)).view(all);
      report = space.renderer.render(scene, settings, target, job);
      if (report.cancelled) return report;
      threads_.lend([&] { finish(target.crop(job.region), job, direct ? nullptr : &on_cpu); });
    }
    if (on_gpu_) copy_with_gpu(stream_, on_cpu, output);
    return report;
  }

  // Gives the region its alpha and its blend, and writes it to any output that it is not in already. It goes a row at a
  // time, within the cache.
  void finish(const MutableImageView& picture, const Job& job, const Pixels* output) const {
    const Input& source = inputs_.at(kSource);
    const io::ColorEncoder encode = io::color_encoder({.bits = output_.sample == Sample::byte ? 8 : 16,
                                                       .floating = output_.is_floating(),
                                                       .transfer = {source.curve}});
    const Mix mix{blends(), static_cast<float>(values_.get<double>("output.mix")),
                  values_.get<bool>("output.invert_mask"), job.pass == Pass::composite};
    const ImageView mask = inputs_.contains(kMask) ? inputs_.at(kMask).view : ImageView{};
    const Rect shown = frame_.picture();
    io::for_each_band(picture.height, [&](int first, int last) {
      for (int y = first; y < last; ++y) {
        const Rect line{job.region.x, job.region.y + y, picture.width, 1};
        const MutableImageView row = io::rows_of(picture, y, y + 1);
        if (row.channels == 4) copy_alpha(source.view.crop(line), row);
        if (mix.blends) mix_row(mix, source.view.crop(line), mask.empty() ? mask : mask.crop(line), row);
        if (output == nullptr) continue;
        encode(row, line.x - shown.x, line.y - shown.y);
        write_pixels(row, *output, frame_.data_window.x + line.x, frame_.data_window.y + line.y);
      }
    });
  }

  Instance& instance_;
  double time_;
  Point scale_;
  Rect window_;
  bool on_gpu_;
  void* stream_;
  Values values_;
  Clip source_;
  HostThreads threads_;
  io::Frame frame_;
  std::list<Fetched> held_;
  std::map<std::string, Input> inputs_;
  Pixels output_;
};

}  // namespace

void render(Instance& instance, PropertySet* arguments) {
  Render action(instance, Properties(arguments));
  const int card = current_card(action.uses_gpu());
  // A host may render several frames or tiles of one node at once.
  std::list<Workspace> own;
  std::unique_lock lock(instance.mutex);
  if (const auto idle = std::ranges::find(instance.idle, card, &Workspace::card); idle != instance.idle.end())
    own.splice(own.begin(), instance.idle, idle);
  lock.unlock();
  if (own.empty()) own.emplace_back().card = card;

  const std::vector<std::string> notes = action.run(own.front());
  lock.lock();
  instance.idle.splice(instance.idle.begin(), own);
  if (std::exchange(instance.notes, notes) == notes) return;
  lock.unlock();
  for (const std::string& note : notes) post_note(instance.handle, note);
}

}  // namespace tyndall::ofx
