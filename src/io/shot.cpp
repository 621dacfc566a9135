#include "io/shot.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "io/frames.h"
#include "io/image/color.h"
#include "io/image/snap.h"
#include "io/shot/shutter.h"
#include "io/text.h"
#include "io/threads.h"
#include "render/viewpoint.h"

namespace tyndall::io {
namespace {

bool same_size(const Rect& a, const Rect& b) { return a.width == b.width && a.height == b.height; }

// A light's picture is its file's display window. Where no pixels are stored, a map has sky and a cookie is black.
void keep_display_window(Image& image) {
  if (image.frame.data_window != image.frame.display_window) image = crop_to_display_window(image);
}

std::string describe_use(const Selection& selection, const ColorChoice& choice) {
  return fmt::format("{} {} {}", selection.label, choice.curve ? static_cast<int>(*choice.curve) : -1, choice.space);
}

// Keys that do nothing as they stand.
void note_idle_keys(const Scene& scene, const std::string& path, std::vector<std::string>& notes) {
  if (scene.lights.empty() && scene.haze.density == 0 && scene.look.dimming == 0) {
    notes.push_back(path + " has no [[light]], so nothing is added");
  }
  for (std::size_t i = 0; i < scene.lights.size(); ++i) {
    const Light& light = scene.lights[i];
    const bool sun = light.type == LightType::sun;
    if (sun ? light.radius > 0 && light.angle == 0 : light.angle > 0 && light.radius == 0) {
      notes.push_back(light_prefix(i) + (sun ? "radius is for a spot; a sun's size is its angle"
                                             : "angle is for a sun; a spot's size is its radius"));
    } else if (light.shadow.image.empty() && light.radius + light.angle + light.soften > 0) {
      notes.push_back(item_key("light", i) + " has no shadow map to soften; for a softer cone, set area_size");
    }
  }
  for (std::size_t i = 0; i < scene.volumes.size(); ++i) {
    if (scene.volumes[i].density > 0 || scene.volumes[i].clear > 0) continue;
    notes.push_back(item_key("volume", i) + " does nothing; give it a density, or set clear");
  }
}

}  // namespace

class Shot::Builder {
 public:
  Builder(Shot& shot, const ShotSource& source, std::optional<int> frame, ImageCache& cache)
      : shot_(shot), file_(shot.file_), source_(source), frame_(frame), loader_(cache) {}

  void build() {
    document_ = source_.document_at(frame_);
    try {
      file_ = source_.interpret_at(document_, frame_);
      request_plate();
      for (std::size_t i = 0; i < file_.lights.size(); ++i) request_light(i);
      place(document_, file_);
      std::ranges::copy(loader_.decode(), std::back_inserter(shot_.inputs_));
      shot_.inputs_.insert(shot_.inputs_.end(), source_.files().begin(), source_.files().end());
      attach_images();
      validate(file_.scene, file_.settings);
      check_positions();
      note_idle_keys(file_.scene, source_.path().string(), shot_.notes_);
      open_shutter();
    } catch (const InvalidParameter& fault) {
      document_.fail(fault);
    }
  }

 private:
  struct LightImages {
    SharedImage shadow;
    SharedImage cookie;
    Evidence evidence;
  };

  [[nodiscard]] bool typed(const std::string& key) const { return document_.find(key) != nullptr; }

  ImageFile& open(const std::string& key, const std::string& name) {
    const std::filesystem::path path = source_.locate(name);
    if (!frame_ && is_pattern(path)) {
      throw InvalidParameter(key, path.string() + " names a sequence; choose the frames with --frames");
    }
    if (is_pattern(path)) shot_.inputs_.push_back(path);
    return loader_.open(key, at_frame(path, frame_));
  }

  // `key` is that of the table. Between parallel rays, planar and radial depth are the same.
  SharedImage request_depth(const std::string& key, ImageFile& file, const DepthSource& source, DepthMap& map,
                            bool parallel, bool whole_picture) {
    const Selection selection =
        on_behalf_of(key, [&] { return file.depth(source.channel, map.kind == DepthKind::position); });
    if (!typed(key + ".kind")) {
      const auto [kind, certainty, doubt] = file.kind_of(selection);
      const std::string message = fmt::format("{} {}", source_.locate(source.file).string(), doubt);
      if (certainty == DepthReading::Certainty::doubtful) throw InvalidParameter(key + ".kind", message);
      if (certainty == DepthReading::Certainty::assumed && !parallel) shot_.notes_.push_back(key + ": " + message);
      map.kind = kind;
    } else if (selection.channels.size() == 3 && map.kind != DepthKind::position) {
      throw InvalidParameter(
          key + ".kind", fmt::format("{} holds positions; remove the kind, or name a depth channel", selection.label));
    }
    return loader_.fetch(
        file, fmt::format("depth {} {} {}", selection.label, selection.channels.size(), whole_picture),
        [&](Image& image) { file.request_depth(image, selection); }, whole_picture ? keep_display_window : nullptr);
  }

  // From the first of the files that has a camera, unless the shot names another or places it itself.
  Evidence gather_evidence(const std::string& prefix, const Placement& placement, std::vector<const ImageFile*> files) {
    Evidence evidence;
    if (!needs_header(document_, prefix)) return evidence;
    if (typed(prefix + "from")) files = {&open(prefix + "from", placement.from)};
    for (const ImageFile* file : files) {
      if (file == nullptr || evidence.header) continue;
      evidence.header = read_camera(file->attributes(), file->parts().front().frame, file_.setup.up);
      if (evidence.header || evidence.file.empty()) evidence.file = file->path().string();
    }
    if (const auto& header = evidence.header; header && !header->note.empty() && !typed(prefix + header->settled_by)) {
      shot_.notes_.push_back(fmt::format("{}: the header {}", parent_of(prefix), header->note));
    }
    return evidence;
  }

  void request_plate() {
    const ColorSource& color = file_.setup.image;
    DepthSource depth = file_.setup.depth;
    const bool composite = shot_.pass_ == Pass::composite;
    if (color.file.empty() && composite) {
      throw InvalidParameter("plate.image",
                             "is missing; name the picture, or render the light alone with --pass light");
    }
    if (!typed("plate.depth.file")) depth.file = color.file;
    if (depth.file.empty()) throw InvalidParameter("plate.depth.file", "is missing; name the depth pass");

    ImageFile* plate = color.file.empty() ? nullptr : &open("plate.image", color.file);
    ImageFile& depth_file = open("plate.depth", depth.file);
    shot_.depth_file_ = depth_file.path().string();
    depth_ = request_depth("plate.depth", depth_file, depth, file_.scene.plate.depth,
                           file_.scene.camera.type == CameraType::orthographic, false);
    if (plate == nullptr) {
      const auto blank = std::make_shared<Image>();
      blank->frame = depth_->frame;
      shot_.plate_ = blank;
    } else {
      on_behalf_of("plate.image", [&] { request_color(*plate, color, composite); });
    }
    camera_ = gather_evidence("camera.", file_.camera, {plate, &depth_file});
    camera_.picture = shot_.plate_->frame;
  }

  void request_color(ImageFile& file, const ColorSource& color, bool composite) {
    const Selection selection = file.color(color.layer);
    const ColorChoice choice = color.choice();
    // Its edges guide a depth pass of another size.
    const bool pixels =
        composite || !same_size(file.parts()[selection.part].frame.display_window, depth_->frame.display_window);
    const bool channels = composite && file_.setup.output.passthrough;
    shot_.plate_ = loader_.fetch(file, fmt::format("plate {} {} {}", describe_use(selection, choice), pixels, channels),
                                 [&](Image& image) {
                                   image = file.describe(selection, choice);
                                   if (pixels) file.request_color(image, selection, choice);
                                   file.request_passthrough(image, selection, channels);
                                 });
  }

  void request_light(std::size_t index) {
    const std::string prefix = light_prefix(index);
    const auto& [shadow, cookie, placement] = file_.lights[index];
    Light& light = file_.scene.lights[index];
    LightImages& images = lights_.emplace_back();
    ImageFile* map = shadow.file.empty() ? nullptr : &open(prefix + "shadow", shadow.file);
    images.evidence = gather_evidence(prefix, placement, {map});
    shot_.shadow_files_.push_back(map == nullptr ? "" : map->path().string());
    if (map != nullptr) {
      const auto& header = images.evidence.header;
      const bool sun = light.type == LightType::sun || (header && header->lens && header->lens->orthographic);
      images.shadow = request_depth(prefix + "shadow", *map, shadow, light.shadow, sun, true);
      images.evidence.picture = images.shadow->frame;
      images.evidence.has_map = true;
    }
    if (cookie.file.empty()) return;
    ImageFile& file = open(prefix + "cookie", cookie.file);
    images.cookie = on_behalf_of(prefix + "cookie", [&, choice = cookie.choice(), layer = cookie.layer] {
      const Selection selection = file.color(layer);
      const std::optional<Primaries> plate = shot_.plate_->primaries;
      return loader_.fetch(
          file, fmt::format("cookie {} {}", describe_use(selection, choice), plate ? gamut_name(*plate) : ""),
          [&](Image& image) { file.request_color(image, selection, choice); },
          [plate](Image& image) {
            keep_display_window(image);
            // A cookie that names no primaries has the plate's.
            if (image.primaries) change_primaries(image, plate ? *plate : default_primaries());
          });
    });
  }

  void place(const Document& document, ShotFile& file) const {
    place_camera(document, camera_, file);
    for (std::size_t i = 0; i < lights_.size(); ++i) place_light(document, lights_[i].evidence, file, i);
  }

  [[nodiscard]] Image aligned_depth() const {
    const Frame& plate = shot_.plate_->frame;
    const Rect& to = plate.display_window;
    const Rect& from = depth_->frame.display_window;
    if (same_size(from, to)) return reframe(*depth_, plate);
    // To within the rounding of a side, as pixels or as shown.
    const auto fits = [&](double a, double b) {
      return std::abs(a / b - 1) < 0.01 + 1. / std::min({from.width, from.height, to.width, to.height});
    };
    if (!fits(depth_->frame.aspect(), plate.aspect()) &&
        !fits(1. * from.width / from.height, 1. * to.width / to.height)) {
      throw InvalidParameter(
          "plate.depth",
          fmt::format("{} is {}x{} but {} is {}x{}; render both in one shape", shot_.depth_file_, from.width,
                      from.height, source_.locate(file_.setup.image.file).string(), to.width, to.height));
    }
    if (!depth_->samples.empty()) {
      shot_.notes_.emplace_back("plate.depth: a deep file of another size than the plate loses its partial coverage");
    }
    return snap_to_plate(*depth_, plate, *shot_.plate_);
  }

  void attach_images() {
    const Frame& frame = shot_.plate_->frame;
    if (depth_->frame.picture() != frame.picture() || !same_size(depth_->frame.data_window, frame.data_window)) {
      const auto aligned = std::make_shared<Image>(aligned_depth());
      aligned->version = next_version();
      depth_ = aligned;
    }
    const auto attach = [&](const SharedImage& image) {
      return image ? shot_.maps_.emplace_back(image)->view() : ImageView();
    };
    Plate& plate = file_.scene.plate;
    if (shot_.pass_ == Pass::composite) plate.image = shot_.plate_->view();
    plate.depth.image = attach(depth_);
    plate.samples = depth_->samples;
    plate.display_window = frame.picture();
    plate.pixel_aspect = frame.pixel_aspect;
    for (std::size_t i = 0; i < lights_.size(); ++i) {
      file_.scene.lights[i].shadow.image = attach(lights_[i].shadow);
      file_.scene.lights[i].cookie.image = attach(lights_[i].cookie);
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

  void open_shutter() {
    const Sequence& sequence = file_.setup.sequence;
    if (sequence.shutter == 0 || !source_.is_animated()) return;
    const auto lights_at = [&](double moment) {
      const Document document = source_.document_at(frame_, moment * sequence.shutter);
      ShotFile file = source_.interpret_at(document, frame_);
      place(document, file);
      return file.scene.lights;
    };
    const std::vector<std::string> files = std::exchange(shot_.shadow_files_, {});
    for (const std::size_t origin : blur_lights(file_.scene, lights_at, sequence.shutter_samples)) {
      shot_.shadow_files_.push_back(files[origin]);
    }
  }

  Shot& shot_;
  ShotFile& file_;
  const ShotSource& source_;
  std::optional<int> frame_;
  ImageLoader loader_;
  Document document_;
  SharedImage depth_;
  Evidence camera_;
  std::vector<LightImages> lights_;
};

Shot::Shot(const ShotSource& source, Pass pass, std::optional<int> frame, ImageCache& cache) : pass_(pass) {
  Builder(*this, source, frame, cache).build();
}

Shot::Shot(const ShotSource& source, Pass pass) : pass_(pass) {
  ImageCache cache;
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
