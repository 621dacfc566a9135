#include "io/shot/shot_images.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "io/image/color.h"
#include "io/shot/set.h"
#include "io/text.h"

namespace tyndall::io {
namespace {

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

// Cropping needs packed pixels, which lent ones may not be.
void keep_picture(Image& image) {
  if (image.frame.data_window != image.frame.display_window) own_pixels(image);
  keep_display_window(image);
}

// A cookie that names no primaries has the plate's.
void take_primaries(Image& cookie, const std::optional<Primaries>& plate) {
  if (!cookie.primaries) return;
  const Primaries wanted = plate ? *plate : default_primaries();
  if (same(*cookie.primaries, wanted)) return;
  own_pixels(cookie);
  change_primaries(cookie, wanted);
}

std::string describe_use(const Selection& selection, const ColorChoice& choice) {
  return fmt::format("{} {} {}", selection.label, choice.curve ? static_cast<int>(*choice.curve) : -1, choice.space);
}

class Requests {
 public:
  Requests(const ShotSource& source, const Document& document, ShotFile& file, Pass pass, Inputs& inputs,
           const ShotCache& cache)
      : source_(source), document_(document), file_(file), pass_(pass), inputs_(inputs), cache_(cache) {}

  ShotImages make() && {
    if (file_.settings.method == Method::radial) {
      request_for_rays();
    } else {
      request_plate();
      request_lights();
      request_stripes();
    }
    return std::move(images_);
  }

 private:
  [[nodiscard]] bool typed(const std::string& key) const { return document_.find(key) != nullptr; }

  // Screen-space rays always read the picture, but the depth, the camera and the lights only where they use them.
  void request_for_rays() {
    const Setup& setup = file_.setup;
    const Scene& scene = file_.scene;
    ImageFile& plate = inputs_.open_image("plate.image", setup.image.file);
    const RaySource source = scene.radial.source;
    const bool has_depth_keys = typed("plate.depth.file") || typed("plate.depth.channel");
    const bool reads_depth = source == RaySource::sky || (source == RaySource::automatic && has_depth_keys);
    const ImageFile* depth_file = reads_depth ? &request_depth_pass() : nullptr;
    on_behalf_of("plate.image", [&] { request_color(plate, setup.image, pass_ == Pass::composite); });
    if (!setup.ray_matte.file.empty()) images_.ray_matte = request_matte(inputs_, "rays.matte.", setup.ray_matte, true);
    if (scene.radial.origin == RayOrigin::light) request_lights();
    images_.uses_camera = !images_.lights.empty() || scene.plate.depth.kind == DepthKind::position;
    if (images_.uses_camera) gather_camera(&plate, depth_file);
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
        whole_picture ? keep_picture : (as_color ? keep_grey : nullptr));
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

  // A typed matrix brings the default lens, which a rendered image is unlikely to have had.
  void note_default_lens(const std::string& prefix, const std::string& name, const char* keys) {
    const auto has = [&](const char* key) { return typed(prefix + key); };
    if (!has("matrix") || cache_.lent.contains(name) ||
        std::ranges::any_of(std::array{"focal", "fov", "vertical_fov", "width"}, has))
      return;
    inputs_.notes.push_back(fmt::format("{} has the default lens; set its {} to that which {} was rendered with",
                                        parent_of(prefix), keys, name));
  }

  void request_plate() {
    const ColorSource& color = file_.setup.image;
    ImageFile* plate = color.file.empty() ? nullptr : &inputs_.open_image("plate.image", color.file);
    // A depth pass is truer than a set, which may be no more than what casts the shadows.
    const bool casts_depth = Set::has_surfaces(file_) && !typed("plate.depth.file") && !typed("plate.depth.channel") &&
                             (plate == nullptr || !has_depth(plate->parts()));
    if (plate == nullptr && pass_ == Pass::composite && !casts_depth) {
      throw InvalidParameter("plate.image",
                             "is missing; name the picture, or render the light alone with --pass light");
    }
    const ImageFile* depth_file = casts_depth ? nullptr : &request_depth_pass();
    if (plate != nullptr) {
      on_behalf_of("plate.image", [&] { request_color(*plate, color, pass_ == Pass::composite); });
    } else if (casts_depth) {
      const auto [width, height] = file_.setup.size;
      images_.plate =
          std::make_shared<Image>(black_image(plain_frame(static_cast<int>(width), static_cast<int>(height)), 3));
    } else {
      const auto blank = std::make_shared<Image>();
      blank->frame = images_.depth->frame;
      images_.plate = blank;
    }
    gather_camera(plate, depth_file);
    const bool parallel = file_.scene.camera.type == CameraType::orthographic;
    if (depth_file != nullptr)
      note_default_lens("camera.", typed("plate.depth.file") ? file_.setup.depth.file : color.file,
                        parallel ? "width" : "focal or fov");
  }

  void gather_camera(const ImageFile* plate, const ImageFile* depth) {
    images_.camera = gather_evidence("camera.", file_.camera, {plate, depth});
    images_.camera.picture = images_.plate->frame;
  }

  ImageFile& request_depth_pass() {
    DepthSource depth = file_.setup.depth;
    if (!typed("plate.depth.file")) depth.file = file_.setup.image.file;
    if (depth.file.empty())
      throw InvalidParameter("plate.depth.file", "is missing; name the depth pass, or add a [[mesh]] or a [ground]");
    ImageFile& file = inputs_.open_image("plate.depth", depth.file);
    images_.depth_file = file.path().string();
    images_.depth = request_depth("plate.depth", file, depth, file_.scene.plate.depth,
                                  file_.scene.camera.type == CameraType::orthographic, false);
    return file;
  }

  void request_color(ImageFile& file, const ColorSource& color, bool composite) {
    const Selection selection = file.color(color.layer);
    const ColorChoice choice = color.choice();
    // Its edges guide a depth pass of another size.
    const bool pixels = composite || file_.settings.method == Method::radial ||
                        (images_.depth && !same_size(file.parts()[selection.part].frame.display_window,
                                                     images_.depth->frame.display_window));
    const bool channels = composite && file_.setup.output.passthrough;
    images_.plate = inputs_.images.fetch(
        file, fmt::format("plate {} {} {}", describe_use(selection, choice), pixels, channels), [&](Image& image) {
          image = file.describe(selection, choice);
          if (pixels) file.request_color(image, selection, choice);
          file.request_passthrough(image, selection, channels);
          // Pixels in memory may have no windows of their own.
          if (cache_.lent.contains(color.file) && !cache_.lent.at(color.file).frame && images_.depth &&
              same_size(image.frame.data_window, images_.depth->frame.data_window))
            image.frame = images_.depth->frame;
        });
  }

  void request_lights() {
    for (std::size_t i = 0; i < file_.lights.size(); ++i) request_light(i);
  }

  void request_light(std::size_t index) {
    const std::string prefix = light_prefix(index);
    const DepthSource& shadow = file_.lights[index].shadow;
    const ColorSource& cookie = file_.lights[index].cookie;
    Light& light = file_.scene.lights[index];
    LightImages& images = images_.lights.emplace_back();
    ImageFile* map = shadow.file.empty() ? nullptr : &inputs_.open_image(prefix + "shadow", shadow.file);
    images.evidence = gather_evidence(prefix, file_.lights[index].placement, {map});
    if (map != nullptr) {
      images.shadow_file = map->path().string();
      const auto& header = images.evidence.header;
      const bool sun = light.type == LightType::sun || (header && header->lens && header->lens->orthographic);
      images.shadow = request_depth(prefix + "shadow", *map, shadow, light.shadow, sun, true);
      images.evidence.picture = images.shadow->frame;
      images.evidence.has_map = true;
      if (light.type != LightType::point) note_default_lens(prefix, shadow.file, sun ? "width" : "fov");
    }
    if (cookie.file.empty()) return;
    if (file_.lights[index].gobo != Gobo::none)
      throw InvalidParameter(prefix + "cookie.gobo", "replaces the cookie's file; keep one of the two");
    ImageFile& file = inputs_.open_image(prefix + "cookie", cookie.file);
    images.cookie = on_behalf_of(prefix + "cookie", [&] {
      const Selection selection = file.color(cookie.layer);
      const ColorChoice choice = cookie.choice();
      const std::optional<Primaries> plate = images_.plate->primaries;
      return inputs_.images.fetch(
          file, fmt::format("cookie {} {}", describe_use(selection, choice), plate ? gamut_name(*plate) : ""),
          [&](Image& image) { file.request_color(image, selection, choice); },
          [plate](Image& image) {
            keep_picture(image);
            take_primaries(image, plate);
          });
    });
  }

  void request_stripes() {
    if (file_.setup.stripes.empty()) return;
    const std::string key = "billboards.stripes.file";
    ImageFile& file = inputs_.open_image(key, file_.setup.stripes);
    const auto request = [&](Image& image) { file.request_color(image, file.color({}), {Curve::linear}); };
    images_.stripes = on_behalf_of(key, [&] { return inputs_.images.fetch(file, "stripes", request, keep_picture); });
  }

  const ShotSource& source_;
  const Document& document_;
  ShotFile& file_;
  Pass pass_;
  Inputs& inputs_;
  const ShotCache& cache_;
  ShotImages images_;
};

}  // namespace

ShotImages request_images(const ShotSource& source, const Document& document, ShotFile& file, Pass pass, Inputs& inputs,
                          const ShotCache& cache) {
  return Requests(source, document, file, pass, inputs, cache).make();
}

}  // namespace tyndall::io
