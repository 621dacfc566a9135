// What lies over the picture: handles, frusta and banners.
#include <algorithm>
#include <cmath>

#include "io/edit/values.h"
#include "model/placing.h"
#include "ui/panels.h"

namespace tyndall::viewer {
namespace {

using Kind = Handle::Kind;

constexpr ImU32 kShade = rgb(0, 150);

// With a dark edge, to show on any picture.
void draw_line(ImVec2 from, ImVec2 to, ImU32 color) {
  ImGui::GetWindowDrawList()->AddLine(from, to, rgb(0, (color >> 24U) / 4), px(3));
  ImGui::GetWindowDrawList()->AddLine(from, to, color, px(1));
}

void draw_lines(const Desk& desk, const std::vector<Line>& lines, ImU32 color) {
  for (const auto& [from, to] : lines) draw_line(desk.on_screen(from), desk.on_screen(to), color);
}

void draw_frusta(const Desk& desk, const Stage& stage) {
  for (std::size_t i = 0; i < stage.shot.placed().lights.size(); ++i) {
    const Stage::Lamp& lamp = stage.lamps[i];
    const bool selected = lamp.item == desk.session.selected && (desk.fixture.empty() || desk.fixture == lamp.label);
    if (desk.shows_frusta || (selected && !desk.fixture.empty() && desk.shows_handles))
      draw_lines(desk, frustum_lines(stage, i), selected ? faded(kAccent, 150) : faded(kText, 80));
  }
}

// One that is out of sight waits at the edge.
ImVec2 place_of(const Desk& desk, Pair at, const ImRect& area) {
  const ImVec2 margin(px(16), px(16));
  return ImFloor(ImClamp(desk.on_screen(at), area.Min + margin, ImMax(area.Max - margin, area.Min + margin)));
}

void draw_handle(const Stage& stage, const Handle& handle, ImVec2 at, bool selected, bool hot) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImU32 color = hot ? rgb(0xFFFFFF) : (selected ? kAccent : faded(kText, 190));
  const float stroke = px(3) / 2;
  if (handle.kind == Kind::lamp || handle.kind == Kind::lever || handle.kind == Kind::sheet ||
      handle.kind == Kind::world) {
    const bool is_light = list_of(handle.item) == "light";
    list.AddCircleFilled(at, px(13), rgb(0x141414, 215), 32);
    list.AddCircle(at, px(13), color, 32, stroke);
    const Icon other = list_of(handle.item) == "opening" || list_of(handle.item) == "card" ? Icon::window : Icon::box;
    draw_icon(is_light ? icon_of(stage.shot.placed().lights[index_of(handle.item)].type) : other, at, color);
  } else if (handle.is_main || handle.kind == Kind::aim) {
    for (const auto& [ink, width] : {std::pair(kShade, stroke + px(2)), {color, stroke}}) {
      list.AddCircle(at, px(8), ink, 32, width);
      for (const ImVec2 way : {ImVec2(1, 0), ImVec2(0, 1), ImVec2(-1, 0), ImVec2(0, -1)})
        list.AddLine(at + way * px(4) - ImVec2(0.5, 0.5), at + way * px(13) - ImVec2(0.5, 0.5), ink, width);
    }
  } else {
    list.AddRectFilled(at - ImVec2(px(5), px(5)), at + ImVec2(px(5), px(5)), kShade, px(2));
    list.AddRectFilled(at - ImVec2(px(4), px(4)), at + ImVec2(px(4), px(4)), color, px(1));
  }
}

std::string hint_for(const Stage& stage, const Handle& handle) {
  if (handle.kind == Kind::angle) return "The way that the rays travel";
  if (handle.item == "rays")
    return stage.shot.scene().radial.origin == RayOrigin::brightest
               ? "Rays stream from the brightest place; drag or click to choose"
               : "The centre of the rays";
  const std::string label = label_of(stage.document, handle.item);
  if (handle.kind == Kind::aim) return "Where " + label + " lands";
  if (handle.kind == Kind::lever) return "Swing " + label;
  return handle.kind == Kind::lamp || handle.kind == Kind::world ? label + "; Ctrl moves it nearer or farther" : label;
}

void apply(Desk& desk, const Stage& stage, const Handle& handle, Pair to, double push) {
  const bool is_light = list_of(handle.item) == "light";
  const std::string name = handle.item == "rays" ? "Rays" : label_of(stage.document, handle.item);
  const bool casts = handle.item != "rays" && list_of(handle.item) != "volume" && list_of(handle.item) != "beam";
  desk.session.edit((handle.kind == Kind::aim ? "Aim " : "Move ") + name,
                    [&](io::ShotText& shot) { desk.aimed = drag(shot, stage, handle, to, push); },
                    is_light ? handle.item : (casts ? "light" : ""));
  if (is_light) desk.moved_light = handle.item;
}

void follow_pointer(Desk& desk, Desk::Grip& grip) {
  const ImGuiIO& io = ImGui::GetIO();
  const ImVec2 moved = io.MousePos - std::exchange(grip.pointer, io.MousePos);
  if (moved.x == 0 && moved.y == 0) return;
  if (io.KeyCtrl) {
    grip.push *= std::exp2(-moved.y / px(200));
  } else {
    grip.at = desk.in_picture(desk.on_screen(grip.at) + moved * (io.KeyAlt ? 0.1F : 1));
  }
  apply(desk, *grip.stage, grip.handle, grip.at, grip.push);
}

struct Offer {
  std::string label;
  std::function<void()> action;
};

// Returns its height.
float draw_banner(const char* name, ImVec2 foot, float width, ImU32 color, const std::string& words,
                  const std::vector<Offer>& offers) {
  ImGui::SetNextWindowPos(foot, ImGuiCond_Always, {0.5, 1});
  ImGui::SetNextWindowSize({width, 0});
  ImGui::PushStyleColor(ImGuiCol_Border, faded(color, 160));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(px(12), px(10)));
  ImGui::Begin(name, nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoFocusOnAppearing);
  if (ImGui::IsWindowAppearing() || ImGui::GetCurrentWindow()->Hidden) frame_notes().seconds_to_wait = 0;
  draw_icon(Icon::warning, ImGui::GetCursorScreenPos() + ImVec2(px(8), px(8)), color);
  ImGui::Indent(px(26));
  ImGui::PushTextWrapPos();
  text(words);
  ImGui::PopTextWrapPos();
  landmark(name);
  if (!offers.empty()) ImGui::Dummy({});
  for (const Offer& offer : offers) {
    if (&offer != offers.data()) ImGui::SameLine();
    if (button(offer.label)) offer.action();
  }
  ImGui::Unindent(px(26));
  const float height = ImGui::GetWindowHeight();
  // Its size follows its words a frame late.
  if (std::abs(ImGui::GetCursorPosY() - ImGui::GetStyle().ItemSpacing.y + px(10) - height) > 2 && height < foot.y)
    frame_notes().seconds_to_wait = 0;
  ImGui::End();
  ImGui::PopStyleVar();
  ImGui::PopStyleColor();
  return height + px(8);
}

std::vector<Offer> shadow_offers(Desk& desk, const std::shared_ptr<const Stage>& stage) {
  const auto replace = [&session = desk.session, stage, item = desk.moved_light](bool estimate,
                                                                                 const std::string& mesh) {
    session.edit("Shadow Source", [&](io::ShotText& shot) {
      drop_fixed_map(shot, *stage, item, estimate);
      if (!mesh.empty()) io::assign(shot, shot.add_item("mesh") + ".file", mesh, 0);
    });
  };
  std::vector<Offer> offers;
  if (has_casters(*stage)) offers.push_back({"Cast from the set", [replace] { replace(false, {}); }});
  offers.push_back({"Estimate from depth", [replace] { replace(true, {}); }});
  offers.push_back({"Cast from a mesh…", [&desk, replace] {
                      desk.dialogs.choose_input("Choose the scene's model",
                                                [replace](const std::string& mesh) { replace(false, mesh); });
                    }});
  offers.push_back({"Keep the file", [&desk] { desk.kept_maps.insert(desk.moved_light); }});
  return offers;
}

}  // namespace

bool draw_overlay(Desk& desk, const ImRect& area) {
  Session& session = desk.session;
  const Stage& stage = *session.stage();
  const bool was_held = desk.grip.has_value();
  if (desk.grip && session.shot) follow_pointer(desk, *desk.grip);
  if (!ImGui::IsItemActive()) desk.grip.reset();
  if (session.is_playing()) return was_held;
  draw_frusta(desk, stage);
  if (!desk.shows_handles) return was_held;
  draw_lines(desk, outline_of(stage, session.selected), faded(kAccent, 200));

  std::vector<Handle> handles = handles_of(stage, session.selected, desk.aimed);
  const Handle* hot = nullptr;
  float nearest = px(15) * px(15);
  for (Handle& handle : handles) {
    const bool is_held = desk.grip && handle.name() == desk.grip->handle.name();
    if (is_held && handle.kind != Kind::angle) handle.at = desk.grip->at;
    const float distance = ImLengthSqr(place_of(desk, handle.at, area) - ImGui::GetIO().MousePos);
    if (desk.grip ? !is_held : !ImGui::IsItemHovered() || distance > nearest) continue;
    hot = &handle;
    nearest = distance;
  }
  for (std::size_t i = 0; i < handles.size(); ++i) {
    const ImVec2 at = place_of(desk, handles[i].at, area);
    if (handles[i].kind == Kind::angle) draw_line(desk.on_screen({0.5, 0.5}), at, faded(kAccent, 200));
    if (handles[i].kind == Kind::aim && !handles[i].is_main)
      draw_line(place_of(desk, handles[i - 1].at, area), at, faded(kAccent, 200));
  }
  for (const Handle& handle : handles) {
    const ImVec2 at = place_of(desk, handle.at, area);
    draw_handle(stage, handle, at, handle.item == session.selected || handle.item == "rays", &handle == hot);
    frame_notes().landmarks["handle." + handle.name()] = {at, at};
  }
  if (hot == nullptr || desk.grip) return was_held;
  ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  const std::string hint = hint_for(stage, *hot);
  ImVec2 corner = place_of(desk, hot->at, area) + ImVec2(px(20), -px(10));
  if (corner.x + text_width(hint, Type::small) + px(14) > area.Max.x)
    corner.x -= text_width(hint, Type::small) + px(54);
  draw_chip(corner, hint, kText);
  if (!ImGui::IsItemActivated() || !ImGui::IsMouseDown(0) || !session.is_stage_current()) return was_held;
  desk.grip = {*hot, session.stage(), hot->at, ImGui::GetIO().MousePos};
  if (hot->item != "rays" && std::exchange(session.selected, hot->item) != hot->item) desk.page = Page::item;
  desk.fixture.clear();
  return true;
}

void aim_at(Desk& desk, Pair at) {
  Session& session = desk.session;
  if (!desk.shows_handles || session.is_playing() || !session.is_stage_current()) return;
  for (const Handle& handle : handles_of(*session.stage(), session.selected, desk.aimed)) {
    if (handle.item == "rays" || (handle.item == session.selected && handle.kind == Kind::aim))
      return apply(desk, *session.stage(), handle, at, 1);
  }
}

void draw_banners(Desk& desk, const ImRect& area) {
  Session& session = desk.session;
  ImVec2 foot(area.GetCenter().x, area.Max.y - px(14));
  const auto show = [&](const char* name, ImU32 color, const std::string& words, const std::vector<Offer>& offers) {
    foot.y -= draw_banner(name, foot, std::min(px(700), area.GetWidth() - px(24)), color, words, offers);
  };
  if (session.notice && session.notice->is_fault)
    show("notice", kFault, session.notice->text, {{"Close", [&] { session.notice.reset(); }}});
  if (!session.shot) return;
  OpenShot& shot = *session.shot;
  if (!session.error().empty()) {
    std::vector<Offer> offers;
    if (!shot.undo_label().empty()) offers.push_back({"Undo " + shot.undo_label(), [&] { shot.undo(); }});
    show("error", kFault, session.error(), offers);
  }
  if (shot.in_conflict()) {
    show("conflict", kAccent,
         shot.path().filename().string() + " has changed on disk, and you have changes that are not saved.",
         {{"Reload", [&] { shot.reload(); }}, {"Keep mine", [&] { shot.keep_mine(); }}});
  }
  const std::string& light = desk.moved_light;
  if (shot.typed().find(light + ".shadow.file") == nullptr || desk.kept_maps.contains(light) || !session.stage() ||
      index_of(light) >= session.stage()->shot.placed().lights.size())
    return;
  show("fixed map", kAccent,
       "The shadow map of “" + label_of(shot.typed(), light) +
           "” is a fixed file, so its shadows no longer match the set. Take them from a source that follows the light?",
       shadow_offers(desk, session.stage()));
}

}  // namespace tyndall::viewer
