#include "io/tools/inspect.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <functional>

#include "io/camera/header_camera.h"
#include "io/camera/pose.h"
#include "io/frames.h"
#include "io/image/image_file.h"
#include "io/model/model.h"
#include "optics/beam.h"
#include "scene/table.h"

namespace tyndall::io {
namespace {

using Json = nlohmann::ordered_json;

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json describe_rect(const Rect& r) { return {{"x", r.x}, {"y", r.y}, {"width", r.width}, {"height", r.height}}; }

Json describe_parts(const ImageFile& file) {
  Json parts = Json::array();
  for (const Part& part : file.parts()) {
    std::vector<std::string> channels;
    channels.reserve(part.channels.size());
    for (const Channel& channel : part.channels) channels.push_back(channel.name);
    parts.push_back({{"name", text_or_null(part.name)}, {"deep", part.deep}, {"channels", channels}});
  }
  return parts;
}

// Every key is there, and null until it is known.
Json blank(std::initializer_list<const char*> keys) {
  Json object = Json::object();
  for (const char* key : keys) object[key] = nullptr;
  return object;
}

Json describe_color(const ImageFile& file) {
  constexpr auto kCurveNames = std::to_array({"linear", "srgb", "rec709", "log", "gamma"});
  Json color = blank({"layer", "alpha", "bits", "transfer", "primaries", "note"});
  try {
    const Selection selection = file.color({});
    const Image image = file.describe(selection);
    color["layer"] = selection.label;
    color["alpha"] = selection.channels.size() == 4;
    color["bits"] = image.encoding.bits;
    color["transfer"] = kCurveNames.at(static_cast<std::size_t>(image.encoding.transfer.curve));
    if (image.primaries) color["primaries"] = gamut_name(*image.primaries);
  } catch (const Error& doubt) {
    color["note"] = doubt.what();
  }
  return color;
}

Json describe_depth(ImageFile& file) {
  Json depth = blank({"channel", "position", "kind", "least", "greatest", "sky", "note"});
  Selection selection;
  try {
    selection = file.depth({});
  } catch (const Error& doubt) {
    depth["note"] = doubt.what();
    return depth;
  }
  const DepthReading reading = file.kind_of(selection);
  depth[reading.kind == DepthKind::position ? "position" : "channel"] = selection.label;
  if (reading.certainty == DepthReading::Certainty::known) {
    depth["kind"] = kDepthKinds.at(static_cast<std::size_t>(reading.kind));
  } else {
    depth["note"] = "the file " + reading.doubt;
  }
  if (reading.kind == DepthKind::position) return depth;

  Image image;
  file.request_depth(image, selection);
  file.decode();
  const auto all = static_cast<double>(image.pixels.size());
  const auto is_surface = [](float z) { return z > 0 && z < kStoredSky; };
  depth["sky"] = static_cast<double>(std::erase_if(image.pixels, std::not_fn(is_surface))) / all;
  if (image.pixels.empty()) return depth;
  depth["least"] = std::ranges::min(image.pixels);
  depth["greatest"] = std::ranges::max(image.pixels);
  return depth;
}

Json describe_camera(const ImageFile& file) {
  Json camera =
      blank({"source", "type", "position", "forward", "fov", "width", "shift", "scale", "roll", "matrix", "note"});
  const auto header = read_camera(file.attributes(), file.parts().front().frame);
  if (!header) return camera;
  // Adding 0 turns -0 into 0.
  const auto numbers = [](Double3 v) { return Json{v.x + 0., v.y + 0., v.z + 0.}; };
  const Pose pose(header->matrix);
  camera["source"] = header->source;
  camera["position"] = numbers(pose.position);
  if (header->fault.empty()) {
    camera["forward"] = numbers(pose.forward);
    camera["matrix"] = header->matrix;
  }
  if (const auto& lens = header->lens) {
    camera["type"] = lens->orthographic ? "orthographic" : "perspective";
    camera[lens->orthographic ? "width" : "fov"] = lens->orthographic ? lens->width : fov_of(lens->width);
    if (lens->film.shift != Pair{}) camera["shift"] = lens->film.shift;
    if (lens->film.scale != FilmBack{}.scale) camera["scale"] = lens->film.scale;
    if (lens->film.roll != 0) camera["roll"] = lens->film.roll;
  } else {
    camera["note"] = "the header has no lens; set camera.fov, or camera.focal and camera.aperture";
  }
  if (!header->note.empty()) camera["note"] = "the header " + header->note;
  if (!header->fault.empty()) camera["note"] = "the header " + header->fault;
  return camera;
}

std::string as_text(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{:.6g}", value.get<double>() + 0.);
  if (value.is_boolean()) return value.get<bool>() ? "yes" : "no";
  if (!value.is_array()) return value.dump();
  std::vector<std::string> items;
  for (const Json& item : value) items.push_back(item.is_array() ? "[" + as_text(item) + "]" : as_text(item));
  return fmt::format("{}", fmt::join(items, ", "));
}

Json describe_model(const std::filesystem::path& path) {
  const Model model(path);
  const auto names = [](const auto& nodes) {
    Json all;
    for (const auto& node : nodes) all.push_back(node.name);
    return all;
  };
  std::size_t triangles = 0;
  for (const Instance& instance : model.instances_at(0)) triangles += instance.mesh->triangles.size();
  return {{"file", path.string()},
          {"triangles", triangles},
          {"seconds", model.duration()},
          {"cameras", names(model.cameras_at(0))},
          {"lights", names(model.lights_at(0))}};
}

void list(const std::string& name, const Json& value, std::string& text) {
  if (value.is_array() && value.front().is_object()) {
    for (const Json& item : value) list("part", item, text);
  } else if (value.is_object() && value.contains("x")) {
    text += fmt::format("{:<16}{}x{} from {}, {}\n", name, as_text(value["width"]), as_text(value["height"]),
                        as_text(value["x"]), as_text(value["y"]));
  } else if (value.is_object()) {
    const bool none = std::ranges::all_of(value, [](const Json& member) { return member.is_null(); });
    text += none ? fmt::format("{:<16}none\n", name) : name + "\n";
    for (const auto& member : value.items()) list("  " + member.key(), member.value(), text);
  } else if (!value.is_null()) {
    text += fmt::format("{:<16}{}\n", name, as_text(value));
  }
}

Json describe_image(const std::filesystem::path& path) {
  const std::vector<int> frames = is_pattern(path) ? frames_on_disk(path) : std::vector<int>();
  ImageFile file(frames.empty() ? path : at_frame(path, frames.front()));
  const Frame& frame = file.parts().front().frame;
  return {{"file", file.path().string()},
          {"frames", text_or_null(describe_frames(frames))},
          {"renderer", text_or_null(name_of(writer_of(file.attributes())))},
          {"display_window", describe_rect(frame.display_window)},
          {"data_window", describe_rect(frame.data_window)},
          {"pixel_aspect", frame.pixel_aspect},
          {"parts", describe_parts(file)},
          {"color", describe_color(file)},
          {"depth", describe_depth(file)},
          {"camera", describe_camera(file)}};
}

}  // namespace

std::string inspect(const std::filesystem::path& path, bool as_json) {
  const Json report = Model::is_model(path) ? describe_model(path) : describe_image(path);
  if (as_json) return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
  std::string text;
  for (const auto& member : report.items()) list(member.key(), member.value(), text);
  return text;
}

}  // namespace tyndall::io
