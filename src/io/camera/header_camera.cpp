#include "io/camera/header_camera.h"

#include <ImathMatrix.h>
#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>

#include "io/camera/pose.h"
#include "io/image/metadata.h"
#include "io/text.h"

namespace tyndall::io {
namespace {

// A header's matrices multiply row vectors, as Imath's do.
using Imath::M44d;

std::optional<M44d> first_matrix(const Attributes& attributes, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const auto found = attributes.find(name);
    if (found == attributes.end() || found->second.numbers.size() != 16) continue;
    M44d matrix;
    for (int i = 0; i < 16; ++i) matrix[i / 4][i % 4] = found->second.numbers[i];
    if (std::isnormal(matrix.determinant()) || name != std::string_view("worldtocamera")) return matrix;
  }
  return std::nullopt;
}

Double3 row(const M44d& matrix, int index) { return {matrix[index][0], matrix[index][1], matrix[index][2]}; }

std::optional<Lens> lens_of(std::optional<double> fov) {
  if (!fov || !(*fov > 0 && *fov < 180)) return std::nullopt;
  return Lens{false, width_of(*fov)};
}

// +1 for a camera that looks down its +Z. `projection` takes its own space to the picture.
double forward_sign(const M44d& projection, bool orthographic, double by_handedness) {
  const double deeper = projection[2][2];
  if (orthographic) return deeper == 0 ? by_handedness : std::copysign(1., deeper);
  if (projection[2][3] > 0) return 1;
  // Mantra negates w, but its depth still rises along +Z from a near plane in front.
  return deeper > 0 && projection[3][2] < deeper ? 1 : -1;
}

// Single precision leaves a little of everything, which would make a plain lens look shifted or squeezed.
double settled(double value, double plain) { return std::abs(value - plain) < 2e-5 ? plain : value; }

std::optional<Lens> lens_of(const M44d& projection, bool orthographic, double forward, const Frame& frame) {
  // A place p on the plane at depth 1 is at p x scale + offset in the picture, which runs from -1 to 1 with y up.
  const int from = orthographic ? 3 : 2;
  const double w = std::abs(projection[from][3]);
  Imath::M22d scale(projection[0][0] / w, projection[0][1] / w, projection[1][0] / w, projection[1][1] / w);
  Imath::V2d offset = Imath::V2d(projection[from][0], projection[from][1]) * (orthographic ? 1 : forward) / w;
  if (!std::isnormal(scale.determinant())) return std::nullopt;
  if (scale.determinant() < 0 && scale[0][0] > 0) {
    // y runs down. OpenEXR's own definition also runs from 0 to 1.
    const bool from_zero = std::min(offset.x, offset.y) > 0.25;
    const Imath::M22d turn(from_zero ? 2 : 1, 0, 0, from_zero ? -2 : -1);
    scale = scale * turn;
    offset = offset * turn + (from_zero ? Imath::V2d(-1, 1) : Imath::V2d(0));
  }

  const Imath::M22d window = scale.inverse();
  const Imath::V2d right(window[0][0], window[0][1]);
  const Imath::V2d up(window[1][0], window[1][1]);
  const double width = 2 * right.length();
  const Imath::V2d shift = -offset * window / width;
  return Lens{orthographic,
              width,
              {{settled(shift.x, 0), settled(shift.y, 0)},
               {1, settled(up.length() * frame.aspect() / right.length(), 1)},
               settled(std::atan2(right.y, right.x), 0) / kRadians}};
}

// Arnold, Karma, Mantra, RenderMan, and whatever else follows them.
HeaderCamera from_matrices(const Attributes& attributes, const M44d& world_to_camera, const Frame& frame) {
  M44d to_world = world_to_camera.inverse();
  for (int axis = 0; axis < 3; ++axis) {
    const double size = length(row(to_world, axis));
    for (int i = 0; i < 3; ++i) to_world[axis][i] /= size;
  }
  HeaderCamera camera{.source = "worldToCamera"};
  // In a right-handed world, only a camera that looks down its +Z is mirrored.
  double forward = to_world.determinant() < 0 ? 1 : -1;

  const auto to_picture = first_matrix(attributes, {"worldtondc_d", "worldtondc", "worldtoscreen"});
  if (to_picture && !to_picture->equalWithRelError(world_to_camera, 1e-6)) {
    M44d projection = to_world * *to_picture;
    // A projection and its negative are the same.
    if (projection[0][0] < 0) projection *= -1;
    const bool orthographic = std::abs(projection[2][3]) < 1e-6 * std::abs(projection[0][0]);
    forward = forward_sign(projection, orthographic, forward);
    camera.lens = lens_of(projection, orthographic, forward, frame);
    camera.source += attributes.contains("worldtoscreen") ? " and worldToScreen" : " and worldToNDC";
  }
  for (const char* name : {"camerafov", "fieldofviewhorizontal"}) {
    if (!camera.lens) camera.lens = lens_of(number_of(attributes, name));
  }
  camera.matrix = matrix_from(row(to_world, 3), row(to_world, 0), row(to_world, 1), row(to_world, 2) * forward);
  return camera;
}

// V-Ray's camera has a Z-up world in mind, so from a Y-up host its axes are a quarter turn out.
UpAxis vray_up(const Attributes& attributes, Double3 right, std::string& note) {
  const std::string host = lower_case(text_of(attributes, "vrayinfo/vrayversion"));
  const std::string scene = lower_case(text_of(attributes, "vrayinfo/filename"));
  if (host.contains("maya") || scene.ends_with(".ma") || scene.ends_with(".mb")) return UpAxis::y;
  if (host.contains("3ds") || scene.ends_with(".max")) return UpAxis::z;
  const bool level_in_y = std::abs(right.y) < 1e-4;
  if (level_in_y == (std::abs(right.z) < 1e-4)) return UpAxis::none;
  note = fmt::format(
      "does not name V-Ray's host; its camera is level in a {}-up world, so that is taken; set world.up to be sure",
      level_in_y ? "Y" : "Z");
  return level_in_y ? UpAxis::y : UpAxis::z;
}

HeaderCamera from_vray(const Attributes& attributes, const M44d& to_world, UpAxis up) {
  HeaderCamera camera{.source = "cameraTransform and cameraFov"};
  const Double3 x = unit(row(to_world, 0));
  const Double3 y = unit(row(to_world, 1));
  const Double3 z = unit(row(to_world, 2));
  camera.up = up == UpAxis::none ? vray_up(attributes, x, camera.note) : up;
  camera.matrix = camera.up == UpAxis::z ? matrix_from(row(to_world, 3), x, y, z * -1)
                                         : matrix_from(row(to_world, 3), x, z * -1, y * -1);
  if (camera.up == UpAxis::none) {
    camera.fault = R"(does not say which way V-Ray's camera looks; set world.up to "y" for Maya or "z" for 3ds Max)";
  } else if (std::max({std::abs(dot(x, y)), std::abs(dot(y, z)), std::abs(dot(z, x))}) > 1e-3) {
    camera.fault = "has a skewed V-Ray camera, as lens shift makes; type the camera, with its film.shift";
  }
  if (number_of(attributes, "cameraprojection").value_or(0) == 0)
    camera.lens = lens_of(number_of(attributes, "camerafov"));
  return camera;
}

HeaderCamera from_redshift(const Attributes& attributes, const M44d& to_world, const Frame& frame) {
  HeaderCamera camera{
      matrix_from(row(to_world, 3), unit(row(to_world, 0)), unit(row(to_world, 1)), unit(row(to_world, 2)))};
  camera.source = "rs/camera";
  std::optional<double> fov = number_of(attributes, "rs/camera/fov");
  // Redshift's manual says radians, while its users' scripts read degrees.
  if (fov && *fov > 0 && *fov < std::numbers::pi) {
    camera.note = fmt::format("has an rs/camera/fov of {:.4g}, which is read as radians; set fov to be sure", *fov);
    camera.settled_by = "fov";
    *fov /= kRadians;
  }
  camera.lens = lens_of(fov);
  if (const double height = number_of(attributes, "rs/camera/orthoheight").value_or(0); height > 0 && !camera.lens) {
    camera.lens = Lens{true, height * frame.aspect()};
  }
  const auto shift = attributes.find("rs/camera/shift");
  if (shift != attributes.end() && std::ranges::any_of(shift->second.numbers, [](double x) { return x != 0; })) {
    camera.note = "has an rs/camera/shift, whose unit is not known and which is left out; set film.shift";
    camera.settled_by = "film.shift";
  }
  return camera;
}

// Left-handed and Z up. At rest the camera looks along +X, with +Y on its right.
std::optional<HeaderCamera> from_unreal(const Attributes& attributes) {
  const auto find = [&](const std::string& name) {
    std::optional<double> number;
    for (const char* table : {"unreal/layerdata/rgba/", "unreal/camera/finalimage/", "unreal/camera/"}) {
      if (!number) number = number_of(attributes, table + name);
    }
    return number;
  };
  std::vector<double> numbers;
  for (const char* name : {"curpos/x", "curpos/y", "curpos/z", "currot/roll", "currot/pitch", "currot/yaw"}) {
    const std::optional<double> number = find(name);
    if (!number) return std::nullopt;
    numbers.push_back(*number);
  }
  const Matrix m = matrix_from_rotation({numbers[0], numbers[1], numbers[2]}, {-numbers[3], -numbers[4], numbers[5]},
                                        RotationOrder::xyz);
  return HeaderCamera{matrix_from(Pose::column(m, 3), Pose::column(m, 1), Pose::column(m, 2), Pose::column(m, 0)),
                      lens_of(find("fov")), "unreal/camera", UpAxis::z};
}

}  // namespace

std::optional<HeaderCamera> read_camera(const Attributes& attributes, const Frame& frame, UpAxis up) {
  const auto world_to_camera = first_matrix(attributes, {"worldtocamera_d", "worldtocamera"});
  if (const auto transform = first_matrix(attributes, {"cameratransform"}))
    return from_vray(attributes, *transform, up);
  // OpenImageIO renames V-Ray's matrix without inverting it.
  if (world_to_camera && writer_of(attributes) == Writer::vray) return from_vray(attributes, *world_to_camera, up);
  if (const auto transform = first_matrix(attributes, {"rs/camera/transform"})) {
    return from_redshift(attributes, *transform, frame);
  }
  if (!world_to_camera) return from_unreal(attributes);

  HeaderCamera camera = from_matrices(attributes, *world_to_camera, frame);
  if (camera.lens && std::abs(camera.lens->film.scale[1] - 1) > 0.02) {
    camera.note = fmt::format(
        "has a projection {:.3g} times as tall as its pixels' shape gives, which is followed; set film.scale to be "
        "sure",
        camera.lens->film.scale[1]);
    camera.settled_by = "film.scale";
  }
  return camera;
}

}  // namespace tyndall::io
