// The picture, and the bar above it.
#include <GL/gl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/edit/values.h"
#include "io/image/views.h"
#include "ui/panels.h"

namespace tyndall::viewer {
namespace {

constexpr ParameterInfo kExposure = {.unit = "stops", .range = {-12, 12}, .slider = {-5, 5}};

std::string title_of(std::string pass) {
  if (pass.starts_with("group_")) return "Group " + pass.substr(pass.find('_') + 1);
  pass[0] = static_cast<char>(std::toupper(pass[0]));
  return pass;
}

void draw_views(Session& session) {
  static const std::vector<io::Transfer> views = [&] {
    std::vector<io::Transfer> found;
    session.attempt([&] { found = io::config_views(); });
    return found;
  }();
  Request::Show& show = session.request.show;
  if (choice("As the shot's output", show.view.empty())) show.display = show.view = "";
  for (std::size_t i = 0; i < views.size(); ++i) {
    const io::Transfer& view = views[i];
    if (i == 0 || view.display != views[i - 1].display) {
      ImGui::Separator();
      text(view.display, kDim, Type::small);
    }
    ImGui::PushID(view.display.c_str());
    if (choice(view.name, show.view == view.name && show.display == view.display)) {
      show.display = view.display;
      show.view = view.name;
    }
    ImGui::PopID();
  }
  ImGui::Separator();
  if (views.empty()) return text("Set $OCIO to a config for its views", kDim, Type::small);
  ImGui::BeginDisabled(show.view.empty());
  if (choice("Use it for the shot's output", false)) {
    session.edit("Output View", [&](io::ShotText& shot) {
      io::assign(shot, "output.display", show.display, session.frame());
      io::assign(shot, "output.view", show.view, session.frame());
    });
  }
  ImGui::EndDisabled();
}

void place_picture(Desk& desk, const io::Frame& frame, const ImRect& area) {
  const ImVec2 pixels(single(frame.display_window.width * frame.pixel_aspect), single(frame.display_window.height));
  const ImVec2 room = (area.GetSize() - ImVec2(px(24), px(24))) / pixels;
  const float zoom = desk.zoom.value_or(std::max(std::min(room.x, room.y), 0.01F));
  if (!desk.zoom) desk.pan = {};
  // Some of it stays in sight.
  const ImVec2 reach = ImMax((pixels * zoom + area.GetSize()) / 2 - ImVec2(px(40), px(40)), {});
  desk.pan = ImClamp(desk.pan, reach * -1, reach);
  const ImVec2 corner = ImFloor(area.GetCenter() + desk.pan - pixels * zoom / 2);
  desk.picture = {corner, corner + pixels * zoom};
  desk.shown_zoom = zoom;
  frame_notes().landmarks["picture"] = desk.picture;
}

void draw_picture(Desk& desk, const Picture& picture, const io::Frame& frame, const ImRect& area) {
  const Rect window = frame.picture();
  const auto corner = [&](int x, int y) {
    return desk.on_screen({1. * (x - window.x) / window.width, 1. * (y - window.y) / window.height});
  };
  const ImRect data(corner(0, 0), corner(frame.data_window.width, frame.data_window.height));
  ImDrawList& list = *ImGui::GetWindowDrawList();
  desk.after.draw(picture.bytes, data, desk.shown_zoom);
  if (frame.data_window != frame.display_window) list.AddRect(desk.picture.Min, desk.picture.Max, faded(kText, 90));
  if (!picture.plate || !desk.session.request.show.with_plate) return;
  const float x = std::round(desk.on_screen({desk.wipe, 0}).x);
  list.PushClipRect(area.Min, {std::max(x, area.Min.x), area.Max.y}, true);
  desk.before.draw(picture.plate, data, desk.shown_zoom);
  list.PopClipRect();
  const float top = std::max(desk.picture.Min.y, area.Min.y), bottom = std::min(desk.picture.Max.y, area.Max.y);
  const ImVec2 knob(x, std::round((top + bottom) / 2));
  list.AddRectFilled({x, top}, {x + px(1), bottom}, faded(kText, 200));
  list.AddRectFilled(knob - ImVec2(px(4), px(16)), knob + ImVec2(px(5), px(16)), kText, px(4));
  draw_chip({x - px(10) - text_width("Before", Type::small) - px(14), top + px(10)}, "Before", kText);
  draw_chip({x + px(10), top + px(10)}, "After", kText);
  frame_notes().landmarks["wipe line"] = {knob, knob};
}

bool drag_wipe(Desk& desk) {
  const float x = ImGui::GetIO().MousePos.x;
  const bool near = desk.session.request.show.with_plate && ImGui::IsItemHovered() &&
                    std::abs(x - desk.on_screen({desk.wipe, 0}).x) < px(7);
  if (ImGui::IsItemActivated()) desk.holds_wipe = near && ImGui::IsMouseDown(0);
  const bool held = desk.holds_wipe && (ImGui::IsItemActive() || ImGui::IsItemDeactivated());
  if (held) desk.wipe = std::clamp(single(desk.in_picture({x, 0})[0]), 0.F, 1.F);
  if (held || near) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  return held;
}

void navigate(Desk& desk, const ImRect& area, bool is_free) {
  const ImGuiIO& io = ImGui::GetIO();
  if (ImGui::IsItemHovered() && io.MouseWheel != 0) {
    const float zoom = std::clamp(desk.shown_zoom * std::exp2(io.MouseWheel / 4), 0.02F, 64.F);
    const ImVec2 pointer = io.MousePos - area.GetCenter();
    desk.pan = pointer + (desk.pan - pointer) * (zoom / desk.shown_zoom);
    desk.zoom = zoom;
  }
  if (!is_free) return;
  const bool has_moved = io.MouseDragMaxDistanceSqr[0] > px(4) * px(4);
  if (ImGui::IsItemActive() && !ImGui::IsItemActivated() && (has_moved || !ImGui::IsMouseDown(0))) {
    desk.zoom = desk.shown_zoom;
    desk.pan += io.MouseDelta;
  }
  const bool stayed = !has_moved && ImLengthSqr(io.MousePos - io.MouseClickedPos[0]) <= px(4) * px(4);
  if (ImGui::IsItemDeactivated() && ImGui::IsMouseReleased(0) && stayed && desk.picture.Contains(io.MousePos))
    aim_at(desk, desk.in_picture(io.MousePos));
}

void draw_welcome(const Session& session, const ImRect& area) {
  const bool is_busy = session.is_opening() || (session.shot && session.error().empty());
  const std::string words =
      is_busy ? "Opening…"
              : (session.shot ? "No picture yet" : "Drop a shot, a picture or a model here, or press Ctrl+O");
  draw_text(ImFloor(area.GetCenter() - ImVec2(text_width(words) / 2, px(8))), kDim, words);
}

}  // namespace

Texture::~Texture() { glDeleteTextures(1, &name_); }

void Texture::draw(const std::shared_ptr<const Bytes>& bytes, const ImRect& box, float zoom) {
  if (name_ == 0) glGenTextures(1, &name_);
  glBindTexture(GL_TEXTURE_2D, name_);
  if (bytes != bytes_) {
    if (!bytes_ || bytes->width != bytes_->width || bytes->height != bytes_->height)
      glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, bytes->width, bytes->height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, bytes->width, bytes->height, GL_RGBA, GL_UNSIGNED_BYTE,
                    bytes->pixels.data());
    bytes_ = bytes;
    has_mipmaps_ = false;
  }
  const bool is_small = box.GetHeight() < 0.5F * single(bytes->height);
  if (is_small && !std::exchange(has_mipmaps_, true)) glGenerateMipmap(GL_TEXTURE_2D);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, is_small ? GL_LINEAR_MIPMAP_NEAREST : GL_LINEAR);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, zoom >= 3 ? GL_NEAREST : GL_LINEAR);
  for (const GLenum side : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
    glTexParameteri(GL_TEXTURE_2D, side, GL_CLAMP_TO_EDGE);
  ImGui::GetWindowDrawList()->AddImage(std::bit_cast<ImTextureID>(std::uintptr_t{name_}), box.Min, box.Max);
}

void draw_toolbar(Desk& desk) {
  Session& session = desk.session;
  Request& request = session.request;
  const bool is_wide = ImGui::GetWindowWidth() >= px(704);
  const float menu = std::clamp(std::floor((ImGui::GetWindowWidth() - px(336)) / 2), px(40), px(132));
  ImGui::BeginDisabled(!session.stage());
  if (begin_choice("pass", title_of(request.render.pass), menu)) {
    for (const std::string& pass : passes_of(*session.stage())) {
      if (choice(title_of(pass), pass == request.render.pass)) request.render.pass = pass;
    }
    ImGui::EndCombo();
  }
  tooltip("The pass that is shown");
  ImGui::SameLine();
  if (begin_choice("view", session.picture() ? session.picture()->view : "", menu)) {
    draw_views(session);
    ImGui::EndCombo();
  }
  tooltip("The OpenColorIO view");
  ImGui::SameLine(0, px(14));
  if (is_wide) {
    text("Exposure", kDim);
    ImGui::SameLine();
  }
  number_field("##exposure", request.show.stops, kExposure, px(is_wide ? 110 : 64));
  landmark("exposure");
  tooltip("The exposure of the view, and not of the shot ([ and ])");
  ImGui::SameLine(0, px(2));
  if (request.show.stops != 0 && icon_button("exposure.reset", Icon::reset, "Reset (0)", kAccent, px(20)))
    request.show.stops = 0;

  ImGui::SameLine(ImGui::GetWindowWidth() - px(208));
  toggle_button("wipe", Icon::wipe, "Wipe between the plate and the result (W)", request.show.with_plate);
  ImGui::SameLine(0, px(3));
  toggle_button("handles", Icon::handles, "Handles (H)", desk.shows_handles);
  ImGui::SameLine(0, px(3));
  toggle_button("frusta", Icon::frustum, "The lights' frusta (C)", desk.shows_frusta);
  ImGui::SameLine(0, px(12));
  if (begin_choice("zoom", fmt::format("{}{:.0f}%", desk.zoom ? "" : "Fit ", 100 * desk.shown_zoom), px(96))) {
    if (choice("Fit", !desk.zoom)) desk.zoom.reset();
    for (const float zoom : {0.25F, 0.5F, 1.F, 2.F, 4.F}) {
      if (choice(fmt::format("{:.0f}%", 100 * zoom), desk.zoom == zoom)) desk.zoom = zoom;
    }
    ImGui::EndCombo();
  }
  ImGui::EndDisabled();
}

void draw_viewport(Desk& desk) {
  const Session& session = desk.session;
  const ImRect area(ImGui::GetWindowPos(), ImGui::GetWindowPos() + ImGui::GetWindowSize());
  ImGui::SetCursorPos({});
  ImGui::InvisibleButton("picture", ImMax(area.GetSize(), {1, 1}),
                         ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonMiddle);
  landmark("viewport");
  desk.pointed.reset();
  const std::optional<Picture>& picture = session.picture();
  if (!picture || !session.stage() || session.is_opening()) return draw_welcome(session, area);
  const io::Frame& frame = session.stage()->shot.frame();
  place_picture(desk, frame, area);
  draw_picture(desk, *picture, frame, area);
  if (ImGui::IsItemHovered()) desk.pointed = desk.in_picture(ImGui::GetIO().MousePos);
  const bool on_handle = draw_overlay(desk, area);
  navigate(desk, area, !on_handle && !drag_wipe(desk));
  const Request::Render& render = session.request.render;
  const auto is_in = [&](const std::set<std::string>& labels) {
    return std::ranges::any_of(session.stage()->lamps,
                               [&](const Stage::Lamp& lamp) { return labels.contains(lamp.label); });
  };
  if (is_in(render.soloed) || is_in(render.muted))
    draw_chip(area.Min + ImVec2(px(12), px(12)),
              is_in(render.soloed) ? "Solo, in this view only" : "Muted lights, in this view only", kAccent);
}

}  // namespace tyndall::viewer
