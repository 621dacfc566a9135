#include "io/shot/set.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/limits.h"
#include "io/shot/picture_points.h"
#include "io/text.h"

namespace tyndall::io {
namespace {

bool is_named(const Light& light, std::string_view name) { return light.answers_to(trim(name)); }

bool shadows(const std::string& lights, const Light& light) {
  return lights.empty() ||
         std::ranges::any_of(split(lights, ','), [&](const std::string& name) { return is_named(light, name); });
}

// A lamp on the camera's side of a window is in the room.
bool is_outside(const Light& light, const Card& opening, const Camera& camera) {
  const HalfSpace wall = half_space(opening.normal(), opening.corner);
  return light.type == LightType::sun ||
         height_in(wall, Pose(light.matrix).position) * height_in(wall, Pose(camera.matrix).position) < 0;
}

// As RGBA. Alpha that is 1 everywhere says nothing, so the picture's brightness is the matte.
void make_matte(Image& image) {
  own_pixels(image);
  keep_display_window(image);
  const std::size_t count = image.pixels.size() / image.channels;
  bool has_alpha = false;
  for (std::size_t i = 0; i < count && image.has_alpha() && !has_alpha; ++i) has_alpha = image.pixels[4 * i + 3] < 1;
  if (has_alpha) return;
  Image matte(image.frame, 4);
  for (std::size_t i = 0; i < count; ++i) {
    const float* const from = &image.pixels[i * image.channels];
    float* const to = &matte.pixels[4 * i];
    for (int c = 0; c < 3; ++c) to[c] = from[std::min(c, image.channels - 1)];
    to[3] = std::min(std::max({to[0], to[1], to[2]}), 1.F);
  }
  image = std::move(matte);
}

}  // namespace

SharedImage request_matte(Inputs& inputs, const std::string& prefix, const DepthSource& source, bool is_data) {
  ImageFile& file = inputs.open_image(prefix + "file", source.file);
  const auto request = [&](Image& image) {
    if (!source.channel.empty()) return file.request_depth(image, file.depth(source.channel));
    file.request_color(image, file.color({}), is_data ? ColorChoice{Curve::linear} : ColorChoice{});
  };
  return on_behalf_of(prefix + "file", [&] {
    return inputs.images.fetch(file, fmt::format("matte {} {}", source.channel, is_data), request, make_matte);
  });
}

Set::Set(const Document& document, ShotFile& shot, Inputs& inputs, std::optional<int> frame, ShadowCache& cache)
    : document_(document), shot_(shot), notes_(inputs.notes), shadows_(cache) {
  for (const MeshSource& source : shot.meshes) {
    const std::string prefix = item_key("mesh", meshes_.size()) + ".";
    check_lights(prefix, source.lights);
    const Model& model = inputs.open_model(prefix + "file", source.file);
    const UpAxis up = source.rotation == Vector{} ? model.up() : UpAxis::none;
    if (shot.setup.up == UpAxis::none) shot.setup.up = up;
    if (up == UpAxis::y && shot.setup.up == UpAxis::z) {
      notes_.push_back(source.file +
                       R"( has Y up, and world.up is "z"; set that to "y", or the mesh's rotation to [90, 0, 0])");
    }
    // Shots are often numbered from 1001, and a model's timeline from 0.
    constexpr int kUsualStart = 1000;
    if (const double end = model.duration() * shot.setup.sequence.fps;
        end > 0 && end < kUsualStart && frame >= kUsualStart && document.find(prefix + "start") == nullptr) {
      notes_.push_back(
          fmt::format("{} stands still, as its animation ends at frame {:.0f}; set {}start", source.file, end, prefix));
    }
    if (!model.has_meshes())
      throw InvalidParameter(prefix + "file", source.file + " has no triangles; export its meshes too");
    std::vector<Instance>& instances = meshes_.emplace_back(on_behalf_of(prefix + "file", [&] {
      return model.instances_at((frame.value_or(0) - source.start) / shot.setup.sequence.fps);
    }));
    for (Instance& instance : instances) instance.matrix = source.moved(instance.matrix);
  }
  request_mattes("card", shot.cards, inputs);
  request_mattes("opening", shot.openings, inputs);
  request_mattes("matte", shot.mattes, inputs);
}

void Set::check_lights(const std::string& prefix, const std::string& lights) const {
  for (const std::string& name : lights.empty() ? std::vector<std::string>() : split(lights, ',')) {
    if (std::ranges::none_of(shot_.scene.lights, [&](const Light& light) { return is_named(light, name); })) {
      throw InvalidParameter(prefix + "lights", fmt::format("no light or group is named \"{}\"", trim(name)));
    }
  }
}

void Set::request_mattes(const char* list, const std::vector<SheetSource>& sheets, Inputs& inputs) {
  for (std::size_t i = 0; i < sheets.size(); ++i) {
    const SheetSource& sheet = sheets[i];
    const std::string prefix = item_key(list, i) + ".";
    check_lights(prefix, sheet.lights);
    if (sheet.file.empty()) continue;
    // A matte is a share of the light, and has no curve. Glass is a picture.
    pictures_[prefix] = request_matte(inputs, prefix, {sheet.file, sheet.channel}, std::string_view(list) == "matte");
  }
}

Card Set::dressed(Card card, const std::string& prefix, const SheetSource& source) const {
  if (pictures_.contains(prefix)) card.matte = pictures_.at(prefix)->view();
  card.color = source.color;
  card.opacity = source.opacity;
  return card;
}

void Set::place(bool casts_depth) {
  Scene& scene = shot_.scene;
  const auto place_all = [&](const char* list, const std::vector<SheetSource>& sheets, bool with_those_in_picture) {
    std::vector<Card> cards;
    for (std::size_t i = 0; i < sheets.size(); ++i) {
      const std::string prefix = item_key(list, i) + ".";
      if (!with_those_in_picture && is_in_picture(document_, prefix)) continue;
      cards.push_back(dressed(place_sheet(document_, prefix, sheets[i], scene, !casts_depth || !meshes_.empty()),
                              prefix, sheets[i]));
    }
    return cards;
  };
  if (casts_depth) {
    Casters seen{.cards = place_all("card", shot_.cards, false)};
    for (const auto& instances : meshes_) std::ranges::copy(instances, std::back_inserter(seen.meshes));
    scene.plate.depth = {shadows_.camera_depth(scene, seen, ground_of(shot_))};
  }
  cards_ = place_all("card", shot_.cards, true);
  openings_ = place_all("opening", shot_.openings, true);
  if (!casts_depth) check_openings();

  const Frustum camera(scene);
  for (const SheetSource& matte : shot_.mattes) {
    const std::string prefix = item_key("matte", mattes_.size()) + ".";
    check_range(prefix + "distance", matte.distance, {.min = 0, .excludes_min = true});
    if (!scene.plate.samples.empty())
      throw InvalidParameter(prefix + "file", "cannot be added to a deep depth pass; merge it into that");
    const auto at = [&](double u, double v) { return camera.point_at({u, v, matte.distance}); };
    mattes_.push_back(dressed({at(-1, -1), at(1, -1) - at(-1, -1), at(-1, 1) - at(-1, -1)}, prefix, matte));
  }
}

// A window that is behind its wall lights nothing that is seen.
void Set::check_openings() {
  for (std::size_t i = 0; i < openings_.size(); ++i) {
    const std::string key = item_key("opening", i);
    if (!is_in_picture(document_, key + ".")) continue;
    const double depth = Frustum(shot_.scene).place_of(openings_[i].at(0.5, 0.5)).z;
    const std::optional<double> wall = depth_of_wall(shot_.openings[i], shot_.scene);
    if (!wall || std::abs(depth / *wall - 1) < 0.2) continue;
    notes_.push_back(fmt::format(
        "{} is at a depth of {:.3g}, and the depth pass has its wall at {:.3g}; remove its size or distance", key,
        depth, *wall));
  }
}

Casters Set::casters_of(const Light& light) const {
  Casters casters;
  for (std::size_t i = 0; i < meshes_.size(); ++i) {
    if (shadows(shot_.meshes[i].lights, light)) std::ranges::copy(meshes_[i], std::back_inserter(casters.meshes));
  }
  for (const auto& [sources, cards] : {std::tie(shot_.cards, cards_), std::tie(shot_.mattes, mattes_)}) {
    for (std::size_t i = 0; i < cards.size(); ++i) {
      if (shadows(sources[i].lights, light)) casters.cards.push_back(cards[i]);
    }
  }
  for (std::size_t i = 0; i < openings_.size(); ++i) {
    const std::string& lights = shot_.openings[i].lights;
    if (lights.empty() ? is_outside(light, openings_[i], shot_.scene.camera) : shadows(lights, light))
      casters.openings.push_back(openings_[i]);
  }
  return casters;
}

SetImages Set::cast(std::vector<std::size_t>& origins) {
  Scene& scene = shot_.scene;
  SetImages images;
  std::vector<Light> lights;
  std::size_t extruded = 0;
  const std::vector<std::size_t> sources = std::exchange(origins, {});
  for (std::size_t i = 0; i < sources.size(); ++i) {
    const LightSources& source = shot_.lights[sources[i]];
    Light light = scene.lights[i];
    const auto typed = [&](const char* key) { return document_.find(light_prefix(sources[i]) + key) != nullptr; };
    // With nothing to give it a picture, a sun fills all space.
    if (light.shadow.image.empty() && light.cookie.image.empty() && !typed("width") && !typed("outside"))
      light.outside = Outside::lit;
    Casters casters = source.casters && light.intensity * light.dimmer > 0 ? casters_of(light) : Casters();
    if (shot_.settings.method == Method::shadow_volume) {
      for (const Instance& instance : casters.meshes)
        extruded += instance.mesh->cutout ? 0 : instance.mesh->triangles.size();
      on_behalf_of("render.method", [&] {
        check_count(extruded, kMostTriangles, "triangles to extrude, over all lights", "use another method");
      });
      light.occluders =
          *images.occluders.emplace_back(std::make_shared<std::vector<Triangle>>(take_solid_triangles(casters)));
    }
    for (const Light& made : shadows_.cast(scene, light, casters, source.casting)) {
      lights.push_back(made.zones.empty() && made.occluders.empty() ? scene.lights[i] : made);
      origins.push_back(sources[i]);
    }
  }
  scene.lights = lights;

  if (!mattes_.empty()) images.holdout = shadows_.hold_out(scene, mattes_);
  images.maps = shadows_.finish();
  if (mattes_.empty()) return images;
  scene.plate.depth = {images.holdout->depth.view()};
  scene.plate.samples = images.holdout->samples;
  scene.plate.all_edges_sampled = false;
  return images;
}

}  // namespace tyndall::io
