#include "io/shot.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "io/image/gobo.h"
#include "io/shot/idle_keys.h"
#include "io/shot/picture_points.h"
#include "io/shot/plate_depth.h"
#include "io/shot/shot_images.h"
#include "io/shot/shutter.h"
#include "io/threads.h"
#include "render/viewpoint.h"

namespace tyndall::io {

class Shot::Builder {
 public:
  Builder(Shot& shot, const ShotSource& source, std::optional<int> frame, ShotCache& cache)
      : shot_(shot), file_(shot.file_), source_(source), frame_(frame), cache_(cache), inputs_(source, frame, cache) {}

  void build() {
    document_ = source_.document_at(frame_);
    try {
      file_ = source_.interpret_at(document_, frame_);
      if (file_.settings.method == Method::radial) return build_radial();
      request();
      Set set(document_, file_, inputs_, frame_, cache_.shadows);
      place(document_, 0, file_);
      shot_.inputs_ = inputs_.finish();
      attach_images();
      validate(file_.scene, file_.settings);
      check_positions();
      set.place(images_.depth == nullptr);
      aim_lights(document_, set, file_);
      validate(file_.scene, file_.settings);
      keep_places(set);
      std::vector<std::size_t>& origins = shot_.placed_.origins = open_shutter(set);
      shot_.made_ = set.cast(origins);
      check_cast_lights(origins);
      for (const std::size_t origin : origins) shot_.shadow_files_.push_back(images_.lights[origin].shadow_file);
      note_idle_keys(document_, file_, origins, source_.path().string(), inputs_.notes);
      hand_over_notes();
    } catch (const InvalidParameter& fault) {
      document_.fail(fault);
    }
  }

 private:
  void request() {
    images_ = request_images(source_, document_, file_, shot_.pass_, inputs_, cache_);
    shot_.plate_ = images_.plate;
    shot_.depth_file_ = images_.depth_file;
  }

  void hand_over_notes() {
    shot_.notes_ = source_.notes();
    std::ranges::copy(inputs_.notes, std::back_inserter(shot_.notes_));
  }

  void keep_places(const Set& set) {
    Placed& placed = shot_.placed_;
    placed.lights = file_.scene.lights;
    placed.cards.assign(set.cards().begin(), set.cards().end());
    placed.openings.assign(set.openings().begin(), set.openings().end());
    placed.origins.resize(images_.lights.size());
    std::ranges::iota(placed.origins, 0);
  }

  void build_radial() {
    Scene& scene = file_.scene;
    if (file_.setup.image.file.empty()) return validate(scene, file_.settings);
    request();
    std::optional<Set> set;
    if (!images_.lights.empty()) set.emplace(document_, file_, inputs_, frame_, cache_.shadows);
    if (images_.uses_camera) place(document_, 0, file_);
    shot_.inputs_ = inputs_.finish();
    attach_images();
    scene.plate.image = shot_.plate_->view();
    SharedImage matte = images_.ray_matte;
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
    if (!images_.depth) scene.plate.depth = {};
    validate(scene, file_.settings);
    shot_.shadow_files_.resize(scene.lights.size());
    if (scene.radial.origin == RayOrigin::brightest && source_.frames().size() > 1) {
      inputs_.notes.emplace_back(
          "the rays stream from each frame's brightest source, which can jump; set rays.center, or add a light");
    }
    hand_over_notes();
  }

  // `offset` of a frame from this one.
  void place(const Document& document, double offset, ShotFile& file) const {
    const double frame = frame_.value_or(0) + offset;
    place_camera(document, images_.camera, frame, file);
    for (std::size_t i = 0; i < images_.lights.size(); ++i)
      place_light(document, images_.lights[i].evidence, frame, file, i);
  }

  void aim_lights(const Document& document, const Set& set, ShotFile& file) const {
    for (std::size_t i = 0; i < images_.lights.size(); ++i) {
      if (is_aimed_by_picture(document, light_prefix(i)))
        file.scene.lights[i].matrix = aim_light(document, file, i, file_.scene, set.openings());
    }
  }

  void attach_images() {
    const Frame& frame = shot_.plate_->frame;
    const SharedImage depth = adapt_depth(images_, source_, file_, cache_, inputs_.notes);
    const auto attach = [&](const SharedImage& image) {
      return image ? shot_.maps_.emplace_back(image)->view() : ImageView();
    };
    Plate& plate = file_.scene.plate;
    if (shot_.pass_ == Pass::composite) plate.image = shot_.plate_->view();
    static constexpr float kSky = 0;
    plate.depth.image =
        depth ? attach(depth) : ImageView{&kSky, frame.data_window.width, frame.data_window.height, 1, 0, 0};
    if (depth) plate.samples = depth->samples;
    plate.display_window = frame.picture();
    plate.pixel_aspect = frame.pixel_aspect;
    file_.scene.billboards.stripes.image = attach(images_.stripes);
    for (std::size_t i = 0; i < images_.lights.size(); ++i) {
      file_.scene.lights[i].shadow.image = attach(images_.lights[i].shadow);
      file_.scene.lights[i].cookie.image =
          images_.lights[i].cookie ? attach(images_.lights[i].cookie) : gobo_image(file_.lights[i].gobo);
    }
  }

  // A layer's name does not tell the world's positions from a camera's or an object's.
  void check_positions() const {
    const auto check = [&](const std::string& key, const DepthMap& map, const auto& owner) {
      if (map.kind != DepthKind::position || document_.find(key + ".kind") != nullptr ||
          Viewpoint(owner).sees_own_positions())
        return;
      throw InvalidParameter(key,
                             "the file has no depth channel, and its positions are not where this camera sees them; "
                             "render world positions or depth, or correct the camera");
    };
    check("plate.depth", file_.scene.plate.depth, file_.scene);
    for (std::size_t i = 0; i < images_.lights.size(); ++i) {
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
  ShotImages images_;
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
