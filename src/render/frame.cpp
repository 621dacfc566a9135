#include "render/frame.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "optics/detail.h"
#include "optics/geometry.h"
#include "optics/parts.h"
#include "render/arguments.h"
#include "render/billboards.h"
#include "render/crew.h"
#include "render/edges.h"
#include "render/glitter.h"
#include "render/maps.h"
#include "render/preview.h"
#include "render/radial.h"
#include "render/rays.h"
#include "render/shadow_volumes.h"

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
  bool cover = false;  // in place of light, the share of the background that billboards hide
};

// A source, and what is known of it before its maps are loaded.
struct Emitter {
  Source source;
  std::size_t light = 0;  // that it is part of
  Beam beam;
  bool loaded = false;
};

// Billboards need no air.
std::vector<Emitter> emitters_of(const Scene& scene, bool billboards) {
  std::vector<Emitter> emitters;
  for (std::size_t i = 0; i < scene.lights.size(); ++i) {
    for (const Source& source : sources_of(scene.lights[i])) {
      const Beam beam = make_beam(scene, source.light);
      if (billboards || !is_black(beam.power) || !is_black(beam.splash)) emitters.push_back({source, i, beam});
    }
  }
  return emitters;
}

// Places among the counters, after that of the depth pass's NaNs.
constexpr std::size_t kEdgeCounters = 1;
std::size_t shadow_nans(std::size_t emitter) { return kEdgeCounters + SurveyDepth::counts + 3 * emitter; }
std::size_t surveyed(std::size_t emitter) { return shadow_nans(emitter) + 1; }

class Frame {
 public:
  Frame(Backend& backend, const Scene& scene, const Settings& settings, const Job& job)
      : backend_(backend),
        scene_(scene),
        settings_(settings),
        job_(job),
        worley_(make_worley(backend, scene.dust)),
        billboards_(settings.method == Method::billboard ? std::optional(BillboardSet(backend, scene, worley_))
                                                         : std::nullopt),
        emitters_(emitters_of(scene, billboards_.has_value())),
        counters_(backend.make_counters(shadow_nans(emitters_.size()))),
        depth_{scene.plate.depth.image, camera_depth_decoder(scene)},
        air_(make_beam(scene, plain_sun())),
        lit_(job.region) {
    const Haze& haze = scene.haze;
    veil_ = {single(scene.look.dimming),
             single(std::min(haze.density, 1e15)),
             single(std::min(haze.distance, 1e15)),
             {single(haze.color[0]), single(haze.color[1]), single(haze.color[2])}};
    survey();

    // No surface beyond this changes the light.
    const DepthScale scale{air_.air.far + air_.holdout_softness, std::min(1 / air_.air.extinction, 1e15F)};
    const Plate& plate = scene.plate;
    // Samples give their own coverage.
    if (job.pass == Pass::composite && plate.edges == Edges::smooth &&
        (plate.samples.empty() || !plate.all_edges_sampled)) {
      edges_ =
          find_edges(backend, plate.image, depth_, scale, job.region, veil_.dimming > 0, counters_ + kEdgeCounters);
      lit_ = grown(job.region, EdgeMaps::kReach, plate.image);
    }

    if (scene.bloom.strength > 0) lit_ = {0, 0, depth_.image.width, depth_.image.height};

    const DepthImage holdout = holdout_depth(scene, counters_);
    if (billboards_) light_billboards(*billboards_);
    if (!billboards_ && Preview::applies(settings, plate)) {
      preview_.emplace(backend, holdout, air_.view, scale, lit_);
      return;
    }
    rays_ = load_rays(backend, Store::rays, holdout, plate.samples, scale.far);
    if (edges_.blends != nullptr && rays_.sample_count > 0)
      backend.run(KeepSampled{edges_, rays_.samples}, {0, 0, rays_.sample_count, 1});
  }

  void render(const MutableImageView& output) {
    const Layers& layers = job_.layers;
    const bool composite = job_.pass == Pass::composite;
    backend_.progress = {job_.progress, emitters_.size() * (layers.depth.empty() ? 1 : 2)};
    write_background(output);
    if (billboards_ && scene_.billboards.blend == Blend::alpha) cover_background(output);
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
    Report report{cancelled(), static_cast<std::size_t>(counts[0]), std::vector<std::size_t>(scene_.lights.size())};
    for (std::size_t i = 0; i < emitters_.size(); ++i) report.nan_shadows[emitters_[i].light] += counts[shadow_nans(i)];
    return report;
  }

 private:
  [[nodiscard]] bool cancelled() const { return job_.cancel != nullptr && job_.cancel->load(); }

  // All are surveyed at once, and first, so that a GPU is waited for once, with little to finish.
  void survey() {
    for (std::size_t i = 0; i < emitters_.size(); ++i) {
      survey_maps(backend_, emitters_[i].source.light, emitters_[i].beam, counters_ + surveyed(i));
    }
    const std::span<const int> counts = backend_.read_counters();
    for (std::size_t i = 0; i < emitters_.size(); ++i) read_survey(counts.subspan(surveyed(i)), emitters_[i].beam);
  }

  // They take the place of each beam in the air, and leave its splash.
  void light_billboards(BillboardSet& billboards) {
    for (std::size_t i = 0; i < emitters_.size() && !cancelled(); ++i) {
      Emitter& emitter = emitters_[i];
      emitter.loaded = billboards.light(emitter.light, emitter.source, emitter.beam, counters_ + shadow_nans(i));
      emitter.beam.power = {};
    }
  }

  void cover_background(const MutableImageView& output) {
    const std::array covered = {job_.pass == Pass::composite ? output : MutableImageView{}, job_.layers.haze,
                                job_.layers.transmittance};
    if (std::ranges::all_of(covered, &MutableImageView::empty)) return;
    const MutableImageView cover = cleared(temporary(Store::cover));
    gather({.light = cover, .cover = true});
    for (const MutableImageView& image : covered) {
      if (!image.empty()) hide_share(backend_, cover.read_only(), image, job_.region);
    }
  }

  // One of several images in a store.
  [[nodiscard]] MutableImageView temporary(Store store, int index = 0, int count = 1) const {
    const ImageView& size = depth_.image;
    const std::size_t floats = std::size_t{3} * size.width * size.height;
    return {backend_.reserve(store, count * floats) + index * floats, size.width, size.height, 3};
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
    const Background background{air_,
                                veil_,
                                depth_,
                                scene_.plate.image,
                                veiled ? output : MutableImageView{},
                                layers.haze,
                                layers.transmittance,
                                edges_};
    backend_.run(background, job_.region);
    if (rays_.sample_count == 0) return;
    backend_.run(SampledBackground{background, rays_.samples, rays_.sample_count, job_.region},
                 {0, 0, rays_.sample_count, 1});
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

  // Light on an edge, and bloom, come from the pixels beside, so light is gathered apart and then blended in.
  void gather(const Gathering& gathering) {
    const bool blooms = scene_.bloom.strength > 0 && !gathering.cover;
    if (edges_.blends == nullptr && !blooms) return gather_unblended(gathering);
    const bool splashes =
        !gathering.splash.empty() && std::ranges::any_of(scene_.lights, std::identity(), &Light::splash);
    const int count = splashes && (blooms || gathering.splash.data != gathering.light.data) ? 2 : 1;
    const std::array images = {temporary(Store::unblended, 0, count), temporary(Store::unblended, count - 1, count)};
    for (int i = 0; i < count; ++i) backend_.run(Transfer{.to = images.at(i)}, lit_);
    gather_unblended({images[0], splashes ? images[1] : MutableImageView{}, gathering.group, gathering.by_distance,
                      gathering.cover});
    for (int i = 0; i < count; ++i) {
      const MutableImageView& to = i == 0 ? gathering.light : gathering.splash;
      if (edges_.blends == nullptr) {
        add(images.at(i), to);
      } else {
        backend_.run(BlendEdges{edges_, images.at(i).read_only(), to}, job_.region);
      }
    }
    if (blooms) add_bloom(backend_, scene_, images[0].read_only(), gathering.light, job_.region);
  }

  void gather_unblended(const Gathering& gathering) {
    if (billboards_ && !cancelled()) {
      const Drawn drawn = gathering.by_distance ? Drawn::moment : Drawn::light;
      billboards_->draw(gathering.cover ? Drawn::cover : drawn, gathering.group, gathering.light, lit_);
    }
    if (billboards_ && gathering.splash.empty()) return;
    std::vector<std::size_t> chosen;
    for (std::size_t i = 0; i < emitters_.size(); ++i) {
      if (gathering.group == nullptr || emitters_[i].source.light.group == *gathering.group) chosen.push_back(i);
    }
    // Shadow volumes use the threads themselves, and the caller's may not nest.
    const std::size_t crew = settings_.method == Method::shadow_volume
                                 ? 1
                                 : backend_.crew_for(depth_.image.width * depth_.image.height + rays_.sample_count);
    // In a preview only dust goes straight into the light.
    const std::array sums = {Sum{!preview_ || worley_ != nullptr ? gathering.light : MutableImageView{}, lit_},
                             Sum{gathering.splash, lit_}, preview_ ? preview_->cleared() : Sum{}};
    sum_by_crew(backend_, crew, job_.parallel_for, sums, chosen.size(),
                [&](Backend& member, std::size_t item, std::span<const MutableImageView> images) {
                  Gathering share = gathering;
                  share.light = images[0];
                  share.splash = images[1];
                  add_emitter(member, chosen[item], share, images[2]);
                });
    if (preview_) preview_->add_to(gathering.light);
  }

  void add_emitter(Backend& backend, std::size_t index, const Gathering& gathering, const MutableImageView& coarse) {
    Emitter& emitter = emitters_[index];
    backend.progress.begin_light();
    Beam whole = emitter.beam;
    if (gathering.splash.empty()) whole.splash = {};
    if (cancelled() || (is_black(whole.power) && is_black(whole.splash))) return;
    const Light& light = emitter.source.light;
    load_shadow(backend, light, std::exchange(emitter.loaded, true) ? nullptr : counters_ + shadow_nans(index), whole);
    load_cookies(backend, light, whole);
    std::vector<Beam> parts = parts_of(whole, emitter.source);
    for (Beam& beam : parts) {
      backend.progress.begin_beam(&beam - parts.data(), parts.size());
      if (!is_black(beam.splash)) backend.run(Splash{beam, veil_, depth_, gathering.splash}, lit_);
      if (is_black(beam.power)) continue;
      if (gathering.by_distance) beam.shaping.active = beam.shaping.by_distance = true;
      if (worley_ != nullptr) add_dust(backend, scene_, light, beam, worley_, gathering.light, lit_);
      if (preview_) {
        preview_->add_beam(backend, beam, settings_, coarse);
      } else if (settings_.method == Method::shadow_volume && (beam.occluded || beam.shadow.texels != nullptr)) {
        add_shadow_volumes(backend, scene_, light, beam, settings_.quality, rays_, gathering.light, lit_,
                           job_.parallel_for);
      } else {
        beam.detail = make_detail(beam, 1);
        // The march is there as a second opinion, so it takes no short cut.
        if (settings_.method == Method::march) beam.detail.long_step = beam.detail.step;
        backend.add_beam(beam, settings_, rays_, gathering.light, lit_);
      }
    }
  }

  Backend& backend_;
  const Scene& scene_;
  const Settings& settings_;
  const Job& job_;
  const float* worley_;                     // null for no dust
  std::optional<BillboardSet> billboards_;  // comes before the counters, as it uses some of its own
  std::vector<Emitter> emitters_;
  int* counters_;
  DepthImage depth_;
  Beam air_;  // of no light: the view and the air alone
  Rect lit_;  // the region, and what its edges need around it
  Veil veil_;
  EdgeMaps edges_;
  Rays rays_;
  std::optional<Preview> preview_;
};

}  // namespace

Report render_frame(Backend& backend, const Scene& scene, const Settings& settings, const MutableImageView& output,
                    const Job& job) {
  if (settings.method == Method::radial) return render_radial(backend, scene, settings, rgb(output), job);
  Frame frame(backend, scene, settings, job);
  frame.render(rgb(output));
  return frame.report();
}

}  // namespace tyndall
