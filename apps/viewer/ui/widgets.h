// Small parts that the panels share.
#pragma once

#include <imgui.h>
#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include <functional>
#include <map>
#include <string>

#include "tyndall/parameters.h"
#include "ui/theme.h"

namespace tyndall::viewer {

enum class Icon {
  play,
  pause,
  first,
  last,
  previous_key,
  next_key,
  key,
  no_key,
  reset,
  plus,
  copy,
  trash,
  folder,
  closed,
  opened,
  spot,
  sun,
  point,
  window,
  box,
  wipe,
  frustum,
  handles,
  warning,
};

// It fits a square of 16, at the window's scale.
void draw_icon(Icon icon, ImVec2 centre, ImU32 color);
void draw_text(ImVec2 corner, ImU32 color, const std::string& text, Type type = Type::regular);
// Small words on a dark ground, to be read over the picture.
void draw_chip(ImVec2 corner, const std::string& text, ImU32 color);
float text_width(const std::string& text, Type type = Type::regular);
// The user's own words too: nothing in it is a format or an ImGui ID.
void text(const std::string& words, ImU32 color = kText, Type type = Type::regular);

// `name` is a landmark's too.
bool icon_button(const std::string& name, Icon icon, const std::string& tip, ImU32 color = kDim, float width = 0);
bool toggle_button(const std::string& name, Icon icon, const std::string& tip, bool& on);
float button_width(const std::string& label);
bool button(const std::string& label, bool is_default = false);
// Draws a drop-down's face. If it is open, add its items and call ImGui::EndCombo().
bool begin_choice(const std::string& name, const std::string& shown, float width);
bool choice(const std::string& label, bool chosen);

// Dragged or typed. It may leave the slider's range, but not the hard one. `shown` replaces its digits.
bool number_field(const char* id, double& value, const ParameterInfo& info, float width, bool whole = false,
                  const char* shown = nullptr);

// Of the last item, once the pointer has rested on it.
void tooltip(const std::function<void()>& contents);
void tooltip(const std::string& words);

// What the widgets of a frame leave for the loop that draws it.
struct FrameNotes {
  double seconds_to_wait = kInfinity;       // until another is needed, though nothing happens
  std::map<std::string, ImRect> landmarks;  // where things are, by name, for programs that drive the window
};
FrameNotes& frame_notes();
// Of the last item, if it can be seen.
void landmark(const std::string& name);

}  // namespace tyndall::viewer
