// The parts of the window. Each draws into the current ImGui window.
#pragma once

#include <optional>
#include <string>

#include "model/handles.h"
#include "model/sections.h"
#include "model/session.h"
#include "ui/dialogs.h"
#include "ui/widgets.h"

namespace tyndall::viewer {

// Bytes on the graphics card.
class Texture {
 public:
  Texture() = default;
  Texture(const Texture&) = delete;
  Texture(Texture&&) = delete;
  Texture& operator=(const Texture&) = delete;
  Texture& operator=(Texture&&) = delete;
  ~Texture();

  // Uploads them if they are new. `zoom` is the screen's pixels for one of the plate's.
  void draw(const std::shared_ptr<const Bytes>& bytes, const ImRect& box, float zoom);

 private:
  unsigned name_ = 0;
  std::shared_ptr<const Bytes> bytes_;
  bool has_mipmaps_ = false;
};

// What the panels share and remember. None of it is saved.
struct Desk {
  explicit Desk(Session& open) : session(open), dialogs(open) {}

  Session& session;
  Dialogs dialogs;

  std::optional<float> zoom;  // none to fit
  float shown_zoom = 1;
  ImVec2 pan;      // from the middle, in the screen's pixels
  ImRect picture;  // the display window, on the screen
  float wipe = 0.5;
  bool holds_wipe = false;
  bool shows_handles = true;
  bool shows_frusta = false;
  Texture after, before;
  std::optional<Pair> pointed;  // of the picture

  struct Grip {
    Handle handle;
    std::shared_ptr<const Stage> stage;  // as it was when the handle was taken
    Pair at = {};
    ImVec2 pointer;
    double push = 1;
  };
  std::optional<Grip> grip;
  std::optional<Double3> aimed;
  std::string moved_light;  // one with a fixed shadow map, until the offer of another is answered
  std::set<std::string> kept_maps;

  Page page = Page::item;
  std::string search;
  std::map<std::string, std::string> typing;  // by key, until its field is left
  std::map<std::string, bool> open_sections;
  std::optional<double> held_key;  // its frame
  std::string fixture;             // the label of the one that is picked out of the selected rig

  void forget_shot() {
    zoom.reset();
    grip.reset();
    kept_maps.clear();
    typing.clear();
    moved_light = fixture = search = "";
  }
  [[nodiscard]] ImVec2 on_screen(Pair at) const {
    return picture.Min + ImVec2(static_cast<float>(at[0]), static_cast<float>(at[1])) * picture.GetSize();
  }
  [[nodiscard]] Pair in_picture(ImVec2 point) const {
    return {(point.x - picture.Min.x) / picture.GetWidth(), (point.y - picture.Min.y) / picture.GetHeight()};
  }
};

void draw_toolbar(Desk& desk);
void draw_viewport(Desk& desk);
// Handles and frusta. Returns whether the pointer is theirs. The last item is the viewport.
bool draw_overlay(Desk& desk, const ImRect& area);
// A click on the picture.
void aim_at(Desk& desk, Pair at);
// Faults and offers, at the foot of the picture.
void draw_banners(Desk& desk, const ImRect& area);
void draw_sidebar(Desk& desk);
void draw_control(Desk& desk, const Control& control);
void draw_timeline(Desk& desk);
void draw_status(Desk& desk);

// What a button and a key both do.
void duplicate_selected(Desk& desk);
void remove_selected(Desk& desk);
void toggle_lamps(Desk& desk, std::set<std::string>& labels, const std::string& item, const std::string& fixture);
void go_to_key(Desk& desk, int way);

// The colour of a light's icon.
ImU32 tint_of(const Color& color);
Icon icon_of(LightType type);

}  // namespace tyndall::viewer
