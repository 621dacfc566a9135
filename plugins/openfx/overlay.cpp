// Handles in the host's viewer, which place the light.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "clips.h"
#include "instance.h"
#include "io/shot/placement.h"
#include "node_shot.h"
#include "optics/frustum.h"
#include "panel.h"

namespace tyndall::ofx {
namespace {

constexpr double kRadius = 10;  // in pixels of the screen

struct Handle {
  std::string key;
  Point at;
  double depth = 0;  // of a point in the world, which keeps it as it is dragged
};

class Handles {
 public:
  Handles(const Instance& instance, double time) : values_(Panel(instance.effect, instance.handle).read(time)) {
    picture_ = Clip(instance.handle, kSource, time).picture(values_.get<Pair>("plate.format"));
    for (const Control& control : controls_of(instance.effect)) {
      const std::string& key = control.key;
      const bool flat = key == "light.in_picture" || key == "light.patch" || key == "rays.center";
      const bool in_world = key == "light.position" || key == "light.target";
      if ((!flat && !in_world) || !applies(instance.effect, control, values_)) continue;
      if (flat) {
        all.push_back({key, point_at(values_.get<Pair>(key))});
        continue;
      }
      if (!camera_) find_camera(instance.effect, time);
      const Double3 place = camera_->place_of(to_double3(values_.get<Vector>(key)));
      if (place.z > 0) all.push_back({key, point_at({(1 + place.x) / 2, (1 - place.y) / 2}), place.z});
    }
  }

  // What puts a handle at a point.
  [[nodiscard]] Value value_for(const Handle& handle, Point at) const {
    const Pair share = {(at.x - picture_.x1) / (picture_.x2 - picture_.x1),
                        (picture_.y2 - at.y) / (picture_.y2 - picture_.y1)};
    if (handle.depth == 0) return share;
    return to_vector(camera_->point_at({2 * share[0] - 1, 1 - 2 * share[1], handle.depth}));
  }

  std::vector<Handle> all;

 private:
  [[nodiscard]] Point point_at(Pair share) const {
    return {std::lerp(picture_.x1, picture_.x2, share[0]), std::lerp(picture_.y2, picture_.y1, share[1])};
  }

  // With no pixels, which a host gives only to a render.
  void find_camera(Effect effect, double time) {
    const NodeShot node(effect, values_, {.depth = true}, time, 24);
    const io::Document document = node.source().document_at(node.frame());
    io::ShotFile file = node.source().interpret_at(document, node.frame());
    const double aspect = (picture_.x2 - picture_.x1) / (picture_.y2 - picture_.y1);
    io::Evidence evidence;
    evidence.picture.pixel_aspect = aspect;
    io::place_camera(document, evidence, node.frame(), file);
    camera_.emplace(file.scene.camera, aspect);
  }

  Values values_;
  Box picture_{};
  std::optional<Frustum> camera_;
};

// Pairs of points: a sun for the light, a ring for its aim, and a line between.
std::vector<Point> outline_of(const std::vector<Handle>& handles, Point pixel) {
  constexpr int kSides = 24;
  std::vector<Point> lines;
  for (const Handle& handle : handles) {
    const auto add = [&](int step, double radius) {
      const double angle = 2 * std::numbers::pi * step / kSides;
      lines.push_back(
          {handle.at.x + radius * pixel.x * std::cos(angle), handle.at.y + radius * pixel.y * std::sin(angle)});
    };
    const bool shines = handle.key != "light.patch" && handle.key != "light.target";
    for (int step = 0; step < kSides; ++step) {
      add(step, kRadius);
      add(step + 1, kRadius);
      if (!shines || step % 3 != 0) continue;
      add(step, 1.3 * kRadius);
      add(step, 1.9 * kRadius);
    }
  }
  if (handles.size() == 2) lines.insert(lines.end(), {handles[0].at, handles[1].at});
  return lines;
}

// A host with no draw suite has made an OpenGL context current. We call its OpenGL, and so link none.
void draw_lines(DrawContext* context, const std::vector<Point>& lines, const std::array<float, 4>& color) {
  if (context != nullptr && suites().draw != nullptr) {
    suites().draw->set_color(context, color.data());
    suites().draw->draw(context, DrawSuite::kLines, lines.data(), static_cast<int>(lines.size()));
    return;
  }
  const auto call = [](const char* name, auto... arguments) {
    if (void* function = dlsym(RTLD_DEFAULT, name))
      reinterpret_cast<void (*)(decltype(arguments)...)>(function)(arguments...);
  };
  constexpr unsigned kGlLines = 1;
  call("glColor4fv", color.data());
  call("glBegin", kGlLines);
  for (const Point& point : lines) call("glVertex2d", point.x, point.y);
  call("glEnd");
}

Status act(std::string_view action, const Properties& arguments) {
  Instance& instance = instance_of(static_cast<ImageEffect*>(arguments.pointer("OfxPropEffectInstance")));
  const Panel panel(instance.effect, instance.handle);
  if (action == "OfxInteractActionPenUp" || action == "OfxInteractActionPenMotion") {
    if (instance.dragged.empty()) return Status::unhandled;
  }
  if (action == "OfxInteractActionPenUp") {
    instance.dragged.clear();
    panel.end_edit();
    return Status::ok;
  }
  const Handles handles(instance, arguments.number("OfxPropTime"));
  if (handles.all.empty()) return Status::unhandled;
  const Point pixel = arguments.point("OfxInteractPropPixelScale", 1);
  if (action == "OfxInteractActionDraw") {
    auto* const context = static_cast<DrawContext*>(arguments.pointer("OfxInteractPropDrawContext"));
    // A shadow keeps it in sight on a bright sky.
    const std::vector<Point> lines = outline_of(handles.all, pixel);
    std::vector<Point> shadow = lines;
    for (Point& point : shadow) point = {point.x + pixel.x, point.y - pixel.y};
    draw_lines(context, shadow, {0, 0, 0, 1});
    draw_lines(context, lines, {1, 0.85F, 0.3F, 1});
    return Status::ok;
  }
  const Point pen = arguments.point("OfxInteractPropPenPosition");
  if (action == "OfxInteractActionPenDown") {
    const auto distance = [&](const Handle& handle) {
      return std::hypot((handle.at.x - pen.x) / pixel.x, (handle.at.y - pen.y) / pixel.y);
    };
    const Handle& nearest = *std::ranges::min_element(handles.all, {}, distance);
    if (distance(nearest) > 2 * kRadius) return Status::unhandled;
    if (std::exchange(instance.dragged, nearest.key).empty()) panel.begin_edit("Move the light");
    return Status::ok;
  }
  const auto held = std::ranges::find(handles.all, instance.dragged, &Handle::key);
  if (held != handles.all.end()) panel.write(held->key, handles.value_for(*held, pen));
  return Status::ok;
}

}  // namespace

Status overlay_entry(const char* action, const void* /*handle*/, PropertySet* in, PropertySet* /*out*/) noexcept {
  const std::string_view name = action;
  if (name == "OfxActionDescribe" || name == "OfxActionCreateInstance" || name == "OfxActionDestroyInstance")
    return Status::ok;
  if (name != "OfxInteractActionDraw" && !name.starts_with("OfxInteractActionPen")) return Status::unhandled;
  try {
    return act(name, Properties(in));
  } catch (...) {
    return Status::unhandled;  // The render says what is wrong.
  }
}

}  // namespace tyndall::ofx
