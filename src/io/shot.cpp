#include "io/shot.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "io/frames.h"
#include "io/image/color.h"
#include "io/image/snap.h"
#include "io/shot/idle_keys.h"
#include "io/shot/picture_points.h"
#include "io/shot/shutter.h"
#include "io/text.h"
#include "io/threads.h"
#include "render/viewpoint.h"

namespace tyndall::io {
namespace {

bool same_size(const Rect& a, const Rect& b) { return a.width == b.width && a.height == b.height; }

SharedImage with_own_pixels(const SharedImage& image) {
  if (image->lent.empty()) return image;
  const auto copy = std::make_shared<Image>(*image);
  own_pixels(*copy);
  return copy;
}

void keep_grey(Image& image) {
  own_pixels(image);
  Image grey(image.frame, 1);
  for (std::size_t i = 0; i < grey.pixels.size(); ++i) {
    const float* const color = &image.pixels[i * image.channels];
    if (std::abs(color[0] - color[1]) + std::abs(color[0] - color[2]) > 0.02F * std::max(color[0], 1.F)) {
      throw Error("the depth pass is in false colour; save it in grey, or name its `channel`");
    }
    grey.pixels[i] = color[0];
  }
  image = std::move(grey);
}

std::string describe_use(const Selection& selection, const ColorChoice& choice) {
  return fmt::format("{} {} {}", selection.label, choice.curve ? static_cast<int>(*choice.curve) : -1, choice.space);
}

}  // namespace

class Shot::Builder {
 public:
  Builder(Shot& shot, const ShotSource& source, std::optional<int> frame, ShotCache& cache)
      : shot_(shot), file_(shot.file_), source_(source), frame_(frame), cache_(cache), inputs_(source, frame, cache) {}

  void build() {
    document_ = source_.document_at(frame_);
    try {
      file_ = source_.interpret_at(document_, frame_);
      if (file_.settings.method == Method::radial) return build_radial();
      request_plate();
      for (std::size_t i = 0; i < file_.lights.size(); ++i) request_light(i);
      request_stripes();
      Set set(document_, file_, inputs_, frame_, cache_.shadows);
      place(document_, 0, file_);
      shot_.inputs_ = inputs_.finish();
      attach_images();
      validate(file_.scene, file_.settings);
      check_positions();
      set.place(depth_ == nullptr);
      aim_lights(document_, set, file_);
      validate(file_.scene, file_.settings);
      keep_places(set);
      std::vector<std::size_t>& origins = shot_.placed_.origins = open_shutter(set);
      shot_.made_ = set.cast(origins);
      check_cast_lights(origins);
      for (const std::size_t origin : origins) shot_.shadow_files_.push_back(lights_[origin].shadow_file);
      note_idle_keys(document_, file_, origins, source_.path().string(), inputs_.notes);
      hand_over_notes();
    } catch (const InvalidParameter& fault) {
      document_.fail(fault);
    }
  }

 private:
  struct LightImages {
    SharedImage shadow;
    SharedImage cookie;
    Evidence evidence;
    std::string shadow_file;
  };

  [[nodiscard]] bool typed(const std::string& key) const { return document_.find(key) != nullptr; }

  void hand_over_notes() {
    shot_.notes_ = source_.notes();
    std::ranges::copy(inputs_.notes, std::back_inserter(shot_.notes_));
  }

  void keep_places(const Set& set) {
    Placed& placed = shot_.placed_;
    placed.lights = file_.scene.lights;
    placed.cards.assign(set.cards().begin(), set.cards().end());
    placed.openings.assign(set.openings().begin(), set.openings().end());
    placed.origins.resize(lights_.size());
    std::iota(placed.origins.begin(), placed.origins.end(), 0);
  }

  // Screen-space rays always read the picture, but the depth, the camera and the lights only where they use them.
  void build_radial() {
    const Setup& setup = file_.setup;
    Scene& scene = file_.scene;
    if (setup.image.file.empty()) return validate(scene, file_.settings);
    ImageFile& plate = inputs_.open_image("plate.image", setup.image.file);
    const RaySource source = scene.radial.source;
    const bool has_depth_keys = typed("plate.depth.file") || typed("plate.depth.channel");
    const bool reads_depth = source == RaySource::sky || (source == RaySource::automatic && has_depth_keys);
    const ImageFile* depth_file = reads_depth ? &request_depth_pass() : nullptr;
    on_behalf_of("plate.image", [&] { request_color(plate, setup.image, shot_.pass_ == Pass::composite); });
    SharedImage matte =
        setup.ray_matte.file.empty() ? nullptr : request_matte(inputs_, "rays.matte.", setup.ray_matte, true);
    const bool follows_light = scene.radial.origin == RayOrigin::light && !file_.lights.empty();
    std::optional<Set> set;
    if (follows_light) {
      for (std::size_t i = 0; i < file_.lights.size(); ++i) request_light(i);
      set.emplace(document_, file_, inputs_, frame_, cache_.shadows);
    }
    if (follows_light || scene.plate.depth.kind == DepthKind::position) {
      camera_ = gather_evidence("camera.", file_.camera, {&plate, depth_file});
      camera_.picture = shot_.plate_->frame;
      place(document_, 0, file_);
    }
    shot_.inputs_ = inputs_.finish();
    attach_images();
    scene.plate.image = shot_.plate_->view();
    if (const Frame& frame = shot_.plate_->frame; matte && frame.data_window != frame.display_window &&
                                                  same_size(matte->frame.display_window, frame.display_window)) {
      matte = std::make_shared<Image>(reframe(*matte, frame));
    }
    if (matte) scene.radial.matte = shot_.maps_.emplace_back(matte)->view();
    if (set) {
      validate(scene, file_.settings);
      set->place(false);
      aim_lights(document_, *set, file_);
      keep_places(*set);
    }
    if (!reads_depth) scene.plate.depth = {};
    validate(scene, file_.settings);
    shot_.shadow_files_.resize(scene.lights.size());
    hand_over_notes();
  }

  // `key` is that of the table. Between parallel rays, planar and radial depth are the same.
  SharedImage request_depth(const std::string& key, ImageFile& file, const DepthSource& source, DepthMap& map,
                            bool parallel, bool whole_picture) {
    // An estimator may save its grey as RGB.
    const bool as_color = !whole_picture && !file_.anchors.empty() && source.channel.empty() && typed(key + ".file") &&
                          !has_depth(file.parts());
    const Selection selection = on_behalf_of(
        key, [&] { return as_color ? file.color({}) : file.depth(source.channel, map.kind == DepthKind::position); });
    if (!typed(key + ".kind") && !whole_picture && !file_.anchors.empty()) {
      map.kind = DepthKind::inverse;
    } else if (!typed(key + ".kind")) {
      const auto [kind, certainty, doubt] = file.kind_of(selection);
      const std::string message = fmt::format("{} {}", source_.locate(source.file).string(), doubt);
      if (certainty == DepthReading::Certainty::doubtful) throw InvalidParameter(key + ".kind", message);
      if (certainty == DepthReading::Certainty::assumed && !parallel) inputs_.notes.push_back(key + ": " + message);
      map.kind = kind;
    } else if (!as_color && selection.channels.size() == 3 && map.kind != DepthKind::position) {
      throw InvalidParameter(
          key + ".kind", fmt::format("{} holds positions; remove the kind, or name a depth channel", selection.label));
    }
    return inputs_.images.fetch(
        file, fmt::format("depth {} {} {}", selection.label, selection.channels.size(), whole_picture),
        [&](Image& image) { file.request_depth(image, selection); },
        whole_picture ? keep_display_window : (as_color ? keep_grey : nullptr));
  }

  // From the first of the files that has a camera, unless the shot names another or places it itself.
  Evidence gather_evidence(const std::string& prefix, const Placement& placement, std::vector<const ImageFile*> files) {
    Evidence evidence;
    if (!needs_header(document_, prefix)) return evidence;
    if (Model::is_model(placement.from))
      return {.file = placement.from, .model = &inputs_.open_model(prefix + "from", placement.from)};
    if (typed(prefix + "from")) files = {&inputs_.open_image(prefix + "from", placement.from)};
    for (const ImageFile* file : files) {
      if (file == nullptr || evidence.header) continue;
      evidence.header = read_camera(file->attributes(), file->parts().front().frame, file_.setup.up);
      if (evidence.header || evidence.file.empty()) evidence.file = file->path().string();
    }
    if (const auto& header = evidence.header; header && !header->note.empty() && !typed(prefix + header->settled_by)) {
      inputs_.notes.push_back(fmt::format("{}: the header {}", parent_of(prefix), header->note));
    }
    return evidence;
  }

  void request_plate() {
    const ColorSource& color = file_.setup.image;
    ImageFile* plate = color.file.empty() ? nullptr : &inputs_.open_image("plate.image", color.file);
    // A depth pass is truer than a set, which may be no more than what casts the shadows.
    const bool casts_depth = Set::has_surfaces(file_) && !typed("plate.depth.file") && !typed("plate.depth.channel") &&
                             (plate == nullptr || !has_depth(plate->parts()));
    if (plate == nullptr && shot_.pass_ == Pass::composite && !casts_depth) {
      throw InvalidParameter("plate.image",
                             "is missing; name the picture, or render the light alone with --pass light");
    }
    const ImageFile* depth_file = casts_depth ? nullptr : &request_depth_pass();
    if (plate != nullptr) {
      on_behalf_of("plate.image", [&] { request_color(*plate, color, shot_.pass_ == Pass::composite); });
    } else if (casts_depth) {
      const auto [width, height] = file_.setup.size;
      shot_.plate_ =
          std::make_shared<Image>(black_image(plain_frame(static_cast<int>(width), static_cast<int>(height)), 3));
    } else {
      const auto blank = std::make_shared<Image>();
      blank->frame = depth_->frame;
      shot_.plate_ = blank;
    }
    camera_ = gather_evidence("camera.", file_.camera, {plate, depth_file});
    camera_.picture = shot_.plate_->frame;
  }

  ImageFile& request_depth_pass() {
    DepthSource depth = file_.setup.depth;
    if (!typed("plate.depth.file")) depth.file = file_.setup.image.file;
    if (depth.file.empty())
      throw InvalidParameter("plate.depth.file", "is missing; name the depth pass, or add a [[mesh]] or a [ground]");
    ImageFile& file = inputs_.open_image("plate.depth", depth.file);
    shot_.depth_file_ = file.path().string();
    depth_ = request_depth("plate.depth", file, depth, file_.scene.plate.depth,
                           file_.scene.camera.type == CameraType::orthographic, false);
    return file;
  }

  void request_color(ImageFile& file, const ColorSource& color, bool composite) {
    const Selection selection = file.color(color.layer);
    const ColorChoice choice = color.choice();
    // Its edges guide a depth pass of another size.
    const bool pixels =
        composite || file_.settings.method == Method::radial ||
        (depth_ && !same_size(file.parts()[selection.part].frame.display_window, depth_->frame.display_window));
    const bool channels = composite && file_.setup.output.passthrough;
    shot_.plate_ = inputs_.images.fetch(
        file, fmt::format("plate {} {} {}", describe_use(selection, choice), pixels, channels), [&](Image& image) {
          image = file.describe(selection, choice);
          if (pixels) file.request_color(image, selection, choice);
          file.request_passthrough(image, selection, channels);
          // Pixels in memory may have no windows of their own.
          if (cache_.lent.contains(color.file) && !cache_.lent.at(color.file).frame && depth_ &&
              same_size(image.frame.data_window, depth_->frame.data_window))
            image.frame = depth_->frame;
        });
  }

  void request_light(std::size_t index) {
    const std::string prefix = light_prefix(index);
    const DepthSource& shadow = file_.lights[index].shadow;
    const ColorSource& cookie = file_.lights[index].cookie;
    Light& light = file_.scene.lights[index];
    LightImages& images = lights_.emplace_back();
    ImageFile* map = shadow.file.empty() ? nullptr : &inputs_.open_image(prefix + "shadow", shadow.file);
    images.evidence = gather_evidence(prefix, file_.lights[index].placement, {map});
    if (map != nullptr) {
      images.shadow_file = map->path().string();
      const auto& header = images.evidence.header;
      const bool sun = light.type == LightType::sun || (header && header->lens && header->lens->orthographic);
      images.shadow = request_depth(prefix + "shadow", *map, shadow, light.shadow, sun, true);
      images.evidence.picture = images.shadow->frame;
      images.evidence.has_map = true;
    }
    if (cookie.file.empty()) return;
    if (file_.lights[index].gobo != Gobo::none)
      throw InvalidParameter(prefix + "cookie.gobo", "replaces the cookie's file; keep one of the two");
    ImageFile& file = inputs_.open_image(prefix + "cookie", cookie.file);
    images.cookie = on_behalf_of(prefix + "cookie", [&, choice = cookie.choice(), layer = cookie.layer] {
      const Selection selection = file.color(layer);
      const std::optional<Primaries> plate = shot_.plate_->primaries;
      return inputs_.images.fetch(
          file, fmt::format("cookie {} {}", describe_use(selection, choice), plate ? gamut_name(*plate) : ""),
          [&](Image& image) { file.request_color(image, selection, choice); },
          [plate](Image& image) {
            keep_display_window(image);
            // A cookie that names no primaries has the plate's.
            if (image.primaries) change_primaries(image, plate ? *plate : default_primaries());
          });
    });
  }

  void request_stripes() {
    if (file_.setup.stripes.empty()) return;
    const std::string key = "billboards.stripes.file";
    ImageFile& file = inputs_.open_image(key, file_.setup.stripes);
    const auto request = [&](Image& image) { file.request_color(image, file.color({}), {Curve::linear}); };
    stripes_ = on_behalf_of(key, [&] { return inputs_.images.fetch(file, "stripes", request, keep_display_window); });
  }

  // `offset` of a frame from this one.
  void place(const Document& document, double offset, ShotFile& file) const {
    const double frame = frame_.value_or(0) + offset;
    place_camera(document, camera_, frame, file);
    for (std::size_t i = 0; i < lights_.size(); ++i) place_light(document, lights_[i].evidence, frame, file, i);
  }

  void aim_lights(const Document& document, const Set& set, ShotFile& file) const {
    for (std::size_t i = 0; i < lights_.size(); ++i) {
      if (is_aimed_by_picture(document, light_prefix(i)))
        file.scene.lights[i].matrix = aim_light(document, file, i, file_.scene, set.openings());
    }
  }

  Image aligned_depth() {
    depth_ = with_own_pixels(depth_);
    const Frame& plate = shot_.plate_->frame;
    const Rect& to = plate.display_window;
    const Rect& from = depth_->frame.display_window;
    if (same_size(from, to)) return reframe(*depth_, plate);
    // To within the rounding of a side, as pixels or as shown.
    const auto fits = [&](double a, double b) {
      return std::abs(a / b - 1) < 0.01 + 1. / std::min({from.width, from.height, to.width, to.height});
    };
    // An estimator squashes the picture to a shape of its own.
    if (file_.anchors.empty() && !fits(depth_->frame.aspect(), plate.aspect()) &&
        !fits(1. * from.width / from.height, 1. * to.width / to.height)) {
      throw InvalidParameter(
          "plate.depth",
          fmt::format("{} is {}x{} but {} is {}x{}; render both in one shape", shot_.depth_file_, from.width,
                      from.height, source_.locate(file_.setup.image.file).string(), to.width, to.height));
    }
    return snap_to_plate(*depth_, plate, *with_own_pixels(shot_.plate_));
  }

  void fit_depth() {
    const DepthMap& map = file_.scene.plate.depth;
    if (!depth_ || !depth_->samples.empty())
      throw InvalidParameter("anchor[0]", "measures a flat depth pass; name one as plate.depth.file");
    if (map.range != Pair{}) throw InvalidParameter("plate.depth.range", "replaces the anchors; keep one of the two");
    // A distance is the same from any pose, and without one a frame's bits cannot depend on which frame was fitted.
    Camera lens = file_.scene.camera;
    lens.matrix = kIdentity;
    const Frustum camera(lens, shot_.plate_->frame.aspect());
    depth_ = std::make_shared<Image>(on_behalf_of(
        "anchor[0]", [&] { return fit_to_anchors(*with_own_pixels(depth_), map.kind, camera, file_.anchors); }));
  }

  // Keeping the result keeps its version too, and so the shadows that were estimated from it.
  void adapt_depth() {
    const Frame& frame = shot_.plate_->frame;
    const bool aligns = depth_ && ((depth_->lent.empty() && depth_->frame.picture() != frame.picture()) ||
                                   !same_size(depth_->frame.data_window, frame.data_window));
    if (!aligns && file_.anchors.empty()) return;
    const Camera& camera = file_.scene.camera;
    const DepthMap& map = file_.scene.plate.depth;
    std::string from =
        fmt::format("{} {} {} {} {} {} {} {} {} {} {}", depth_ ? depth_->version : 0, shot_.plate_->version,
                    static_cast<int>(map.kind), map.range, static_cast<int>(camera.type), camera.focal, camera.aperture,
                    camera.width, camera.film.shift, camera.film.scale, camera.film.roll);
    for (const Anchor& anchor : file_.anchors) from += fmt::format(" {} {}", anchor.at, anchor.distance);
    if (aligns && !depth_->samples.empty() && !same_size(depth_->frame.display_window, frame.display_window)) {
      inputs_.notes.emplace_back("plate.depth: a deep file of another size than the plate loses its partial coverage");
    }
    if (from != cache_.fitted_from) {
      if (!file_.anchors.empty()) fit_depth();
      if (aligns) {
        const auto aligned = std::make_shared<Image>(aligned_depth());
        aligned->version = next_version();
        depth_ = aligned;
      }
      cache_.fitted_depth = depth_;
      cache_.fitted_from = from;
    }
    depth_ = cache_.fitted_depth;
  }

  void attach_images() {
    const Frame& frame = shot_.plate_->frame;
    adapt_depth();
    const auto attach = [&](const SharedImage& image) {
      return image ? shot_.maps_.emplace_back(image)->view() : ImageView();
    };
    Plate& plate = file_.scene.plate;
    if (shot_.pass_ == Pass::composite) plate.image = shot_.plate_->view();
    static constexpr float kSky = 0;
    plate.depth.image =
        depth_ ? attach(depth_) : ImageView{&kSky, frame.data_window.width, frame.data_window.height, 1, 0, 0};
    if (depth_) plate.samples = depth_->samples;
    plate.display_window = frame.picture();
    plate.pixel_aspect = frame.pixel_aspect;
    file_.scene.billboards.stripes.image = attach(stripes_);
    for (std::size_t i = 0; i < lights_.size(); ++i) {
      file_.scene.lights[i].shadow.image = attach(lights_[i].shadow);
      file_.scene.lights[i].cookie.image =
          lights_[i].cookie ? attach(lights_[i].cookie) : gobo_image(file_.lights[i].gobo);
    }
  }

  // A layer's name does not tell the world's positions from a camera's or an object's.
  void check_positions() const {
    const auto check = [&](const std::string& key, const DepthMap& map, const auto& owner) {
      if (map.kind != DepthKind::position || typed(key + ".kind") || Viewpoint(owner).sees_own_positions()) return;
      throw InvalidParameter(key,
                             "the file has no depth channel, and its positions are not where this camera sees them; "
                             "render world positions or depth, or correct the camera");
    };
    check("plate.depth", file_.scene.plate.depth, file_.scene);
    for (std::size_t i = 0; i < lights_.size(); ++i) {
      check(light_prefix(i) + "shadow", file_.scene.lights[i].shadow, file_.scene.lights[i]);
    }
  }

  // What a method can honour depends on the shadows that a light has been given.
  void check_cast_lights(std::span<const std::size_t> origins) const {
    for (std::size_t i = 0; i < origins.size(); ++i)
      validate(file_.scene.lights[i], light_prefix(origins[i]), file_.settings);
  }

  // Returns the place in the shot file of each light as they then are.
  std::vector<std::size_t> open_shutter(const Set& set) {
    const Sequence& sequence = file_.setup.sequence;
    if (sequence.shutter == 0) return shot_.placed_.origins;
    const auto lights_at = [&](double moment) {
      const Document document = source_.document_at(frame_, moment * sequence.shutter);
      ShotFile file = source_.interpret_at(document, frame_);
      file.setup.up = file_.setup.up;
      place(document, moment * sequence.shutter, file);
      aim_lights(document, set, file);
      return file.scene.lights;
    };
    return blur_lights(file_.scene, lights_at, sequence.shutter_samples);
  }

  Shot& shot_;
  ShotFile& file_;
  const ShotSource& source_;
  std::optional<int> frame_;
  ShotCache& cache_;
  Inputs inputs_;
  Document document_;
  SharedImage depth_;  // null where the set stands in for it
  SharedImage stripes_;
  Evidence camera_;
  std::vector<LightImages> lights_;
};

Shot::Shot(const ShotSource& source, Pass pass, std::optional<int> frame, ShotCache& cache) : pass_(pass) {
  Builder(*this, source, frame, cache).build();
}

Shot::Shot(const ShotSource& source, Pass pass) : pass_(pass) {
  ShotCache cache;
  Builder(*this, source, source.first_frame(), cache).build();
}

Shot::Shot(const std::filesystem::path& path, Pass pass, std::span<const Override> overrides)
    : Shot(ShotSource(path, overrides), pass) {}

Image Shot::make_output() const {
  const bool composite = pass_ == Pass::composite;
  Image output(plate_->frame, composite ? plate_->channels : 3);
  output.primaries = plate_->primaries;
  output.passthrough = plate_->passthrough;
  if (composite) output.encoding = plate_->encoding;
  if (!output.has_alpha()) return output;
  check_on_cpu(plate_->view());
  for_each_band(output.height(), [&](int first, int last) {
    copy_channel(rows_of(plate_->view(), first, last), 3, rows_of(output.mutable_view(), first, last), 3);
  });
  return output;
}

std::vector<std::string> Shot::warnings(const Report& report) const {
  std::vector<std::string> lines;
  const auto report_nan = [&](std::size_t count, const std::string& file) {
    if (count == 0) return;
    lines.push_back(
        fmt::format("{} has {} NaN depth {}, read as empty sky", file, count, count == 1 ? "pixel" : "pixels"));
  };
  report_nan(report.nan_depths, depth_file_);
  for (std::size_t i = 0; i < report.nan_shadows.size(); ++i) report_nan(report.nan_shadows[i], shadow_files_[i]);
  lines.insert(lines.end(), notes_.begin(), notes_.end());
  return lines;
}

}  // namespace tyndall::io
