#include "io/shot/placement.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/camera/pose.h"
#include "io/text.h"

namespace tyndall::io {
namespace {

// The keys of one camera or light.
class Keys {
 public:
  Keys(const Document& document, std::string prefix) : document_(document), prefix_(std::move(prefix)) {}

  [[nodiscard]] bool has(const char* key) const { return document_.find(prefix_ + key) != nullptr; }
  [[noreturn]] void fail(const char* key, const std::string& problem) const {
    throw InvalidParameter(prefix_ + key, problem);
  }

  void place(const Placement& typed, const Aim& aim, const Evidence& evidence, const ShotFile& shot,
             Matrix& matrix) const {
    if (has("matrix") || is_aimed_by_picture(document_, prefix_)) return;
    if (evidence.header) {
      if (!evidence.header->fault.empty()) fail("from", evidence.file + " " + evidence.header->fault);
      matrix = evidence.header->matrix;
    } else if (has("from")) {
      fail("from", evidence.file + " has no camera in its header; name a .chan file, or type a matrix or a position");
    } else if (needs_header(document_, prefix_)) {
      fail("matrix",
           fmt::format("is missing{}; add it, or a position with a target or a rotation, or a .chan file as `from`",
                       evidence.file.empty() ? "" : ", and " + evidence.file + " has no camera in its header"));
    } else {
      matrix = typed_pose(typed, aim, shot);
    }
  }

  // What is typed wins.
  void take_film(const FilmBack& header, FilmBack& film) const {
    if (!has("film.shift")) film.shift = header.shift;
    if (!has("film.scale")) film.scale = header.scale;
    if (!has("film.roll")) film.roll = header.roll;
  }

 private:
  [[nodiscard]] bool is_point() const { return has("type") && document_.find(prefix_ + "type")->text == "point"; }

  [[nodiscard]] Matrix typed_pose(const Placement& typed, const Aim& aim, const ShotFile& shot) const {
    if (!has("position")) fail("position", "is missing; add it, as [x, y, z]");
    if (is_point() && !has("rotation") && !has("target"))
      return matrix_from_rotation(typed.position, {}, RotationOrder::xyz);
    if (has("rotation")) {
      if (typed.rotation_order == RotationOrder::none && needs_order(typed.rotation)) {
        fail("rotation_order",
             R"(is missing; a rotation about several axes needs it: "xyz" in Blender, Maya and Houdini, )"
             R"("zxy" in Nuke)");
      }
      return matrix_from_rotation(typed.position, typed.rotation, typed.rotation_order);
    }
    if (has("pan") || has("tilt")) {
      if (shot.setup.up == UpAxis::none)
        fail(has("pan") ? "pan" : "tilt", R"(needs the world's up axis; set world.up to "y" or "z")");
      const Vector turns =
          shot.setup.up == UpAxis::z ? Vector{aim.tilt, 0, aim.pan} : Vector{aim.tilt - 90, aim.pan, 0};
      return matrix_from_rotation(typed.position, turns, RotationOrder::xyz);
    }
    if (!has("target")) fail("target", "is missing; a position needs a target or a rotation");
    if (typed.target == typed.position) fail("target", "is the same as the position; move one of them");
    if (shot.setup.up == UpAxis::none) fail("target", R"(needs the world's up axis; set world.up to "y" or "z")");
    return matrix_from_target(typed.position, typed.target, shot.setup.up, is_mirrored(shot.scene.camera.matrix));
  }

  const Document& document_;
  std::string prefix_;
};

// A model's camera or light, where the shot's mesh of the same file has put it.
template <class Node>
Node find_node(const Keys& keys, const char* kind, const Placement& typed, const std::string& own_name,
               const ShotFile& shot, double frame, const std::function<std::vector<Node>(double)>& nodes_at) {
  const auto mesh = std::ranges::find(shot.meshes, typed.from, &MeshSource::file);
  const MeshSource source = mesh == shot.meshes.end() ? MeshSource() : *mesh;
  const std::vector<Node> nodes = nodes_at((frame - source.start) / shot.setup.sequence.fps);
  auto found = std::ranges::find(nodes, typed.node.empty() ? own_name : typed.node, &Node::name);
  if (typed.node.empty() && nodes.size() == 1) found = nodes.begin();
  if (found == nodes.end()) {
    if (nodes.empty()) keys.fail("from", fmt::format("{} has no {}s; export them too", typed.from, kind));
    std::vector<std::string> names;
    names.reserve(nodes.size());
    for (const Node& node : nodes) names.push_back(fmt::format("\"{}\"", node.name));
    const std::string fault =
        typed.node.empty() ? fmt::format("several {}s", kind) : fmt::format("no {} \"{}\"", kind, typed.node);
    keys.fail("node", fmt::format("{} has {}; choose one of {}", typed.from, fault, join(names)));
  }
  Node node = *found;
  node.matrix = source.moved(node.matrix);
  return node;
}

HeaderCamera camera_in_model(const Keys& keys, const Evidence& evidence, double frame, const ShotFile& shot) {
  const auto camera = find_node<ModelCamera>(keys, "camera", shot.camera, {}, shot, frame,
                                             [&](double seconds) { return evidence.model->cameras_at(seconds); });
  const double width = camera.width ? *camera.width : camera.height.value_or(1) * evidence.picture.aspect();
  const double scale = camera.orthographic ? length(Pose::column(camera.matrix, 0)) : 1;
  return {.matrix = camera.matrix, .lens = Lens{camera.orthographic, width * scale}};
}

// What is typed wins.
HeaderCamera take_light_from_model(const Keys& keys, const Model& model, double frame, ShotFile& shot,
                                   std::size_t index) {
  Light& light = shot.scene.lights[index];
  const auto found = find_node<ModelLight>(keys, "light", shot.lights[index].placement, light.name, shot, frame,
                                           [&](double seconds) { return model.lights_at(seconds); });
  if (!keys.has("type")) light.type = found.type;
  if (!keys.has("color")) light.color = found.color;
  if (!keys.has("intensity")) light.intensity = found.intensity;
  if (found.type == LightType::spot && !keys.has("fov")) light.fov = std::min(found.fov, 179.);
  if (found.type == LightType::spot && !keys.has("edge_fade")) light.edge_fade = found.edge_fade;
  return {.matrix = found.matrix};
}

const Lens* lens_in(const Evidence& evidence) {
  return evidence.header && evidence.header->lens ? &*evidence.header->lens : nullptr;
}

std::string no_lens(const Evidence& evidence, const char* remedy) {
  return fmt::format("is missing{}; set {}",
                     evidence.header ? ", and " + evidence.file + " has a camera but no lens" : "", remedy);
}

// Returns the header's lens, if it suits the light.
const Lens* take_type_from_lens(const Keys& keys, const Evidence& evidence, Light& light) {
  const Lens* lens = lens_in(evidence);
  if (lens == nullptr) return nullptr;
  const LightType type = lens->orthographic ? LightType::sun : LightType::spot;
  if (keys.has("type") && light.type != type && evidence.has_map) {
    keys.fail("type", fmt::format("{} was rendered as a {} sees; remove the type, or render it again", evidence.file,
                                  lens->orthographic ? "sun" : "spot"));
  }
  if (!keys.has("type")) light.type = type;
  return light.type == type ? lens : nullptr;
}

bool is_all_in_picture(const Document& document, const ShotFile& shot) {
  for (std::size_t i = 0; i < shot.lights.size(); ++i) {
    const Keys light(document, light_prefix(i));
    if (!light.has("in_picture") && !light.has("corner")) return false;
  }
  return shot.meshes.empty() && !shot.lights.empty();
}

}  // namespace

bool needs_header(const Document& document, const std::string& prefix) {
  const Keys keys(document, prefix);
  return !keys.has("matrix") && !keys.has("position") && !keys.has("target") && !keys.has("rotation") &&
         !is_aimed_by_picture(document, prefix);
}

bool is_aimed_by_picture(const Document& document, const std::string& prefix) {
  const Keys keys(document, prefix);
  return keys.has("in_picture") || keys.has("corner") || keys.has("patch");
}

void place_camera(const Document& document, Evidence evidence, double frame, ShotFile& shot) {
  const Keys keys(document, "camera.");
  if (evidence.model != nullptr) evidence.header = camera_in_model(keys, evidence, frame, shot);
  Camera& camera = shot.scene.camera;
  if (evidence.header && shot.setup.up == UpAxis::none) shot.setup.up = evidence.header->up;
  // Where all else is placed by the picture, the camera's own space will do for the world.
  const bool at_origin =
      needs_header(document, "camera.") && !evidence.header && !keys.has("from") && is_all_in_picture(document, shot);
  if (at_origin && shot.setup.up == UpAxis::none) shot.setup.up = UpAxis::y;
  if (shot.scene.medium.height.up == UpAxis::none) shot.scene.medium.height.up = shot.setup.up;
  if (!at_origin) keys.place(shot.camera, {}, evidence, shot, camera.matrix);

  const Lens* lens = lens_in(evidence);
  if (lens != nullptr) {
    if (!keys.has("type") && lens->orthographic) camera.type = CameraType::orthographic;
    keys.take_film(lens->film, camera.film);
  }
  const bool orthographic = camera.type == CameraType::orthographic;
  if (keys.has(orthographic ? "width" : "focal")) return;
  if (shot.setup.fov && !orthographic) {
    camera.focal = camera.aperture / width_of(*shot.setup.fov);
  } else if (shot.camera.vertical_fov && !orthographic) {
    camera.focal = camera.aperture / width_of(*shot.camera.vertical_fov) / evidence.picture.aspect();
  } else if (lens != nullptr && lens->orthographic == orthographic) {
    (orthographic ? camera.width : camera.focal) = orthographic ? lens->width : camera.aperture / lens->width;
  } else if (!keys.has("matrix") || keys.has("from")) {
    keys.fail(orthographic ? "width" : "focal", no_lens(evidence, orthographic ? "it" : "it and the aperture, or fov"));
  }
}

void place_light(const Document& document, Evidence evidence, double frame, ShotFile& shot, std::size_t index) {
  const Keys keys(document, light_prefix(index));
  if (evidence.model != nullptr) evidence.header = take_light_from_model(keys, *evidence.model, frame, shot, index);
  Light& light = shot.scene.lights[index];
  const Placement& typed = shot.lights[index].placement;
  keys.place(typed, shot.lights[index].aim, evidence, shot, light.matrix);
  if (light.type == LightType::point || evidence.model != nullptr) return;

  const Lens* lens = take_type_from_lens(keys, evidence, light);
  // A light's picture has the shape of its texels' grid.
  const double aspect = evidence.picture.aspect() / evidence.picture.pixel_aspect;
  if (lens != nullptr) {
    FilmBack film = lens->film;
    film.scale[1] /= evidence.picture.pixel_aspect;
    keys.take_film(film, light.film);
  }
  const bool sun = light.type == LightType::sun;
  if (keys.has(sun ? "width" : "fov")) return;
  if (typed.vertical_fov && !sun) {
    light.fov = fov_of(width_of(*typed.vertical_fov) * aspect);
  } else if (lens != nullptr) {
    (sun ? light.width : light.fov) = sun ? lens->width : fov_of(lens->width);
  } else if (evidence.has_map && (!keys.has("matrix") || keys.has("from"))) {
    keys.fail(sun ? "width" : "fov", no_lens(evidence, "it to that of the camera which rendered the shadow map"));
  }
}

}  // namespace tyndall::io
