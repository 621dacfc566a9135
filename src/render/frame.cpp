#include "render/frame.h"

#include <algorithm>
#include <optional>
#include <set>

#include "optics/detail.h"
#include "optics/geometry.h"
#include "optics/parts.h"
#include "render/maps.h"
#include "render/preview.h"

namespace tyndall {
namespace {

bool is_black(const Float3& color) { return color.x + color.y + color.z == 0; }

MutableImageView rgb(MutableImageView image) {
  image.channels = 3;
  return image;
}

Light plain_sun() {
  Light sun;
  sun.type = LightType::sun;
  return sun;
}

// One sum over lights.
struct Gathering {
  MutableImageView light{};
  MutableImageView splash{};           // empty for none
  const std::string* group = nullptr;  // null for all
  bool by_distance = false;
};

class Frame {
 public:
  Frame(Backend& backend, const Scene& scene, const Settings& settings, const Job& job)
      : backend_(backend),
        scene_(scene),
        settings_(settings),
        job_(job),
        counters_(backend.make_counters(1 + 2 * scene.lights.size())),
        loaded_(scene.lights.size()),
        depth_{scene.plate.depth.image, camera_depth_decoder(scene)},
        air_(make_beam(scene, plain_sun())) {
    const Haze& haze = scene.haze;
    veil_ = {single(scene.look.dimming),
             single(std::min(haze.density, 1e15)),
             single(std::min(haze.distance, 1e15)),
             {single(haze.color[0]), single(haze.color[1]), single(haze.color[2])}};
    DepthImage holdout{depth_.image, depth_.decoder, counters_};
    holdout.decoder.ignored = !scene.holdout.enabled;
    if (Preview::applies(settings, depth_.image)) {
      preview_.emplace(backend, holdout, air_, job.region);
    } else {
      backend.load_depths(holdout, scene.plate.samples);
    }
  }

  void render(const MutableImageView& output) {
    const Layers& layers = job_.layers;
    const bool composite = job_.pass == Pass::composite;
    write_background(output);
    MutableImageView splash = composite ? output : MutableImageView{};
    if (!layers.splash.empty()) splash = cleared(layers.splash);

    if (layers.light.empty() && layers.depth.empty() && layers.groups.empty()) {
      gather({output, splash});
    } else {
      const MutableImageView light = cleared(layers.light.empty() ? temporary(Store::light) : layers.light);
      gather_groups(light, splash);
      add(light, output);
      if (!layers.depth.empty()) write_depth(light);
    }
    if (composite && !layers.splash.empty()) add(splash, output);
  }

  Report report() {
    const std::span<const int> counts = backend_.read_counters();
    Report report{cancelled(), static_cast<std::size_t>(counts[0]), {}};
    for (std::size_t i = 0; i < loaded_.size(); ++i) report.nan_shadows.push_back(counts[1 + 2 * i]);
    return report;
  }

 private:
  [[nodiscard]] bool cancelled() const { return job_.cancel != nullptr && job_.cancel->load(); }

  MutableImageView temporary(Store store) {
    const ImageView& size = depth_.image;
    return {backend_.reserve(store, std::size_t{3} * size.width * size.height), size.width, size.height, 3};
  }

  MutableImageView cleared(const MutableImageView& image) {
    backend_.run(Transfer{.to = rgb(image)}, job_.region);
    return rgb(image);
  }

  void add(const MutableImageView& from, const MutableImageView& to) {
    backend_.run(Transfer{.from = from.read_only(), .to = to, .adds = true}, job_.region);
  }

  void write_background(const MutableImageView& output) {
    const Layers& layers = job_.layers;
    const bool veiled = job_.pass == Pass::composite && (veil_.dimming > 0 || veil_.haze_density > 0);
    if (!veiled)
      backend_.run(Transfer{job_.pass == Pass::composite ? scene_.plate.image : ImageView{}, output}, job_.region);
    if (!veiled && layers.haze.empty() && layers.transmittance.empty()) return;
    backend_.run(Background{air_, veil_, depth_, scene_.plate.image, veiled ? output : MutableImageView{}, layers.haze,
                            layers.transmittance},
                 job_.region);
  }

  void gather_groups(const MutableImageView& light, const MutableImageView& splash) {
    const auto& groups = job_.layers.groups;
    if (groups.empty()) return gather({light, splash});
    for (const auto& [name, layer] : groups) {
      gather({cleared(layer), splash, &name});
      add(layer, light);
    }
    std::set<std::string> others;
    for (const Light& source : scene_.lights) {
      if (!groups.contains(source.group) && others.insert(source.group).second) gather({light, splash, &source.group});
    }
  }

  void write_depth(const MutableImageView& light) {
    const MutableImageView moment = cleared(temporary(Store::moment));
    gather({.light = moment, .by_distance = true});
    backend_.run(MeanDepth{air_.view, light.read_only(), moment.read_only(), job_.layers.depth}, job_.region);
  }

  void gather(const Gathering& gathering) {
    if (preview_) preview_->clear();
    for (std::size_t i = 0; i < scene_.lights.size() && !cancelled(); ++i) {
      if (gathering.group == nullptr || scene_.lights[i].group == *gathering.group) add_light(i, gathering);
    }
    if (preview_) preview_->add_to(gathering.light);
  }

  void add_light(std::size_t index, const Gathering& gathering) {
    const Light& light = scene_.lights[index];
    Beam whole = make_beam(scene_, light);
    if (gathering.splash.empty()) whole.splash = {};
    if (is_black(whole.power) && is_black(whole.splash)) return;
    load_shadow(backend_, light, loaded_[index] ? nullptr : counters_ + 1 + 2 * index, whole);
    load_cookie(backend_, light.cookie, counters_, 2 + 2 * index, whole);
    loaded_[index] = true;

    for (Beam& beam : parts_of(whole, light)) {
      if (!is_black(beam.splash)) backend_.run(Splash{beam, veil_, depth_, gathering.splash}, job_.region);
      if (is_black(beam.power)) continue;
      if (gathering.by_distance) beam.shaping.active = beam.shaping.by_distance = true;
      if (preview_) {
        preview_->add_beam(beam, settings_);
      } else {
        beam.detail = make_detail(beam, 1);
        backend_.add_beam(beam, settings_, gathering.light, job_.region);
      }
    }
  }

  Backend& backend_;
  const Scene& scene_;
  const Settings& settings_;
  const Job& job_;
  int* counters_;  // of the depth pass's NaNs; then for each light, of its shadow's NaNs and its cookie's colours
  std::vector<bool> loaded_;
  DepthImage depth_;
  Beam air_;  // of no light: the view and the air alone
  Veil veil_;
  std::optional<Preview> preview_;
};

}  // namespace

Report render_frame(Backend& backend, const Scene& scene, const Settings& settings, const MutableImageView& output,
                    const Job& job) {
  Frame frame(backend, scene, settings, job);
  frame.render(rgb(output));
  return frame.report();
}

}  // namespace tyndall
