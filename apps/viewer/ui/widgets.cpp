#include "ui/widgets.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tyndall::viewer {
namespace {

constexpr double kTooltipDelay = 0.45;

// Draws in an icon's own units.
struct Pen {
  using Points = std::initializer_list<ImVec2>;

  ImVec2 centre;
  ImU32 color;
  float unit = px(100) / 100;
  ImDrawList& list = *ImGui::GetWindowDrawList();

  void trace(Points points) const {
    for (const ImVec2& point : points) list.PathLineTo(centre + point * unit);
  }
  void line(Points points, ImDrawFlags flags = 0) const {
    trace(points);
    list.PathStroke(color, flags, 1.3F * unit);
  }
  void loop(Points points) const { line(points, ImDrawFlags_Closed); }
  // Clockwise.
  void fill(Points points) const {
    trace(points);
    list.PathFillConvex(color);
  }
  void dot(ImVec2 at, float radius) const { list.AddCircleFilled(centre + at * unit, radius * unit, color, 20); }
  void arc(float radius, float from = 0, float to = 2 * IM_PI) const {
    list.PathArcTo(centre, radius * unit, from, to, 24);
    list.PathStroke(color, 0, 1.3F * unit);
  }
  void rays(int count, float from, float to) const {
    for (int i = 0; i < count; ++i) {
      const ImVec2 way(std::cos(2 * IM_PI * i / count), std::sin(2 * IM_PI * i / count));
      line({way * from, way * to});
    }
  }
};

std::string digits_of(double value, float room) {
  if (std::abs(value) >= 1e3 && std::abs(value) < 1e9) return fmt::format("{:.0f}", value);
  for (int digits = 5;; --digits) {
    const std::string written = fmt::format("{:.{}g}", value, digits);
    if (digits == 1 || text_width(written) <= room || (digits == 3 && std::abs(value) >= 10)) return written;
  }
}

// It has no top, so a drag multiplies it.
bool is_open_ended(const ParameterInfo& info) { return info.range.min >= 0 && info.range.max >= 1e6; }

float filled_share(double value, const ParameterInfo& info) {
  const double share = (value - info.slider.min) / (info.slider.max - info.slider.min);
  if (!is_open_ended(info)) return static_cast<float>(std::clamp(share, 0., 1.));
  return static_cast<float>(1 - 1 / (1 + 1.5 * std::sqrt(std::max(share, 0.))));
}

void draw_number(const ImRect& box, double value, const ParameterInfo& info, const char* shown) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  const bool is_narrow = box.GetWidth() < px(100);
  const bool has_bar = shown == nullptr && std::isfinite(value) && info.slider.max < Range().max && !is_narrow;
  if (has_bar) {
    const auto x = [&](double at) { return box.Min.x + std::round(box.GetWidth() * filled_share(at, info)); };
    const float zero = info.slider.min < 0 ? x(0) : box.Min.x;
    list.PushClipRect({std::min(zero, x(value)), box.Min.y}, {std::max(zero, x(value)), box.Max.y}, true);
    const bool held = ImGui::IsItemActive();
    list.AddRectFilled(box.Min, box.Max, ImGui::GetColorU32(held ? faded(kAccent, 60) : kHeader), px(3));
    // The line tells a full bar from a drop-down.
    list.AddRectFilled({box.Min.x, box.Max.y - px(2)}, box.Max, ImGui::GetColorU32(faded(kAccent, held ? 255 : 130)),
                       px(1));
    list.PopClipRect();
  }
  const std::string digits = shown != nullptr ? shown : digits_of(value, box.GetWidth() - px(6));
  const ImVec2 pad = ImGui::GetStyle().FramePadding;
  list.PushClipRect(box.Min, box.Max, true);
  const float inset = is_narrow ? std::max(std::round((box.GetWidth() - text_width(digits)) / 2), px(2)) : pad.x;
  draw_text(box.Min + ImVec2(inset, pad.y), shown != nullptr ? kFaint : kText, digits);
  const std::string unit(info.unit);
  const float left = box.Max.x - pad.x - text_width(unit, Type::small);
  if (!is_narrow && left > box.Min.x + 2 * pad.x + text_width(digits))
    draw_text({left, box.Min.y + pad.y + px(1)}, rgb(0x85858A), unit, Type::small);
  list.PopClipRect();
}

}  // namespace

void draw_icon(Icon icon, ImVec2 centre, ImU32 color) {
  const Pen pen{centre, ImGui::GetColorU32(color)};
  const float way = icon == Icon::first || icon == Icon::previous_key ? -1 : 1;
  switch (icon) {
    case Icon::play: return pen.fill({{-4, -6}, {6, 0}, {-4, 6}});
    case Icon::pause:
      for (const float x : {-4.F, 1.F}) pen.fill({{x, -5}, {x + 3, -5}, {x + 3, 5}, {x, 5}});
      return;
    case Icon::first:
    case Icon::last:
      pen.fill({{-4 * way, -4.5F * way}, {3 * way, 0}, {-4 * way, 4.5F * way}});
      return pen.line({{4.5F * way, -4.5}, {4.5F * way, 4.5}});
    case Icon::previous_key:
    case Icon::next_key:
      pen.fill({{-7 * way, -4 * way}, {-1 * way, 0}, {-7 * way, 4 * way}});
      return pen.fill({{4 * way, -3.5}, {4 * way + 3.5F, 0}, {4 * way, 3.5}, {4 * way - 3.5F, 0}});
    case Icon::key: return pen.fill({{0, -5}, {5, 0}, {0, 5}, {-5, 0}});
    case Icon::no_key: return pen.loop({{0, -3.7F}, {3.7F, 0}, {0, 3.7F}, {-3.7F, 0}});
    case Icon::reset: pen.arc(4.2F, -2.5, 2.6F); return pen.fill({{-5.6F, -5.2F}, {-1.2F, -1}, {-5.6F, -0.8F}});
    case Icon::plus: return pen.rays(4, 0, 5.5);
    case Icon::copy:
      pen.loop({{-2.5, -2.5}, {5.5, -2.5}, {5.5, 5.5}, {-2.5, 5.5}});
      return pen.line({{-5.5, 2.5}, {-5.5, -5.5}, {2.5, -5.5}});
    case Icon::trash:
      pen.line({{-5.5, -3.5}, {5.5, -3.5}});
      pen.line({{-2, -5.5}, {2, -5.5}});
      return pen.line({{-4, -3.5}, {-3.3F, 5.5}, {3.3F, 5.5}, {4, -3.5}});
    case Icon::folder: return pen.loop({{-5.5, -4.5}, {-1.5, -4.5}, {0, -2.5}, {5.5, -2.5}, {5.5, 4.5}, {-5.5, 4.5}});
    case Icon::closed: return pen.line({{-2, -4}, {2, 0}, {-2, 4}});
    case Icon::opened: return pen.line({{-4, -2}, {0, 2}, {4, -2}});
    case Icon::spot: return pen.fill({{-1.5, -6}, {1.5, -6}, {5.5, 4}, {3, 5.5}, {0, 6}, {-3, 5.5}, {-5.5, 4}});
    case Icon::sun: pen.dot({}, 3); return pen.rays(8, 4.6F, 7);
    case Icon::point: pen.dot({}, 2.8F); return pen.arc(5.6F);
    case Icon::window: pen.loop({{-5, -5.5}, {5, -5.5}, {5, 5.5}, {-5, 5.5}}); return pen.rays(4, 0, 5);
    case Icon::box:
      pen.loop({{0, -6}, {5.3F, -3}, {5.3F, 3}, {0, 6}, {-5.3F, 3}, {-5.3F, -3}});
      pen.line({{-5.3F, -3}, {0, 0}, {5.3F, -3}});
      return pen.line({{0, 0}, {0, 6}});
    case Icon::wipe:
      pen.loop({{-6.5, -4.5}, {6.5, -4.5}, {6.5, 4.5}, {-6.5, 4.5}});
      return pen.fill({{0, -4.5}, {6.5, -4.5}, {6.5, 4.5}, {0, 4.5}});
    case Icon::frustum:
      pen.loop({{-6.5, 0}, {2, -6}, {6.5, -3}, {6.5, 6}, {2, 3.5}});
      return pen.line({{2, -6}, {2, 3.5}});
    case Icon::handles: pen.arc(4); return pen.rays(4, 2, 7);
    case Icon::warning:
      pen.loop({{0, -6}, {6.5, 5.5}, {-6.5, 5.5}});
      pen.line({{0, -2}, {0, 1.5}});
      return pen.dot({0, 3.4F}, 0.9F);
  }
}

void draw_text(ImVec2 corner, ImU32 color, const std::string& text, Type type) {
  ImGui::GetWindowDrawList()->AddText(font(type), font_size(type), corner, ImGui::GetColorU32(color), text.c_str());
}

void draw_chip(ImVec2 corner, const std::string& text, ImU32 color) {
  corner = ImFloor(corner);
  ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + ImVec2(text_width(text, Type::small) + px(14), px(20)),
                                            rgb(0x141414, 215), px(4));
  draw_text(corner + ImVec2(px(7), px(3)), color, text, Type::small);
}

float text_width(const std::string& text, Type type) {
  return font(type)->CalcTextSizeA(font_size(type), FLT_MAX, 0, text.c_str()).x;
}

void text(const std::string& words, ImU32 color, Type type) {
  ImGui::PushFont(font(type));
  ImGui::PushStyleColor(ImGuiCol_Text, color);
  ImGui::TextUnformatted(words.c_str());
  ImGui::PopStyleColor();
  ImGui::PopFont();
}

bool icon_button(const std::string& name, Icon icon, const std::string& tip, ImU32 color, float width) {
  const bool pressed = ImGui::InvisibleButton(name.c_str(), {width > 0 ? width : px(26), ImGui::GetFrameHeight()});
  const ImRect box(ImGui::GetItemRectMin(), ImGui::GetItemRectMax());
  const bool hovered = ImGui::IsItemHovered();
  if (hovered) ImGui::GetWindowDrawList()->AddRectFilled(box.Min, box.Max, rgb(0xFFFFFF, 22), px(3));
  draw_icon(icon, box.GetCenter(), hovered && color != kAccent ? kText : color);
  landmark(name);
  tooltip(tip);
  return pressed;
}

bool toggle_button(const std::string& name, Icon icon, const std::string& tip, bool& on) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  if (on)
    ImGui::GetWindowDrawList()->AddRectFilled(corner, corner + ImVec2(px(28), ImGui::GetFrameHeight()),
                                              faded(kAccent, 36), px(3));
  const bool pressed = icon_button(name, icon, tip, on ? kAccent : kDim, px(28));
  on = on != pressed;
  return pressed;
}

float button_width(const std::string& label) { return std::max(px(72), text_width(label) + px(22)); }

bool button(const std::string& label, bool is_default) {
  if (is_default) {
    for (const ImGuiCol place : {ImGuiCol_Button, ImGuiCol_ButtonActive}) ImGui::PushStyleColor(place, kAccent);
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, rgb(0xFFC56E));
    ImGui::PushStyleColor(ImGuiCol_Text, kField);
  }
  const bool pressed = ImGui::Button(label.c_str(), {button_width(label), 0});
  ImGui::PopStyleColor(is_default ? 4 : 0);
  landmark(label);
  return pressed;
}

bool begin_choice(const std::string& name, const std::string& shown, float width) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const ImRect box(corner, corner + ImVec2(width, ImGui::GetFrameHeight()));
  ImDrawList& list = *ImGui::GetWindowDrawList();
  // The face is drawn first, since an open list becomes the current window.
  list.AddRectFilled(box.Min, box.Max, ImGui::GetColorU32(kRaised), px(3));
  list.PushClipRect(box.Min, box.Max - ImVec2(px(20), 0), true);
  draw_text(box.Min + ImGui::GetStyle().FramePadding, kText, shown);
  list.PopClipRect();
  draw_icon(Icon::opened, {box.Max.x - px(11), box.GetCenter().y}, kDim);
  if (ImGui::IsRectVisible(box.Min, box.Max)) frame_notes().landmarks[name] = box;
  ImGui::PushStyleColor(ImGuiCol_FrameBg, 0U);
  ImGui::PushStyleColor(ImGuiCol_FrameBgHovered, rgb(0xFFFFFF, 18));
  ImGui::SetNextItemWidth(width);
  const bool open =
      ImGui::BeginCombo(("##" + name).c_str(), "", ImGuiComboFlags_NoArrowButton | ImGuiComboFlags_HeightLarge);
  ImGui::PopStyleColor(2);
  return open;
}

bool choice(const std::string& label, bool chosen) {
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const bool pressed =
      ImGui::Selectable(("##" + label).c_str(), false, ImGuiSelectableFlags_SpanAvailWidth, {text_width(label), 0});
  draw_text(corner, chosen ? kAccent : kText, label);
  landmark(label);
  return pressed;
}

bool number_field(const char* id, double& value, const ParameterInfo& info, float width, bool whole,
                  const char* shown) {
  // A drag keeps all its digits here, or small steps would be rounded away.
  static double held = 0;
  const ImGuiID own = ImGui::GetID(id);
  const bool typing = ImGui::TempInputIsActive(own);
  double number = ImGui::GetActiveID() == own ? held : value;
  if (!std::isfinite(number)) number = info.slider.max;
  const double span = info.slider.max < Range().max ? info.slider.max - info.slider.min : 40;
  const double step = is_open_ended(info) ? std::max(0.012 * number, span * 2e-4) : span / 200;
  const double least = info.range.excludes_min ? info.range.min + span * 1e-6 : info.range.min;

  ImGui::SetNextItemWidth(width);
  ImGui::PushStyleColor(ImGuiCol_Text, typing ? kText : 0);
  const bool changed =
      ImGui::DragScalar(id, ImGuiDataType_Double, &number, static_cast<float>(step) * 100 / px(100), &least,
                        &info.range.max, "%.9g", ImGuiSliderFlags_NoRoundToFormat | ImGuiSliderFlags_AlwaysClamp);
  ImGui::PopStyleColor();
  if (ImGui::IsItemActive()) held = number;
  if (ImGui::IsItemHovered() && !typing) ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
  const double scale = whole ? 1 : std::pow(10., 1 - std::floor(std::log10(step * 3)));
  const double tidied =
      scale >= 1 ? std::round(number * scale) / scale : std::round(number * scale) * std::round(1 / scale);
  const bool takes = changed && !std::isnan(number);
  if (takes) value = std::clamp(typing && !whole ? number : tidied, least, info.range.max);
  if (!typing) draw_number({ImGui::GetItemRectMin(), ImGui::GetItemRectMax()}, value, info, takes ? nullptr : shown);
  return takes;
}

void tooltip(const std::function<void()>& contents) {
  static ImVec2 item;
  static double since = 0;
  static int last_frame = 0;
  if (!ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) || ImGui::IsAnyItemActive()) return;
  const ImVec2 corner = ImGui::GetItemRectMin();
  if (corner.x != item.x || corner.y != item.y || ImGui::GetFrameCount() > last_frame + 1) since = ImGui::GetTime();
  item = corner;
  last_frame = ImGui::GetFrameCount();
  double& wait = frame_notes().seconds_to_wait;
  if (const double left = since + kTooltipDelay - ImGui::GetTime(); left > 0) return void(wait = std::min(wait, left));
  ImGui::PushStyleVar(ImGuiStyleVar_Alpha, 1);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(px(10), px(8)));
  ImGui::BeginTooltip();
  if (ImGui::IsWindowAppearing()) wait = 0;  // Its first frame only measures it.
  ImGui::PushTextWrapPos(px(340));
  contents();
  ImGui::PopTextWrapPos();
  ImGui::EndTooltip();
  ImGui::PopStyleVar(2);
}

void tooltip(const std::string& words) {
  if (!words.empty()) tooltip([&] { text(words); });
}

FrameNotes& frame_notes() {
  static FrameNotes notes;
  return notes;
}

void landmark(const std::string& name) {
  if (ImGui::IsItemVisible()) frame_notes().landmarks[name] = {ImGui::GetItemRectMin(), ImGui::GetItemRectMax()};
}

}  // namespace tyndall::viewer
